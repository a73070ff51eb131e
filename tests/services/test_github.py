"""What is gathered from GitHub, and how it is judged."""

import json
import unittest
from pathlib import Path

import description
from server import Answer, stamp
from support import DISK, FLAKE, LINK, LINT, GitHubCase

PATCH = "@@ -3,2 +3,2 @@\n namespace gears {\n-int ratio(int a, int b);\n+int ratio(const int& a);"


class Verdicts(GitHubCase):
    def test_each_verdict_comes_from_the_address_alone(self):
        self.flake_twice()
        jobs = {"build": LINK, "lint": LINT, "test": FLAKE, "package": DISK, "docs": "success"}
        self.pull(jobs, {"lint": LINT}, files=[{"filename": "src/gear.h", "patch": PATCH}])
        expected = {
            "ci / build": "introduced",
            "ci / lint": "broken_on_base",
            "ci / test": "flaky",
            "ci / package": "infrastructure",
        }
        self.assertEqual(self.triage(status=1), expected)
        changed = self.cause_of("ci / build")["changed"]
        self.assertEqual((changed["file"], changed["line"]), ("src/gear.h", 4))
        self.assertEqual((self.report["commit"], self.report["base"]), (self.head, self.base))
        self.assertEqual(self.report["calls"], len(self.hub.requests))
        self.assertEqual(self.hub.writes(), [])

        first, self.hub.requests = self.report, []
        self.assertEqual(self.triage(), expected)
        self.assertEqual(self.report["causes"], first["causes"])
        self.assertEqual(self.hub.seen("/(logs|jobs|files)$"), [])

    def test_every_page_is_read(self):
        jobs = {f"job {number}": "success" for number in range(23)} | {"z": DISK}
        self.pull(jobs, files=[*map(str, range(11)), ".github/workflows/ci.yml"])
        self.hub.page_size = 5
        self.assertEqual(self.triage(), {"ci / z": "introduced"})
        self.assertIn("edits .github/workflows/ci.yml", self.cause_of("ci / z")["reason"])

    def test_a_green_pull_request_needs_no_history(self):
        self.pull({"build": "success", "docs": "skipped"})
        self.assertEqual(self.triage(status=0), {})
        self.assertEqual(self.hub.seen("/commits$"), [])

    def test_the_base_is_the_one_that_the_log_names(self):
        self.land({"lint": LINT})
        self.hub.open_pull()
        mended = self.land({"lint": "success"})
        self.land({"lint": LINT})
        self.hub.run_pull(17, {"lint": LINT}, base=mended)
        self.assertEqual(self.triage(), {"ci / lint": "introduced"})
        self.assertEqual(self.report["base"], mended)

    def test_a_log_cannot_name_a_base_off_the_branch(self):
        green = self.land({"lint": "success"})
        elsewhere = self.hub.git.commit("mine", on=green)
        self.hub.run(elsewhere, {"lint": LINT})
        self.hub.open_pull()
        self.hub.run_pull(17, {"lint": LINT}, base=elsewhere)
        self.assertEqual(self.triage(), {"ci / lint": "introduced"})
        self.assertEqual(self.report["base"], green)

    def test_a_job_merged_with_another_base_is_not_excused_by_this_one(self):
        self.pull({"a": LINT, "b": LINT}, {"a": LINT, "b": LINT})
        self.hub.run(self.base, {"c": LINT}, workflow="more")
        self.hub.run_pull(17, {"c": LINT}, base=self.land({}), workflow="more")
        self.assertEqual(self.triage()["ci / a"], "broken_on_base")
        self.assert_unknown("more / c", "another base")

    def test_a_job_that_checks_nothing_out_has_the_base_of_one_that_did(self):
        self.land({"build": "success", "lint": LINT})
        self.hub.open_pull()
        mended = self.land({"build": "success", "lint": "success"})
        run = self.hub.run_pull(17, {"build": ("success", "ok\n"), "lint": LINT}, base=mended)
        self.hub.logs[self.job_id(run, "lint")] = LINT
        self.assertEqual(self.triage(), {"ci / lint": "introduced"})

    def test_a_fix_upstream_is_named(self):
        self.pull({"lint": LINT}, {"lint": LINT})
        fix = self.land({"lint": "success"})
        self.triage(status=0)
        self.assertIn(f"fixed on main by {fix[:7]}", self.cause_of("ci / lint")["reason"])

    def test_the_landed_change_is_no_witness(self):
        self.land({"build": LINK})
        self.land({})
        self.hub.open_pull()
        self.hub.run_pull(17, {"build": LINK})
        landing = self.land({"build": LINK})
        self.hub.pulls[17] |= {
            "merged_at": stamp(self.hub.git.minutes + 30),
            "merge_commit_sha": landing,
        }
        self.assertEqual(self.triage(), {"ci / build": "unknown"})

    def test_settings_are_the_bases(self):
        known = "[[known_flake]]\ntest = 'HasTeeth'\n[pulls]\nignore_jobs = '* / gate'"
        self.pull({"test": FLAKE, "gate": LINT}, config=known)
        self.assertEqual(self.triage(), {"ci / test": "flaky"})
        self.hub.git.commits[self.hub.open_pull(18)]["config"] = (
            "[[known_flake]]\nmessage = 'quote'"
        )
        self.hub.run_pull(18, {"test": LINT})
        self.target = "--github", "example/gears#18"
        self.assertEqual(self.triage(), {"ci / test": "introduced"})

    def test_an_error_beside_a_known_flake_is_looked_for_in_the_passing_log(self):
        known = "[[known_flake]]\ntest = 'HasTeeth'"
        noisy = FLAKE.replace("[ RUN", "error: no display\n[ RUN", 1)
        passing = {"usual": ("success", "error: no display\n"), "new": ("success", "Done\n")}
        self.pull({"usual": noisy, "new": noisy}, passing, config=known)
        self.assertEqual(self.triage(), {"ci / usual": "flaky", "ci / new": "unknown"})

    def test_a_base_that_ends_later_is_asked_again(self):
        self.pull({"lint": LINT}, {"lint": "queued"})
        self.triage()
        self.assert_unknown("ci / lint", "still running on the base")
        self.hub.finish(self.hub.runs[1], LINT)
        self.assertEqual(self.triage(), {"ci / lint": "broken_on_base"})

    def test_unrelated_runs_of_the_base_do_not_count(self):
        self.pull({"lint": LINT})
        self.hub.run(self.base, {"lint": LINT}, event="schedule")
        self.hub.run(self.base, {"lint": LINT}, branch="v1.0")
        self.assertEqual(self.triage(), {"ci / lint": "introduced"})


