"""Runs the quantized operators in Wick and in PyTorch, and compares the results.

usage: quantized.py BRIDGE
"""

import random
import sys
import warnings

import torch
from bridge import Call, Wick
from torch.utils._pytree import tree_leaves

SEEDS = 300


def in_pytorch(value):
    if isinstance(value, list):
        return [in_pytorch(item) for item in value]
    if not isinstance(value, Call):
        return value
    namespace, _, name = value.name.partition("::")
    base, _, overload = name.partition(".")
    op = getattr(getattr(getattr(torch.ops, namespace), base), overload or "default")
    pairs = list(zip(op._schema.arguments, in_pytorch(list(value.arguments)), strict=True))
    return op(
        *(given for declared, given in pairs if not declared.kwarg_only),
        **{declared.name: given for declared, given in pairs if declared.kwarg_only},
    )


def size(most=70):
    return random.randint(1, most)


def values(*shape):
    return (torch.randn(shape) + random.choice([0, 0, 4, -4])) * 10 ** random.uniform(-2, 2)


def flag():
    return random.random() < 0.5


def per_tensor(x, dtype):
    zero_point = random.randint(0, 255) - (128 if dtype == torch.qint8 else 0)
    scale = float(x.abs().max()) / random.uniform(50, 200)
    return Call("aten::quantize_per_tensor", x, scale, zero_point, dtype)


def per_channel(x, axis=0):
    scales = x.abs().amax(1 - axis).double() / 120
    zero_points = torch.randint(-5, 6, scales.shape)
    return Call("aten::quantize_per_channel", x, scales, zero_points, axis, torch.qint8)


def any_dtype():
    return random.choice([torch.quint8, torch.qint8])


def any_quantized():
    x = values(size(), size())
    return per_tensor(x, any_dtype()) if flag() else per_channel(x, random.randint(0, 1))


def dynamic():
    return Call("aten::quantize_per_tensor_dynamic", values(size(), size()), any_dtype(), flag())


def add():
    x, dtype = values(size(), size()), any_dtype()
    operands = per_tensor(x, dtype), per_tensor(x.flip(0), dtype)
    return Call("quantized::add", *operands, float(x.abs().max()) / 60, random.randint(0, 127))


def add_scalar():
    x = values(size(), size())
    number = float(x.abs().max()) * random.uniform(-3, 3)
    return Call("quantized::add.Scalar", per_tensor(x, any_dtype()), number)


def packed(outputs, inputs, bias):
    weight = torch.randn(outputs, inputs) / inputs**0.5
    symmetric = Call(
        "aten::quantize_per_tensor", weight, float(weight.abs().max()) / 127, 0, torch.qint8
    )
    return Call("quantized::linear_prepack", symmetric if flag() else per_channel(weight), bias)


# Without reduce_range, PyTorch's products saturate on a CPU that lacks VNNI.
def linear():
    inputs, outputs = size(600), size(200)
    weight = packed(outputs, inputs, torch.randn(outputs) if flag() else None)
    return Call("quantized::linear_dynamic", values(size(), inputs), weight, True)


def lstm():
    inputs, hidden, batch, layers, directions = size(20), size(20), size(4), size(2), size(2)
    cells = []
    for index in range(layers * directions):
        width = inputs if index < directions else hidden * directions
        biases = torch.randn(4 * hidden), torch.randn(4 * hidden)
        weights = packed(4 * hidden, width, biases[0]), packed(4 * hidden, hidden, biases[1])
        cells.append(Call("quantized::make_quantized_cell_params_dynamic", *weights, *biases, True))
    state = [torch.randn(layers * directions, batch, hidden) for _ in range(2)]
    settings = True, layers, 0.0, False, directions == 2, False, torch.qint8, True
    x = torch.randn(size(6), batch, inputs)
    return Call("aten::quantized_lstm.input", x, state, cells, *settings)


def levels(make):
    return lambda: Call("aten::int_repr", make())


# How to make a case, and how far Wick may be off: in levels, or else as a share of the largest
# value. A value that falls between two levels may be rounded either way.
FAMILIES = {
    "quantize": (levels(any_quantized), 1),
    "dequantize": (lambda: Call("aten::dequantize.self", any_quantized()), 1e-6),
    "choose_qparams": (lambda: Call("aten::_choose_qparams_per_tensor", values(9), flag()), 1e-6),
    "quantize dynamically": (levels(dynamic), 1),
    "add": (levels(add), 1),
    "add.Scalar": (levels(add_scalar), 1),
    "add.Scalar's scale": (lambda: Call("aten::q_scale", add_scalar()), 1e-6),
    "add.Scalar's zero point": (lambda: Call("aten::q_zero_point", add_scalar()), 0),
    "linear_dynamic": (linear, 1e-3),
    "lstm": (lstm, 1e-2),
}


def main():
    warnings.simplefilter("ignore")
    wick = Wick(sys.argv[1])
    all_agree = True
    for name, (make, allowed) in FAMILIES.items():
        worst = close = count = 0
        for seed in range(SEEDS):
            random.seed(seed)
            torch.manual_seed(seed)
            call = make()
            wanted = [torch.as_tensor(value) for value in tree_leaves(in_pytorch(call))]
            results = wick.run(call.name, call.arguments, None, 2)
            for got, right in zip(results, wanted, strict=True):
                assert (got.dtype, got.shape) == (right.dtype, right.shape), (name, seed)
                gaps = (got.double() - right.double()).abs()
                if right.is_floating_point():
                    gaps /= right.abs().max().clamp(min=1e-30)
                worst = max(worst, float(gaps.nan_to_num(float("inf")).max()))
                close += int((gaps <= 1e-5).sum())
                count += gaps.numel()
        agrees = worst <= allowed and close >= 0.99 * count
        all_agree &= agrees
        verdict = "" if agrees else ": TOO FAR"
        print(f"{name}: {close} of {count} values agree; the largest gap is {worst:.2g}{verdict}")
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
