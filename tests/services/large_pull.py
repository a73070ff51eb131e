"""Serves a pull request of 200 jobs, 30 of them failed, with each answer 50 ms late.

It prints the API's address and a token. Then, for each line that it reads, it prints how many
requests the API and the storage of logs have had since the last.
"""

import sys

import github
from server import Storage
from support import DISK, FLAKE, LINK, LINT

NOISE = "".join(f"[{n}/2000] Building CXX object src/part_{n}.cpp.o\n" for n in range(2000))

storage = Storage()
hub = github.GitHub(storage)
hub.delay = storage.delay = 0.05


def workflows(failures):
    for workflow in ("linux", "macos", "windows", "lint"):
        jobs = {f"job {number}": "success" for number in range(50)}
        yield workflow, jobs | failures.get(workflow, {})


def failing(log, first, last):
    return {f"job {number}": NOISE + log for number in range(first, last)}


for number in range(40):
    sha = hub.git.commit()
    flaky = {"macos": {"job 0": [NOISE + FLAKE, "success"]}} if number % 8 == 0 else {}
    for workflow, jobs in workflows(flaky | ({"lint": failing(LINT, 0, 5)} if number > 37 else {})):
        hub.run(sha, jobs, workflow=workflow)
hub.open_pull()
failures = {
    "linux": failing(LINK, 0, 20),
    "macos": failing(FLAKE, 0, 1) | failing(DISK, 1, 5),
    "lint": failing(LINT, 0, 5),
}
for workflow, jobs in workflows(failures):
    hub.run_pull(17, jobs, workflow=workflow)

print(hub.url, github.TOKEN, flush=True)
for _ in sys.stdin:
    print(len(hub.requests), len(storage.requests), flush=True)
    hub.requests, storage.requests = [], []
