"""Runs the real wick, which WICK names, in a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
WICK = Path(os.environ["WICK"]).resolve()


class InFolder(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.home / "project"
        self.folder.mkdir()
        self.env = {name: value for name, value in os.environ.items() if "SAN_OPTIONS" in name}
        self.env |= {"HOME": str(self.home), "PATH": f"{WICK.parent}:{os.environ['PATH']}"}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "dev-a", f"GIT_{role}_EMAIL": "dev-a@example.com"}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def read(self, name):
        return (self.folder / name).read_text()

    def execute(self, *command, status=(0,), stdin=""):
        ran = subprocess.run(
            command,
            env=self.env,
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=100,
        )
        self.assertIn(ran.returncode, status, f"{command}\n{ran.stdout}{ran.stderr}")
        return ran

    def must(self, script):
        return self.execute("bash", "-ec", script).stdout
