"""No acknowledged event is lost, and no second comment is made."""

import threading
import unittest

from serving import ON_POSTGRES, ServerCase, postgres, run_of
from support import LINK


class Crashes(ServerCase):
    def hold(self, pattern):
        """Acts on the next such request, but keeps the answer back until `release` is set."""
        arrived, self.release, answer = threading.Event(), threading.Event(), self.hub.answer
        self.addCleanup(self.release.set)

        def holding(request):
            result = answer(request)
            if pattern in f"{request.method} {request.path}" and not arrived.is_set():
                arrived.set()
                self.release.wait(60)
            return result

        self.hub.answer = holding
        return arrived

    def test_an_acknowledged_event_outlives_its_server(self):
        run = self.pull({"build": LINK})
        server = self.serve("--workers", "0")
        self.assertEqual(self.completed(run), 202)
        server.kill()
        self.serve()
        self.assertEqual(self.verdicts(), {"ci / build": "introduced"})

    def test_workers_are_killed_while_fetching_and_while_commenting(self):
        run = self.pull({"build": LINK})
        self.serve("--workers", "0")
        self.completed(run)
        for pattern in ("/logs", "POST"):
            arrived = self.hold(pattern)
            worker, _ = self.launch("worker", "--lease", "1")
            self.assertTrue(arrived.wait(60))
            worker.kill()
            worker.wait()
        self.launch("worker")
        self.assertEqual(self.verdicts(), {"ci / build": "introduced"})
        self.assertEqual(len(self.hub.comments), 1)

    def test_a_worker_that_lost_its_lease_writes_nothing(self):
        run = self.pull({"build": LINK})
        arrived = self.hold("/logs")
        self.serve()
        self.completed(run)
        self.assertTrue(arrived.wait(60))
        self.sql("UPDATE tasks SET owner = 'another', due = 0 WHERE kind = 'pull'")
        self.settle()
        self.release.set()
        self.until(lambda: "taken it over" in (self.folder / "errors").read_text())
        self.assertEqual(len(self.hub.seen("/comments")), 2)

    def test_a_shutdown_finishes_the_task_under_way(self):
        run = self.pull({"build": LINK})
        arrived = self.hold("/logs")
        server = self.serve()
        self.completed(run)
        self.assertTrue(arrived.wait(60))
        server.terminate()
        self.release.set()
        self.assertEqual((server.wait(60), len(self.hub.comments)), (0, 1))

    def test_several_processes_share_the_queue(self):
        self.serve("--max-rate", "10000")
        for _ in range(2):
            self.launch("worker", "--workers", "3")
        self.upload(
            *[run_of(number % 30, {"a": LINK, "b": f"{number % 30}\n"}) for number in range(60)]
        )
        self.settle()
        self.assertEqual(
            (self.sql("SELECT COUNT(*) FROM jobs"), self.get("work")["failed"]), ("60", 0)
        )

    @unittest.skipUnless(ON_POSTGRES, "it restarts PostgreSQL")
    def test_postgresql_restarts_under_load(self):
        run = self.pull({"build": LINK})
        self.serve("--lease", "2", "--delay", "1", "--max-rate", "10000")
        self.launch("worker", "--lease", "2", "--delay", "1")
        acknowledged, refused = 0, 0
        for _ in range(2):
            restart = threading.Thread(
                target=postgres().control, args=("--mode=immediate", "restart")
            )
            for number in range(10**6):
                if number == 40:
                    restart.start()
                elif number > 40 and not restart.is_alive():
                    break
                self.completed(run)
                status = self.ask("POST", "/api/v1/runs", run_of(acknowledged, {"a": LINK}))[0]
                self.assertIn(status, (202, 503))
                acknowledged += status == 202
                refused += status == 503
        self.assertEqual(self.verdicts(), {"ci / build": "introduced"})
        self.assertGreater(refused, 0)
        recorded = self.sql("SELECT COUNT(*) FROM jobs WHERE name = 'a'")
        self.assertIn(int(recorded) - acknowledged, (0, 1))  # an answer may have been lost
        self.assertEqual((len(self.hub.comments), self.get("work")["failed"]), (1, 0))
        self.assertEqual(self.ask("GET", "/healthz"), (200, "ok\n"))
