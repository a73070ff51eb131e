"""Compiles the graphs that `lazy-demo FILE` saved with XLA, and compares its results with Wick's.

usage: check_with_xla.py FILE
"""

import sys

import jax
import numpy as np
from jax.extend.backend import get_backend
from safetensors import safe_open


def main() -> int:
    jax.config.update("jax_enable_x64", True)
    backend = get_backend("cpu")
    all_agree = True
    with safe_open(sys.argv[1], "numpy") as saved:
        for name, text in sorted(saved.metadata().items()):
            count = sum(key.startswith(f"{name}.") for key in saved.keys())
            arguments = [jax.device_put(saved.get_tensor(f"{name}.{i}")) for i in range(count)]
            executable = backend.compile_and_load(text, backend.devices()[:1])
            got, wanted = np.asarray(executable.execute(arguments)[0]), saved.get_tensor(name)
            agrees = got.shape == wanted.shape and np.allclose(got, wanted, rtol=1e-5, atol=1e-6)
            print(
                f"{name}: {text.count('= stablehlo.')} operations; XLA {jax.__version__}",
                "agrees" if agrees else f"gives {got}, not {wanted}",
            )
            all_agree &= agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