class Attempts(GitHubCase):
    def test_a_pass_on_a_later_attempt_makes_a_flake(self):
        self.pull({"test": [FLAKE, "success"]})
        self.assertEqual(self.triage(status=0), {"ci / test": "flaky"})

    def test_a_job_that_is_only_listed_again_counts_once(self):
        run = self.pull({"test": FLAKE, "other": DISK}, config="[[known_flake]]\ntest = 'HasTeeth'")
        for _ in range(3):
            self.hub.start_again(run, lambda job: job["name"] == "other")
            self.hub.finish(run, DISK)
        self.assertEqual(self.triage()["ci / test"], "flaky")

    def test_namesakes_are_not_attempts_of_one_job(self):
        self.land({})
        self.hub.open_pull()
        self.hub.run_pull(17, [("a long name...", FLAKE), ("a long name...", "success")])
        self.assertEqual(list(self.triage().values()), ["unknown"])

    def test_a_pass_in_an_older_run_is_no_attempt(self):
        self.pull({"test": ["success", "success"]})
        self.assertEqual(self.triage(), {})
        self.hub.run_pull(17, {"test": FLAKE})
        self.assertEqual(self.triage(), {"ci / test": "introduced"})

    def test_a_run_that_skips_a_job_does_not_hide_its_failure(self):
        self.pull({"build": LINK})
        self.hub.run_pull(17, {"build": "skipped"})
        self.assertEqual(self.triage(), {"ci / build": "introduced"})

    def test_a_failure_in_a_cancelled_run_stays_when_the_next_skips_it(self):
        self.pull({"build": LINK, "slow": "cancelled"})["conclusion"] = "cancelled"
        run = self.hub.run_pull(17, {"build": "skipped", "slow": "success", "me": "in_progress"})
        self.env |= {"GITHUB_RUN_ID": str(run["id"]), "RUNNER_NAME": "runner of me"}
        self.assertEqual(self.triage(), {"ci / build": "introduced"})

    def test_a_workflow_of_a_deployment_counts(self):
        self.pull({"build": "success"})
        self.hub.run(self.head, {"e2e": LINK}, event="deployment_status", workflow="preview")
        self.assertEqual(self.triage(), {"preview / e2e": "unknown"})

    def test_an_excuse_does_not_cover_another_failure_of_the_push(self):
        self.pull({"build": DISK})
        self.hub.run(self.head, {"build": LINK}, branch="topic-17")
        self.assertEqual(self.triage()["ci / build (push)"], "unknown")

    def test_a_push_counts_only_where_it_alone_fails(self):
        self.pull({"build": LINK, "test": FLAKE, "lint": "success"})
        self.hub.run(self.head, {"build": LINK, "test": "success", "lint": LINT}, branch="topic-17")
        self.assertEqual(
            self.triage(),
            {"ci / build": "introduced", "ci / test": "introduced", "ci / lint (push)": "unknown"},
        )


