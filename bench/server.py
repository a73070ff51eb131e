"""Times a server on SQLite and on PostgreSQL. docs/measurements.md has the method.

usage: PYTHONPATH=tests/services server.py WICK [FOLDER OF *.tar.xz]
"""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from postgres import Postgres

WICK = str(Path(sys.argv[1]).resolve())
ROOT = Path(__file__).resolve().parents[1]
LOGS = sorted((ROOT / "tests/fixtures/tools/logs").glob("*.log"))
FLAKE = (ROOT / "examples/triage/pull-17/test-1.log").read_text()
JOBS, SEED_RUNS, HOURS_APART, END = 200, 100, 2, 1_772_000_000
PAGES = "repos pulls pulls/17 branch flaky causes causes/{cause} patterns unexplained marks work"
os.environ["WICK_TOKEN"] = "token-of-the-benchmark"


def wick(*arguments: str | Path) -> None:
    if subprocess.run([WICK, *arguments], stdout=subprocess.DEVNULL, check=False).returncode > 1:
        sys.exit(f"wick {arguments[0]} failed")


def best(action: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def write_run(folder: Path, number: int, logs: dict[int, str], is_pull: bool = False) -> Path:
    """Commit `number` counts back from the newest."""
    folder.mkdir(parents=True)
    jobs = [{"name": f"job {n}", "status": "passed", "seconds": 600} for n in range(JOBS)]
    for index, text in logs.items():
        (folder / f"{index}.log").write_text(text)
        jobs[index] |= {"status": "failed", "log": f"{index}.log"}
    when = datetime.fromtimestamp(END - number * HOURS_APART * 3600, UTC).isoformat()
    run: dict[str, object] = {"repo": "a/b", "time": when, "jobs": jobs}
    if is_pull:
        pull = {"number": 17, "author": "dev-a", "target": "main", "base": f"{1:07}abc"}
        run |= {"commit": "f" * 10, "pull": pull, "changed_files": ["a.c"]}
    else:
        run |= {"commit": f"{number:07}abc", "parent": f"{number + 1:07}abc", "branch": "main"}
    (folder / "run.json").write_text(json.dumps(run))
    return folder


def failures(number: int, count: int) -> dict[int, str]:
    picked = (LOGS[(number * count + n) % len(LOGS)] for n in range(count))
    logs = {
        (number * 7 + n) % JOBS: log.read_text(errors="replace") for n, log in enumerate(picked)
    }
    return logs | ({0: FLAKE} if number % 5 == 0 else {})


def make_history(seed: Path, path: Path, jobs: int) -> None:
    """Repeats the seed's runs further and further back, each time with logs of their own."""
    with closing(sqlite3.connect(seed)) as source, closing(sqlite3.connect(path)) as database:
        source.backup(database)
        database.execute("ATTACH ? AS seed", (str(seed),))
        for copy in range(1, jobs // (JOBS * SEED_RUNS)):
            back = copy * SEED_RUNS
            changes = dict.fromkeys(("id", "run_id", "log_id"), f"{{}} || '-{copy}'")
            changes |= dict.fromkeys(
                ("commit_hash", "parent"), f"printf('%07dabc', substr({{}}, 1, 7) + {back})"
            )
            changes["run_time"] = f"run_time - {back * HOURS_APART * 3600}"
            for table in ("runs", "jobs", "logs", "job_files", "scans", "failures"):
                names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                columns = ", ".join(changes.get(name, name).format(name) for name in names)
                database.execute(f"INSERT INTO {table} SELECT {columns} FROM seed.{table}")
        database.commit()


@contextmanager
def server(database: str, *options: str) -> Iterator[Callable[..., Any]]:
    command = [WICK, "serve", "--db", database, "--port", "0", "--max-rate", "100000", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        url = process.stdout.readline().split()[-1]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.addheaders = [("Authorization", "Bearer " + os.environ["WICK_TOKEN"])]

        def ask(path: str, body: bytes | None = None) -> Any:
            with opener.open(f"{url}/api/v1/{path}?repo=a/b", body) as answer:
                return json.load(answer)

        try:
            yield ask
        finally:
            process.terminate()


def time_reads(database: str, pull: Path) -> dict[str, float]:
    times = {"triage": best(lambda: wick("triage", "--db", database, pull), 7)}
    wick("record", "--db", database, pull)
    with server(database) as ask:
        while not ask("pulls")["pulls"]:
            time.sleep(0.1)
        cause = ask("flaky")["tests"][0]["signature"]
        log = ask(f"causes/{cause}")["log"]
    with server(database, "--workers", "0") as ask:
        for page in [*PAGES.split(), "logs/{log}/lines"]:
            times[page] = best(partial(ask, page.format(cause=cause, log=log)), 7)
    return times


def time_ingestion(database: str, archives: list[Path], workers: int) -> float:
    with server(database, "--workers", str(workers)) as ask:
        start = time.perf_counter()
        for archive in archives:
            ask("runs", archive.read_bytes())
        while (work := ask("work"))["waiting"] + work["running"]:
            time.sleep(0.05)
        assert work["failed"] == 0
        return time.perf_counter() - start


def real_logs(folder: Path) -> list[str]:
    logs = []
    for path in sorted(set(folder.glob("*.tar.xz")) - {folder / "check.tar.xz"}):
        with tarfile.open(path) as archive:
            files = (archive.extractfile(member) for member in archive)
            logs += [file.read().decode(errors="replace") for file in files if file]
    return logs


def made_logs() -> list[str]:
    print("No archives of logs; using a build's progress lines, which classify reads fastest.")
    progress = "".join(f"[{n}] Building C object src/part_{n}.o\n" for n in range(20_000))
    return [progress + log.read_text(errors="replace") for log in LOGS[:160]]


def make_uploads(work: Path) -> list[Path]:
    """Runs of 200 jobs, each with 16 of the logs."""
    logs = (
        real_logs(Path(sys.argv[2] if len(sys.argv) > 2 else "../shared/data/logs")) or made_logs()
    )
    count, archives = len(logs) // 16, []
    for number in range(count):
        folder = write_run(
            work / "uploads" / str(number), number, dict(enumerate(logs[number::count]))
        )
        archives.append(work / f"{number}.tar.gz")
        with tarfile.open(archives[-1], "w:gz", compresslevel=1) as archive:
            archive.add(folder, "run")
    return archives


def measure(work: Path, postgres: Postgres) -> None:
    seeds = [write_run(work / "seed" / str(n), n, failures(n, 6)) for n in range(1, SEED_RUNS + 1)]
    wick("record", "--db", work / "seed.db", *seeds)
    pull = write_run(work / "pull", 0, failures(0, 30), is_pull=True)
    columns = []
    for jobs in (100_000, 1_000_000):
        file, copy = work / f"{jobs}.db", postgres.new_database()
        make_history(work / "seed.db", file, jobs)
        wick("copy", file, copy)
        columns.append([time_reads(database, pull) for database in (str(file), copy)])
        size = int(postgres.sql(copy, "SELECT pg_database_size(current_database())"))
        print(f"{jobs:,} jobs: {file.stat().st_size >> 20} MiB in SQLite, {size >> 20} in the copy")
    print(
        f"{'milliseconds':18}"
        + f"{'SQLite 100k':>14}{'1M':>8}{'ratio':>7}{'PostgreSQL':>14}{'1M':>8}{'ratio':>7}"
    )
    for name in columns[0][0]:
        pairs = [(small[name], large[name]) for small, large in zip(*columns, strict=True)]
        print(
            f"{name:18}" + "".join(f"{a * 1e3:14.1f}{b * 1e3:8.1f}{b / a:7.2f}" for a, b in pairs)
        )

    archives = make_uploads(work)
    logs = sorted((work / "uploads").glob("*/*.log"))
    megabytes = sum(log.stat().st_size for log in logs) / 1e6
    alone = best(lambda: wick("classify", "-j1", *logs), 3)
    print(f"wick classify, one thread: {megabytes / alone:.0f} MB/s on {megabytes:.0f} MB")
    for name, fresh in (
        ("SQLite", lambda: tempfile.mktemp(dir=work)),
        ("PostgreSQL", postgres.new_database),
    ):
        one, two = (min(time_ingestion(fresh(), archives, n) for _ in range(3)) for n in (1, 2))
        print(
            f"{name}: one worker takes in {megabytes / one:.0f} MB/s, {alone / one:.2f} of that "
            f"(goal: 0.33); two are {one / two:.2f} times as fast"
        )


def main() -> None:
    postgres = Postgres()
    try:
        with tempfile.TemporaryDirectory() as work:
            measure(Path(work), postgres)
    finally:
        postgres.stop()


if __name__ == "__main__":
    main()
