"""Uses the installed wick that WICK names, inside the root file system WICK_ROOT if that is set."""

import json
import os
import shlex
import ssl
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

from postgres import Postgres
from support import LINK, ROOT, GitHubCase

INSIDE = os.environ["WICK_ROOT"]
EXAMPLE = ROOT / "examples/triage"


def setUpModule():
    if INSIDE:
        wrapper = Path(tempfile.mkdtemp()) / "wick"
        root, wick = shlex.quote(INSIDE), shlex.quote(os.environ["WICK"])
        wrapper.write_text(f'#!/bin/sh\nexec unshare --root {root} --wd "$PWD" {wick} "$@"\n')
        wrapper.chmod(0o755)
        os.environ["WICK"] = str(wrapper)


class Installed(GitHubCase):
    def assert_triages_the_example(self, history):
        self.wick("record", "--db", history, *EXAMPLE.glob("main-*"), status=0)
        ran = self.wick(
            "triage", "--db", history, "--format", "json", EXAMPLE / "pull-17", status=1
        )
        verdicts = [cause["verdict"] for cause in json.loads(ran.stdout)["causes"]]
        self.assertEqual(verdicts, ["introduced", "broken_on_base", "flaky", "infrastructure"])

    def test_it_triages_the_example(self):
        self.assert_triages_the_example("history.db")

    def test_it_keeps_a_history_in_postgresql(self):
        self.folder.parent.chmod(0o755)  # the server runs as another user
        postgres = Postgres("fsync = off")
        self.addCleanup(postgres.stop)
        self.assert_triages_the_example(postgres.new_database())

    def test_it_checks_a_schema_change(self):
        demo = ROOT / "examples/schemas/demo.sh"
        ran = self.execute(demo, os.environ["WICK"], "schemas", status=0)
        self.assertIn("'const Scalar&' is a C++ type", ran.stdout)

    def test_it_serves_the_dashboard(self):
        command = [os.environ["WICK"], "serve", "--db", "history.db", "--port", "0"]
        options = {"env": self.env | {"WICK_TOKEN": "t0ken-of-the-server"}, "cwd": self.folder}
        server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, **options))
        self.addCleanup(server.terminate)
        address = server.stdout.readline().decode().split()[-1].rstrip("/")
        with urllib.request.urlopen(address) as page:
            self.assertIn(b"app.js", page.read())
        with urllib.request.urlopen(f"{address}/app.js") as script:
            self.assertIn(b"createRoot", script.read())

    def test_it_reaches_https_services_that_are_trusted(self):
        self.env.pop("SSL_CERT_FILE", None)
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=test"
        self.execute(
            "openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", status=0
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / "certificate", self.folder / "key")

        def secure(server):
            accept = server.get_request

            def accept_securely():
                connection, peer = accept()
                return context.wrap_socket(connection, server_side=True), peer

            server.get_request = accept_securely
            server.url = server.url.replace("http:", "https:")
            return server.url

        secure(self.storage)
        self.env["GITHUB_API_URL"] = secure(self.hub)
        self.pull({"build": LINK})
        self.assertIn("SSL", self.wick("triage", *self.target, status=2).stderr)

        self.env["SSL_CERT_FILE"] = str(self.folder / "certificate")
        self.assertEqual(self.triage(status=1), {"ci / build": "introduced"})
        if not INSIDE:  # the rest changes which certificates the system trusts
            return

        del self.env["SSL_CERT_FILE"]
        trusted = Path(INSIDE, "etc/ssl/certs/ca-certificates.crt")
        trusted.parent.mkdir(parents=True, exist_ok=True)
        with trusted.open("a") as file:
            file.write((self.folder / "certificate").read_text())
        self.assertEqual(self.triage(status=1), {"ci / build": "introduced"})


if __name__ == "__main__":
    unittest.main()