class WithoutResults(GitHubCase):
    def test_each_is_reported_as_what_it_is(self):
        self.pull(
            {"slow": "in_progress", "deploy": "waiting", "odd": "vanished", "new": "hovering"}
        )
        self.hub.run_pull(17, {}, workflow="fork", ends="action_required")
        self.hub.run_pull(17, {}, workflow="broken", ends="startup_failure")
        self.hub.run_pull(17, {}, workflow="unparsed", ends="failure")
        self.hub.run_pull(17, {"first": "success"}, workflow="staged", ends="in_progress")
        self.assertEqual(len(self.triage(status=1)), 8)
        for job, words in {
            "ci / slow": "has not ended",
            "ci / deploy": "awaits approval",
            "ci / odd": "'vanished'",
            "ci / new": "'hovering'",
            "fork": "awaits approval",
            "broken": "failed to start",
            "unparsed": "failed to start",
            "staged": "has not ended",
        }.items():
            self.assertTrue(
                any(words in json.dumps(c) for c in self.report["causes"] if job in c["jobs"]), job
            )
            self.assertEqual(self.cause_of(job)["verdict"], "unknown")

    def test_no_ci_is_not_no_failure(self):
        self.land({})
        self.hub.open_pull()
        self.triage(status=1)
        self.assert_unknown("CI", "No CI has reported")

    def test_only_the_lack_of_a_runner_is_excused(self):
        run = self.pull({"a": "failure", "b": "failure"})
        for job, note in zip(
            self.hub.jobs[run["id"]],
            ["The job was not acquired by Runner of type hosted", "The deployment was rejected."],
            strict=True,
        ):
            job |= {"steps": [], "runner_name": ""}
            self.hub.notes[job["id"]] = [note]
        self.assertEqual(self.triage()["ci / a"], "infrastructure")
        self.assert_unknown("ci / b", "The deployment was rejected")

    def test_other_systems_are_listed_with_their_links(self):
        self.pull({"build": "success"})
        self.hub.status(self.head, "legacy", "error", f"{self.storage.url}/job/a/1")
        self.hub.status(self.head, "coverage", "success", None)
        self.hub.check(self.head, "report", "failure", "https://x.example/runs/5", "github-actions")
        self.assertEqual(self.triage(), {"legacy": "unknown", "report": "unknown"})
        self.assertEqual({job["obstacle"] for job in self.report["jobs"]}, {"not_scanned"})
        self.assertIn("report  https://x.example/runs/5", self.wick("triage", *self.target).stdout)
        self.assertEqual(self.storage.requests, [])


