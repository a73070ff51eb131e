"""Types into real shells, presses Tab, and reads back what the line became."""

import os
import pty
import select
import shutil
import subprocess

from running import InFolder

CASES = {
    "wick tri": "wick triage",
    "wick schema ch": "wick schema check",
    "wick schema check --rele": "wick schema check --released",
    "wick schema check --all --base top": "wick schema check --all --base topic",
    "wick schema lint --format sa": "wick schema lint --format sarif",
    "wick triage --format=ht": "wick triage --format=html",
    "wick triage --fail-on infra": "wick triage --fail-on infrastructure",
    "wick classify bui": "wick classify build.log",
    "wick classify schema bui": "wick classify schema build.log",
    "wick classify --baseline bui": "wick classify --baseline build.log",
    "wick schema diff build.log bui": "wick schema diff build.log build.log",
    "wick triage --repo lo": "wick triage --repo logs",
    "wick triage --max-calls bui": "wick triage --max-calls bui",
    "wick patterns bui": "wick patterns bui",
    "wick completion z": "wick completion zsh",
}


class Completion(InFolder):
    def setUp(self):
        super().setUp()
        self.must("""touch build.log long.txt; mkdir logs; git init -q -b topic
            git commit -qm one --allow-empty; git branch '$(touch${IFS}ran)'""")

    def start(self, shell, *options):
        if not shutil.which(shell):
            self.skipTest(f"there is no {shell}")
        self.must(f"mkdir -p ../functions; wick completion {shell} >../functions/_wick")
        self.terminal, inner = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        process = subprocess.Popen(
            ["setsid", "--ctty", shell, *options],
            env=self.env | {"TERM": "dumb"},
            cwd=self.folder,
            stdin=inner,
            stdout=inner,
            stderr=inner,
        )
        os.close(inner)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

    def enter(self, keys):
        """What the line prints between << and >>."""
        os.write(self.terminal, keys.encode() + b"\n")
        seen = b""
        while b">>" not in seen.partition(b"<<")[2]:
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], seen)
            seen += os.read(self.terminal, 4096)
        return seen.partition(b"<<")[2].partition(b">>")[0].decode()

    def check(self, setup, more):
        self.enter(setup + r"""; wick() { printf '\074\074wick %s\076\076\n' "$*"; }; wick""")
        for typed, expected in (CASES | more).items():
            self.assertEqual(self.enter(typed + "\t").rstrip("=/,"), expected)
        self.assertFalse((self.folder / "ran").exists())

    def test_bash(self):
        self.start("bash", "--norc", "-i")
        in_list = {"wick triage --fail-on flaky,unt": "wick triage --fail-on flaky,untested"}
        self.check("source ../functions/_wick", in_list)

    def test_zsh_from_its_folder(self):
        self.start("zsh", "-f", "-i")
        in_list = {"wick triage --fail-on flaky,unt": "wick triage --fail-on flaky,untested"}
        self.check("fpath=(~/functions $fpath); autoload compinit; compinit -u", in_list)

    def test_zsh_sourced(self):
        self.start("zsh", "-f", "-i")
        self.check("autoload compinit; compinit -u; source <(wick completion zsh)", {})

    def test_fish(self):
        if not shutil.which("fish"):
            self.skipTest("there is no fish")
        for typed, expected in CASES.items():
            script = "wick completion fish | source; complete --do-complete $argv[1]"
            offers = self.execute("fish", "--no-config", "-c", script, typed).stdout.splitlines()
            words = [offer.split("\t")[0].rstrip("=/") for offer in offers]
            self.assertEqual(words[:1], [] if typed == expected else expected.split()[-1:], typed)
