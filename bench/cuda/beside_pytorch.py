"""Times Wick on a GPU beside the libtorch of the Python that runs this."""

import argparse
import subprocess
from pathlib import Path

from torch.utils import cpp_extension

HERE = Path(__file__).resolve().parent
ROUNDS = 3

# For each name, the bytes that a call moves and its best time in microseconds.
Timings = dict[str, tuple[int, float]]


def build_for_libtorch(program: Path) -> None:
    folders = [Path(folder) for folder in cpp_extension.library_paths()]
    wanted = ("libtorch_cuda.so", "libtorch_cpu.so", "libc10.so")
    libraries = [path for folder in folders for name in wanted if (path := folder / name).exists()]
    command = ["c++", "-std=c++20", "-O2", "-DBENCH_LIBTORCH", f"-I{HERE.parent.parent}"]
    command += [f"-idirafter{folder}" for folder in cpp_extension.include_paths()]
    # Nothing names a symbol of the CUDA library, which registers its kernels as it loads.
    command += [str(HERE / "operators.cpp"), "-Wl,--no-as-needed", *map(str, libraries)]
    command += [f"-Wl,-rpath,{library.resolve().parent}" for library in libraries]
    subprocess.run([*command, "-Wl,--allow-shlib-undefined", "-o", program], check=True)


def run_round(command: list[str], best: Timings) -> None:
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    for name, moved, time in (line.split("\t") for line in output.splitlines()):
        timing = (int(moved), float(time))
        best[name] = min(best.get(name, timing), timing)


def verdict(name: str, ratio: float, share: float) -> str:
    goals = {
        "launch": ("ratio 0.5", ratio <= 0.5),
        "bandwidth": ("85% of a copy", share >= 0.85),
        "product": ("ratio 1.05", ratio <= 1.05),
    }
    goal, is_met = goals.get(name.partition(":")[0], ("", True))
    return goal if is_met else f"{goal}: missed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="wick-cuda-bench")
    parser.add_argument("--side", default="16384", help="of the large tensors")
    parser.add_argument("--torch-device", default="cuda")
    options = parser.parse_args()
    peer = options.program.resolve().with_name("torch-cuda-bench")
    build_for_libtorch(peer)
    ours: Timings = {}
    theirs: Timings = {}
    for _ in range(ROUNDS):
        run_round([str(options.program.resolve()), "cuda", options.side], ours)
        run_round([str(peer), options.torch_device, options.side], theirs)
    bandwidth = max(moved / time for moved, time in (ours["copy"], theirs["copy"]))
    print(f"A copy reads and writes {bandwidth / 1000:.4g} GB/s.")
    print(f"{'microseconds':32} {'Wick':>10} {'libtorch':>10}  ratio  of a copy  goal")
    for name, (moved, time) in ours.items():
        ratio, share = time / theirs[name][1], moved / time / bandwidth
        cells = f"{time:10.4g} {theirs[name][1]:10.4g} {ratio:6.3f}"
        print(
            f"{name:32} {cells} {f'{share:.0%}' if moved else '':>10} ", verdict(name, ratio, share)
        )


if __name__ == "__main__":
    main()