class StacksAndQueues(GitHubCase):
    def test_a_failure_of_the_pull_request_below_comes_from_there(self):
        self.flake_twice()
        self.hub.open_pull(16)
        self.hub.run_pull(16, {"build": LINK, "lint": "success", "test": "success"})
        self.hub.open_pull(17, target="topic-16")
        self.hub.run_pull(17, {"build": LINK, "lint": LINT, "test": FLAKE})
        self.assertEqual(
            self.triage(),
            {"ci / build": "broken_on_base", "ci / lint": "introduced", "ci / test": "flaky"},
        )
        self.assertIn("comes from pull request 16", self.cause_of("ci / build")["reason"])
        self.assertEqual(self.cause_of("ci / build")["evidence"][0]["pull"], 16)

    def test_a_branchs_own_run_outranks_that_of_its_pull_request(self):
        self.land({"lint": "success"})
        self.hub.run(self.hub.open_pull(5), {"lint": "success"}, branch="topic-5")
        self.hub.run_pull(5, {"lint": LINT}, base=self.land({"lint": LINT}))
        self.hub.open_pull(17, target="topic-5")
        self.hub.run_pull(17, {"lint": LINT})
        self.assertEqual(self.triage(), {"ci / lint": "introduced"})

    def test_the_queues_run_of_an_earlier_head_is_not_judged(self):
        self.pull({"build": "success"})
        self.enqueue(17, self.base, {"build": "success"})
        head = self.hub.open_pull()
        self.hub.status(head, "jenkins", "failure", "https://ci.example/1")
        self.assertEqual(self.triage(), {"jenkins": "unknown"})
        act = self.hub.act
        self.hub.act = lambda asked: Answer(403) if asked.get("head_sha") == head else act(asked)
        self.assertIn("GitHub Actions", self.triage())

    def enqueue(self, number, base, jobs):
        branch = f"gh-readonly-queue/main/pr-{number}-{base}"
        sha = self.hub.git.commit(branch, on=base, message=f"Change (#{number})")
        self.hub.run(sha, jobs, event="merge_group", branch=branch)
        return sha

    def test_the_queues_run_is_judged_when_it_is_the_newest(self):
        self.pull({"build": "success", "lint": "success"})
        ahead = self.enqueue(9, self.base, {"build": "success", "lint": LINT})
        queued = self.enqueue(17, ahead, {"build": LINK, "lint": LINT})
        self.assertEqual(self.triage(), {"ci / build": "introduced", "ci / lint": "broken_on_base"})
        self.assertEqual((self.report["commit"], self.report["base"]), (queued, ahead))
        self.assertIn("pull request 9", self.cause_of("ci / lint")["reason"])
        self.assertEqual(self.triage("--no-queue"), {})
        self.hub.open_pull()
        self.hub.run_pull(17, {"build": "success"})
        self.assertEqual(self.triage(), {})


