import re
import shutil
from pathlib import Path

from running import ROOT, InFolder

TRIAGE = ".github/workflows/wick-triage.yml"
SCHEMA = ".github/workflows/wick-schema.yml"
JOBS = "jobs:\n  a:\n    runs-on: ubuntu-24.04\n    steps: [{name: pull_request, run: make}]\n"
OPERATOR = 'TORCH_LIBRARY(g, m) { m.def("f(Tensor x) -> Tensor"); }\n'


class Init(InFolder):
    def setUp(self):
        super().setUp()
        self.must("git init -q")

    def files(self):
        return self.must("git ls-files --others").split()

    def add_workflows(self):
        for name, text in {
            "a.yml": "name: C/C++ [it's] CI\non: [push, pull_request]\n",
            "b.yaml": '\ufeff"on":\r\n  pull_request:\r\n    branches: [main]\r\n',
            "c.yml": "on: merge_group\nenv: {name: other}\nname: Queue\n",
            "d.yml": "name: Release\non:\n  push:\n    branches: [pull_request]\n",
        }.items():
            self.write(f".github/workflows/{name}", text + JOBS)

    def test_the_settings_are_valid_as_written_and_with_their_examples_turned_on(self):
        self.must("mkdir src; cd src; wick init --ci none")
        self.assertEqual(self.files(), ["wick.toml"])
        self.must("wick patterns test")
        self.write("wick.toml", re.sub(r"(?m)^#(?=\S)", "", self.read("wick.toml")))
        self.assertIn("mytool.error", self.must("wick patterns test; wick patterns list"))

    def test_triage_follows_the_workflows_that_test_pull_requests(self):
        self.add_workflows()
        self.write(".github/workflows/e.yml", "on: [pull_request\n")
        said = self.must("wick init --action example/wick@v1")
        self.assertIn("does not follow .github/workflows/e.yml: line", said)
        self.assertIn(
            r"workflows: ['.github/workflows/b.yaml', 'C/C\+\+ \[it''s\] CI', 'Queue']",
            self.read(TRIAGE),
        )
        self.assertIn("- uses: example/wick@v1\n", self.read(TRIAGE))
        self.assertNotIn(SCHEMA, self.files())

    def test_it_says_what_is_left_to_do(self):
        said = self.must("wick init")
        self.assertIn("OWNER/wick@COMMIT", said)
        self.assertIn("waits for one called CI", said)

    def test_the_workflows_are_the_examples(self):
        self.write("ops.cpp", OPERATOR)
        self.must("wick init; wick init --force; wick init --ci GitLab")
        for path, name in (
            (TRIAGE, "triage"),
            (SCHEMA, "schema"),
            (".gitlab/wick.yml", "gitlab-ci"),
        ):
            example = (ROOT / f"examples/ci/{name}.yml").read_text().replace("[CI]", "['CI']")
            self.assertTrue(self.read(path).endswith(example.split("\n", 1)[1]), path)
            self.assertNotIn("# For .", self.read(path))

    def test_actionlint_accepts_them(self):
        cached = Path.home() / ".cache/wick/actionlint/bin"
        actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=cached)
        if not actionlint:
            self.skipTest("there is no actionlint; ./dev lint installs it")
        self.add_workflows()
        self.write("ops.cpp", OPERATOR)
        self.must("wick init")
        self.execute(actionlint, TRIAGE, SCHEMA)

    def test_gitlab_is_known_by_its_file_or_its_remote(self):
        self.write(".gitlab-ci.yml", "a: {script: make}\n")
        self.assertIn("local: .gitlab/wick.yml", self.must("wick init"))
        self.assertEqual(self.files(), [".gitlab-ci.yml", ".gitlab/wick.yml", "wick.toml"])
        self.assertEqual(self.read(".gitlab-ci.yml"), "a: {script: make}\n")
        jobs = re.findall(r"(?m)^(\S+):$", self.read(".gitlab/wick.yml"))
        self.assertEqual(jobs, [".wick", "wick-triage"])
        self.assertIn(TRIAGE, self.must("git remote add origin git@github.com:a/b; wick init"))
        self.must("rm .gitlab-ci.yml; git remote set-url origin git@gitlab.example.com:a/b")
        self.assertIn(".gitlab/wick.yml", self.must("wick init"))

    def test_nothing_is_replaced_unasked_or_through_a_link(self):
        self.write(TRIAGE, "mine")
        self.must("ln -s ../elsewhere wick.toml")
        self.assertEqual(self.must("wick init").count("Kept"), 2)
        self.assertEqual(self.read(TRIAGE), "mine")
        self.must("wick init --force")
        self.assertIn("workflow_run", self.read(TRIAGE))
        self.assertIn("known_flake", self.read("wick.toml"))
        self.assertFalse((self.home / "elsewhere").exists())

    def test_bad_options_write_nothing(self):
        for options in (["--action", "a/b@c\n      - run: x"], ["--repo", "none"], ["--ci", "x"]):
            self.execute("wick", "init", *options, status=(2,))
        self.assertEqual(self.files(), [])
