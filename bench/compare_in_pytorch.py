"""Compares two dumps with PyTorch's own parser and checks, as a peer for `wick schema diff`."""

import sys
from pathlib import Path

import torch


def read(path: str) -> dict[tuple[str, str], torch.FunctionSchema]:
    schemas = {}
    for line in Path(path).read_text().splitlines():
        try:
            schema = torch._C.parse_schema(line)
        except RuntimeError:  # such as a class that this build lacks
            continue
        schemas[schema.name, schema.overload_name] = schema
    return schemas


def main(old_path: str, new_path: str) -> None:
    new = read(new_path)
    for key, old in read(old_path).items():
        try:
            if key not in new or not new[key].is_backward_compatible_with(old):
                print("backward:", old)
            elif not new[key].check_forward_compatible_with(old)[0]:
                print("forward:", old)
        except IndexError:
            print("no verdict:", old)


if __name__ == "__main__":
    main(*sys.argv[1:])
