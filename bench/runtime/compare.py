"""Times Wick's runtime beside libtorch. docs/measurements.md has the method.

usage: compare.py WICK_PREFIX TORCH_PREFIX WORK_FOLDER [PATTERN OF NAMES]
"""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 9


@dataclass
class Side:
    """How to build against one of the two libraries."""

    name: str
    flags: list[str]
    files: list[Path]

    def build(self, source: str, work: Path, *libraries: str) -> tuple[Path, float]:
        """Returns the program, and the seconds that making it took."""
        program = work / f"{self.name}-{Path(source).stem}"
        command = ["c++", "-std=c++20", "-O2", f"-I{HERE.parent.parent}", str(HERE / source)]
        return program, seconds([*command, "-o", str(program), *libraries, *self.flags])

    def megabytes(self) -> float:
        found = (file for path in self.files for file in [path, *path.rglob("*")])
        return (
            sum(file.stat().st_size for file in {f.resolve() for f in found if f.is_file()}) / 1e6
        )


def wick_side(prefix: Path) -> Side:
    lib = next(prefix.glob("lib*/**/libwick.so")).parent
    flags = [f"-I{prefix}/include", f"-L{lib}", "-lwick", f"-Wl,-rpath,{lib}"]
    files = [path for path in lib.iterdir() if "cuda" not in path.name]
    return Side("wick", flags, [*files, prefix / "include"])


def torch_side(prefix: Path) -> Side:
    lib, include = prefix / "lib", prefix / "include"
    # The prefix holds other packages' headers too, which must not hide the system's.
    flags = [
        "-DBENCH_LIBTORCH",
        f"-idirafter{include}",
        f"-idirafter{include}/torch/csrc/api/include",
    ]
    libraries = [lib / "libtorch_cpu.so", lib / "libc10.so"]
    flags += [*map(str, libraries), f"{lib}/libstdc++.so.6", f"-Wl,-rpath,{lib}"]
    return Side(
        "torch", flags, [*libraries, *(include / name for name in ("ATen", "c10", "torch"))]
    )


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def run_round(program: Path, threads: int, pattern: str, best: dict[str, float]) -> None:
    """Lowers each entry of `best` to this round's time in microseconds."""
    options = [
        f"--benchmark_filter={pattern}",
        "--benchmark_min_time=0.02",
        "--benchmark_format=json",
    ]
    done = subprocess.run([program, str(threads), *options], check=True, capture_output=True)
    for result in json.loads(done.stdout or "{}").get("benchmarks", []):
        name = result["name"].removesuffix("/real_time")
        best[name] = min(best.get(name, float("inf")), result["real_time"] / 1000)


def cells(ours: float, theirs: float) -> str:
    return f"{ours:10.4g} {theirs:10.4g} {ours / theirs:6.3f}"


def compare_operators(programs: list[Path], pattern: str) -> None:
    best: dict[int, list[dict[str, float]]] = {1: [{}, {}], 2: [{}, {}]}
    # The two take turns, so that a slow spell of the machine falls on both.
    for _ in range(ROUNDS):
        for threads, tables in best.items():
            for program, table in zip(programs, tables, strict=True):
                run_round(program, threads, pattern, table)
    print(
        f"{'microseconds; one thread, then two':42}", f"{'Wick':>10} {'libtorch':>10}  ratio  " * 2
    )
    for name in best[1][1]:
        row = (cells(ours[name], theirs[name]) for ours, theirs in best.values())
        print(f"{name:42}", "  ".join(row))
    for name in (name for name in best[1][0] if name.startswith("traced")):
        row = (
            cells(ours[name], ours[name.replace("traced", "eager")]) for ours, _ in best.values()
        )
        print(f"{name + ', to eager':42}", "  ".join(row))


def compare_builds(sides: list[Side], work: Path) -> None:
    programs, compile_times = zip(*(side.build("small.cpp", work) for side in sides), strict=True)
    starts = [[seconds([str(program)]) * 1000 for program in programs] for _ in range(3 * ROUNDS)]
    print(
        f"{'start-up, milliseconds':42}", cells(*(min(each) for each in zip(*starts, strict=True)))
    )
    print(f"{'compiling a small program, seconds':42}", cells(*compile_times))
    print(f"{'libraries and headers, megabytes':42}", cells(*(side.megabytes() for side in sides)))


def main() -> None:
    wick, torch, work = (Path(argument).resolve() for argument in sys.argv[1:4])
    sides = [wick_side(wick), torch_side(torch)]
    programs = [side.build("operators.cpp", work, "-lbenchmark")[0] for side in sides]
    compare_operators(programs, sys.argv[4] if len(sys.argv) > 4 else ".")
    if len(sys.argv) == 4:
        compare_builds(sides, work)


if __name__ == "__main__":
    main()
