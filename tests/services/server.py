"""A small HTTP server on loopback, with paging, a log of requests, and faults to order."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

START = datetime(2026, 3, 1, tzinfo=UTC)


def stamp(minutes):
    return (START + timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Answer:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    is_cut: bool = False  # the connection closes halfway through the body


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: object
    answer: Answer = None

    def get(self, name, default=None):
        return self.query.get(name, [default])[0]


def route(method, pattern):
    def mark(function):
        function.route = method, pattern
        return function

    return mark


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        parts = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = parse_qs(parts.query)
        request = Request(self.command, parts.path, query, self.headers, json.loads(sent or "{}"))
        answer = request.answer = self.server.answer(request)
        body = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(answer.status)
        for name, value in {**answer.headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if answer.is_cut else body)
        self.close_connection = answer.is_cut

    do_GET = do_POST = do_PATCH = do_PUT = respond

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128
    root = ""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + self.root
        self.requests = []
        self.faults = []
        self.delay = 0
        self.page_size = 100
        self.lock = threading.Lock()
        members = (getattr(type(self), name) for name in dir(type(self)))
        self.routes = [(*member.route, member) for member in members if hasattr(member, "route")]
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # a client may hang up

    def fail(self, pattern, answer, times=10**6, after_acting=False):
        """Gives `answer` to requests whose method and path match."""
        self.faults.append([pattern, answer, times, after_acting])

    def seen(self, pattern=""):
        return [each for each in self.requests if re.search(pattern, f"{each.method} {each.path}")]

    def writes(self):
        return [each for each in self.requests if each.method != "GET"]

    def refusal(self, request):
        return None

    def answer(self, request):
        time.sleep(self.delay)
        with self.lock:
            self.requests.append(request)
            for fault in self.faults:
                if fault[2] > 0 and re.search(fault[0], f"{request.method} {request.path}"):
                    fault[2] -= 1
                    if fault[3]:
                        self.act(request)
                    return fault[1]
            return self.refusal(request) or self.act(request)

    def act(self, request):
        for method, pattern, function in self.routes:
            found = re.fullmatch(self.root + pattern, request.path)
            if found and method == request.method:
                result = function(self, request, *map(unquote, found.groups()))
                if result is not None:
                    return result if isinstance(result, Answer) else Answer(200, result)
        return Answer(404, {"message": "Not Found"})

    def page(self, request, items, key=None, tells_last=True):
        size = min(int(request.get("per_page", 30)), self.page_size)
        number, last = int(request.get("page", 1)), max(1, -(-len(items) // size))
        links = {"next": number + 1, "last": last} if number < last else {}
        if not tells_last:
            links.pop("last", None)

        def address(page):
            query = urlencode({**request.query, "page": [page]}, doseq=True)
            return f"{self.origin}{request.path}?{query}"

        header = ", ".join(f'<{address(page)}>; rel="{name}"' for name, page in links.items())
        some = items[(number - 1) * size : number * size]
        body = {"total_count": len(items), key: some} if key else some
        return Answer(200, body, {"Link": header} if header else {})


class Storage(Server):
    """Where logs lie, at signed addresses. Like the real one, it refuses a token."""

    SIGNATURE = "c2lnbmVkLWFkZHJlc3M"

    def __init__(self):
        super().__init__()
        self.files = []

    def put(self, content):
        self.files.append(content)
        return f"{self.url}/blob/{len(self.files) - 1}?sv=2025&sig={self.SIGNATURE}"

    def refusal(self, request):
        names = ("Authorization", "PRIVATE-TOKEN", "Circle-Token")
        return (
            Answer(400, "InvalidAuthenticationInfo")
            if any(map(request.headers.get, names))
            else None
        )

    @route("GET", r"/blob/(\d+)")
    def blob(self, request, number):
        return self.files[int(number)] if request.get("sig") == self.SIGNATURE else None
