"""Who may do what, and the limits of size and rate."""

import gzip
import socket

from serving import TOKEN, ServerCase, archive, run_of


class Guards(ServerCase):
    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), 30))

    def status_of(self, raw):
        connection = self.connect()
        connection.sendall(raw)
        return int(connection.recv(100).split()[1])

    def test_writes_need_the_token(self):
        self.env["WICK_READ_TOKEN"] = "only-for-reading"
        self.serve()
        for token in (None, "wrong", TOKEN[:-1], "only-for-reading"):
            for method, path in (
                ("POST", "runs"),
                ("POST", "marks"),
                ("DELETE", "marks/1"),
                ("POST", "work/retry"),
            ):
                self.assertEqual(self.ask(method, f"/api/v1/{path}", "{}", token=token)[0], 401)
        self.assertEqual(self.ask("GET", "/api/v1/repos", token=None)[0], 200)
        strange = {"Host": "rebound.example"}
        self.assertEqual(self.ask("GET", "/api/v1/repos", headers=strange, token=None)[0], 401)

    def test_with_no_secrets_set_nothing_can_be_written(self):
        del self.env["WICK_TOKEN"], self.env["WICK_WEBHOOK_SECRET"]
        self.serve()
        empty = {"Authorization": "Bearer ", "X-Gitlab-Token": ""}
        for path in ("/api/v1/runs", "/webhooks/gitlab"):
            self.assertEqual(self.ask("POST", path, "{}", empty)[0], 401)
        self.assertEqual(self.deliver("ping", {}, secret=""), 401)

    def test_reads_can_need_one(self):
        self.env["WICK_READ_TOKEN"] = "only-for-reading"
        self.serve("--reads", "token")
        for path in ("/api/v1/repos", "/metrics"):
            statuses = [
                self.ask("GET", path, token=each)[0] for each in (None, TOKEN, "only-for-reading")
            ]
            self.assertEqual(statuses, [401, 200, 200])
        for path in ("/", "/healthz", "/api/v1/openapi.json"):
            self.assertEqual(self.ask("GET", path, token=None)[0], 200)

    def test_it_does_not_start_unguarded_or_on_a_port_in_use(self):
        self.serve()
        self.assertIn(
            "cannot listen", self.wick("serve", "--port", str(self.port), status=2).stderr
        )
        del self.env["WICK_TOKEN"]
        for options in (
            ("--host", "0.0.0.0"),
            ("--host", "::", "--reads", "open"),
            ("--reads", "token"),
        ):
            self.assertIn("set WICK_TOKEN", self.wick("serve", *options, status=2).stderr)

    def test_sizes(self):
        self.serve()
        start = f"POST /api/v1/runs HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n"
        self.assertEqual(
            self.status_of(f"{start}Content-Length: {2**26 + 1}\r\n\r\n".encode()), 413
        )
        self.assertEqual(
            self.status_of(f"{start}Content-Length: 9\r\nExpect: 100-continue\r\n\r\n".encode()),
            100,
        )
        self.assertEqual(self.status_of(f"{start}X: {'x' * 20000}\r\n\r\n".encode()), 431)
        self.assertEqual(self.status_of(b"\x16\x03\x01 not HTTP\r\n\r\n"), 400)
        chunks = (b"x" * 2**20 for _ in range(26))
        self.assertEqual(
            self.ask("POST", "/webhooks/github", chunks, {"X-Hub-Signature-256": "x"})[0], 413
        )
        self.assertEqual(self.ask("POST", "/api/v1/marks", "x" * 70000)[0], 413)
        zipped = {"Content-Encoding": "gzip"}
        self.assertEqual(
            self.ask("POST", "/api/v1/runs", gzip.compress(b"0" * 2**24), zipped)[0], 415
        )
        self.assertEqual(self.ask("POST", "/api/v1/runs", "[" * 10**5 + "{")[0], 400)
        self.assertEqual(
            self.ask("POST", "/api/v1/runs", iter([run_of(1, {"a": "passed"})]))[0], 202
        )

    def test_an_archive_may_expand_only_so_far(self):
        self.serve()
        bomb = gzip.compress(bytes(2**26)) * 5
        manifest = {
            "commit": "a" * 40,
            "time": "2026-03-01",
            "jobs": [{"name": "a", "status": "passed", "log": "a.gz"}],
        }
        self.upload(archive(manifest, {"a.gz": bomb}))
        self.settle()
        self.assertIn("expands", self.get("work")["tasks"][0]["error"])

    def test_rate(self):
        self.serve("--max-rate", "1")
        statuses = [self.ask("GET", "/healthz")[0] for _ in range(40)]
        self.assertEqual(statuses[:5], [200] * 5)
        self.assertIn(429, statuses)

    def test_idle_connections_delay_neither_an_answer_nor_the_shutdown(self):
        server = self.serve()
        for number in range(500):
            self.connect().sendall(b"GET /healthz HTTP/1.1\r\n" if number % 2 else b"")
        self.assertEqual(self.status_of(b"GET /healthz HTTP/1.1\r\n\r\n"), 200)
        server.terminate()
        self.assertEqual(server.wait(25), 0)