class Addresses(GitHubCase):
    def setUp(self):
        super().setUp()
        self.run_ = self.pull({"build": LINK}, owner="dev-17")
        self.target = ()

    def assert_found(self, *arguments):
        self.assertEqual(self.triage(*arguments), {"ci / build": "introduced"})

    def test_a_url_and_the_other_token(self):
        self.env["GH_TOKEN"] = self.env.pop("GITHUB_TOKEN") + "\n"
        self.assert_found(f"{self.hub.origin}/example/gears/pull/17/checks?check_run_id=1#x")
        del self.env["GITHUB_API_URL"]
        self.assert_found(
            "https://git.example/example/gears/pull/17", "--api-url", self.hub.url + "/"
        )

    def test_a_url_alone_draws_no_token_to_a_strange_host(self):
        del self.env["GITHUB_API_URL"]
        ran = self.wick("triage", f"{self.hub.origin}/example/gears/pull/17", status=2)
        self.assertIn("--api-url", ran.stderr)
        self.assertEqual(self.hub.requests, [])

    def test_a_clone_of_a_fork(self):
        self.git("init", "-q", "-b", "topic-17")
        self.git("commit", "-q", "--allow-empty", "-m", "Start")
        self.git("remote", "add", "origin", "git@127.0.0.1:dev-17/gears.git")
        self.git("remote", "add", "upstream", f"{self.hub.origin}/example/gears")
        self.assert_found()
        self.git("switch", "-qc", "other")
        self.assertIn("no open pull request from other", self.wick("triage", status=2).stderr)
        self.git("config", "branch.other.merge", "refs/pull/17/head")
        self.assert_found()

    def in_workflow(self, name, event):
        (self.folder / "event.json").write_text(json.dumps(event))
        self.env |= {
            "GITHUB_ACTIONS": "true",
            "GITHUB_REPOSITORY": "example/gears",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": "event.json",
        }

    def test_a_workflow_ignores_its_own_job(self):
        self.hub.add_job(self.run_, "Triage", LINT, 1)
        self.hub.add_job(self.run_, "Triage", "in_progress", 2)
        self.hub.end(self.run_)
        self.in_workflow("pull_request", {"pull_request": {"number": 17}})
        self.env |= {"GITHUB_RUN_ID": str(self.run_["id"]), "RUNNER_NAME": "runner of Triage"}
        self.assert_found()

    def test_a_workflow_run_of_a_fork_names_no_pull_request(self):
        fork = {"owner": {"login": "dev-17"}}
        self.in_workflow("workflow_run", {"workflow_run": {**self.run_, "head_repository": fork}})
        self.assert_found()

    def test_a_workflow_in_the_merge_queue(self):
        branch = f"gh-readonly-queue/main/pr-17-{self.base}"
        sha = self.hub.git.commit(branch, on=self.base)
        self.hub.run(sha, {"build": DISK}, event="merge_group", branch=branch)
        self.in_workflow("merge_group", {})
        self.env["GITHUB_REF_NAME"] = branch
        self.assertEqual(self.triage(), {"ci / build": "infrastructure"})

    def test_mistakes_are_named(self):
        for arguments, words in {
            ("--github", "example/gears#18"): "check the name",
            ("--github", "example/gears"): "name a pull request",
            ("--github", "example/../x#1"): "not like OWNER/REPO#17",
            (f"{self.hub.origin}/example/gears/issues/17",): "not the address of a pull request",
            (".", "--comment"): "need a pull request",
            (): "no clone",
        }.items():
            self.assertIn(words, self.wick("triage", *arguments, status=2).stderr)


@unittest.skipUnless(description.SAMPLES, "WICK_GITHUB_SAMPLES is not set")
class Recordings(GitHubCase):
    def replay(self, runs, keep, jobs=None):
        self.pull({})
        listed = json.loads(next(Path(description.SAMPLES).glob(runs)).read_text())
        listed["workflow_runs"] = [
            {**run, "event": "pull_request"} for run in listed["workflow_runs"] if keep(run)
        ][:1]
        self.hub.fail("/actions/runs$", Answer(200, json.dumps(listed)))
        text = (Path(description.SAMPLES) / jobs).read_text() if jobs else '{"jobs": []}'
        self.hub.fail("/jobs$", Answer(200, text))
        self.triage("--no-queue")
        return [job.get("obstacle") for job in self.report["jobs"]]

    def test_approval(self):
        found = self.replay(
            "recorded/testApproval/__files/3-*", lambda run: run["conclusion"] == "action_required"
        )
        self.assertEqual(found, ["needs_approval"])

    def test_startup_failure(self):
        found = self.replay(
            "recorded/testStartup*/__files/3-*", lambda run: run["conclusion"] == "startup_failure"
        )
        self.assertEqual(found, ["failed_to_start"])

    def test_jobs_without_todays_fields(self):
        jobs = "recorded/testJobs/__files/7-r_h_g_actions_runs_719643947_jobs.json"
        found = self.replay(
            "recorded/testJobs/__files/6-*", lambda run: run["id"] == 719643947, jobs
        )
        self.assertEqual((found, self.report["summary"]), ([], "No job failed."))
