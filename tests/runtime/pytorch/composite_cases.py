"""Random arguments for the operators that exported models need, most of which are composites."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from cases import Maker, along, binary, matrices, same_dtype, scatter_add, unary, with_scalar

Arguments = list[Any]


def images(m: Maker, rank: int, channels: int = 2) -> torch.Tensor:
    return m.tensor([m.pick(1, 2), channels] + [m.size(0.7 / rank) + 4 for _ in range(rank)])


def each(m: Maker, rank: int, *choices: Any) -> list[Any]:
    return [m.pick(*choices) for _ in range(rank)]


def convolution(m: Maker) -> Arguments:
    rank, groups, transposed = m.pick(1, 2, 3), m.pick(1, 2), m.flag()
    first, second = (2 * groups, 3) if transposed else (3 * groups, 2)
    stride = each(m, rank, 1, 2, 3)
    return [
        images(m, rank, 2 * groups),
        m.tensor([first, second, *each(m, rank, 1, 2, 3)]),
        m.maybe([3 * groups]),
        stride,
        each(m, rank, 0, 1),
        each(m, rank, 1, 1, 2),
        transposed,
        [m.pick(0, step - 1) if transposed else 0 for step in stride],
        groups,
    ]


def windows(m: Maker, rank: int) -> Arguments:
    stride = m.pick([], each(m, rank, 1, 2))
    return [images(m, rank), each(m, rank, 2, 3), stride, each(m, rank, 0, 1)]


def avg_pool(rank: int, m: Maker) -> Arguments:
    return [*windows(m, rank), m.flag(), m.flag()]


def max_pool(rank: int, m: Maker) -> Arguments:
    return [*windows(m, rank), each(m, rank, 1, 2), m.flag()]


def adaptive_pool(rank: int, m: Maker) -> Arguments:
    return [images(m, rank), each(m, rank, 1, 1, 2, 3, 7)]


def nearest(rank: int, m: Maker) -> Arguments:
    if m.flag():
        return [images(m, rank), each(m, rank, 1, 3, 8, 13), None]
    return [images(m, rank), None, each(m, rank, 0.5, 1.5, 2.0)]


def interpolated(rank: int, m: Maker) -> Arguments:
    x, sizes, factors = nearest(rank, m)
    # In float32, the rounding of a position is more than the tolerance for a value.
    return [x.double(), sizes, m.flag(), factors]


def grid_sample(m: Maker) -> Arguments:
    x = images(m, 2).double()
    grid = torch.randn(len(x), 3, m.size(0.4), 2, dtype=x.dtype)
    return [x, grid, m.pick(0, 1, 2), m.pick(0, 1, 2), m.flag()]


def pad(m: Maker) -> Arguments:
    rank, mode = m.pick(1, 2, 3), m.pick("constant", "reflect", "replicate", "circular")
    return [images(m, rank), each(m, 2 * rank, 0, 1, 3, 0 if mode == "circular" else -1), mode]


def subscripts(m: Maker) -> Arguments:
    x = m.tensor(m.shape(1))
    if m.flag():
        return [x, [torch.rand(x.shape[: m.pick(1, 2)]) < 0.5]]
    chosen = [m.flag() for _ in x.shape]
    chosen[m.dim(x)] = True
    return [
        x,
        [
            torch.randint(-size, size, m.pick([3], [2, 1], [])) if is_chosen else None
            for size, is_chosen in zip(x.shape, chosen, strict=True)
        ],
    ]


def index_put(m: Maker) -> Arguments:
    x, indices = subscripts(m)
    if m.flag():
        return [x, indices, m.partner(torch.ops.aten.index(x, indices)), True]
    return [x.double(), indices, torch.tensor(2.0).double(), True]


def distinct(m: Maker) -> Arguments:
    """With no index twice, since which of two writes stays is not defined."""
    x = m.tensor(m.shape(1))
    dim = m.dim(x)
    index = torch.randperm(x.size(dim))[: x.size(dim) // 2 + 1]
    return [x, dim, index, m.tensor(x.index_select(dim, index).shape)]


def scatter(m: Maker) -> Arguments:
    x = m.tensor(m.shape(1))
    dim = m.dim(x)
    return [x, dim, torch.rand(x.shape).argsort(dim), m.tensor(x.shape)]


def scatter_reduce(m: Maker) -> Arguments:
    reduce = m.pick("sum", "prod", "mean", "amax", "amin")
    # PyTorch's gradient counts a tie with an element that is not included.
    return [*scatter_add(m), reduce, reduce.startswith("a") or m.flag()]


def einsum(m: Maker) -> Arguments:
    equation = m.pick("bij,bjk->bik", "ij,jk,kl", "...ij,kj->k...i", "ii->i", "iij,k->j", "i,j")
    sizes = {letter: m.size(0.25) for letter in "bijkl."}
    terms = equation.partition("->")[0].replace("...", "..").split(",")
    # Whether PyTorch widens narrow integers depends on the equation.
    dtype = m.dtype if m.dtype.is_floating_point else torch.int64
    return [equation, [m.tensor([sizes[letter] for letter in term], dtype) for term in terms]]


def group_norm(m: Maker) -> Arguments:
    return [images(m, m.pick(1, 2), 6), m.pick(1, 2, 6), m.tensor([6]), m.maybe([6])]


def instance_norm(m: Maker) -> Arguments:
    return [images(m, 2), m.tensor([2]), m.maybe([2]), None, None, True, 0.1, 1e-5, False]


FAMILIES: dict[str, Callable[[Maker], Arguments]] = {
    "acos asin atan tan acosh asinh atanh sinh cosh expm1 log1p log2 log10 trunc square": unary,
    "hardtanh relu6 hardswish softplus mish log_sigmoid": unary,
    # PyTorch's gradient has only the precision of float32.
    "hardsigmoid": lambda m: [m.wild(dtype=torch.float32 if m.dtype == torch.float64 else None)],
    "isinf isfinite bitwise_not nonzero": unary,
    "fmod.Tensor floor_divide logical_xor": binary,
    "atan2 bitwise_and.Tensor bitwise_or.Tensor bitwise_xor.Tensor": same_dtype,
    "fmod.Scalar clamp_min clamp_max": with_scalar,
    "glu unbind.int": along,
    "prod.dim_int": lambda m: [x := m.tensor([m.size(0.7), 5]).t(), m.pick(0, -x.dim()), m.flag()],
    "std": lambda m: [m.tensor(), m.flag()],
    "std.dim": lambda m: [x := m.tensor(), m.dims(x) or None, m.flag(), m.flag()],
    "prelu": lambda m: [images(m, 1), m.tensor([m.pick(1, 2)])],
    "flip": lambda m: [x := m.tensor(), m.dims(x)],
    "roll": lambda m: [x := m.tensor(), [m.pick(-9, 0, 1, 2)], m.pick([], [m.dim(x)])],
    "repeat tile": lambda m: [x := m.tensor(), each(m, x.dim() + m.pick(0, 1), 1, 1, 2)],
    "repeat_interleave.self_int": lambda m: [x := m.tensor(), 2, m.pick(None, m.dim(x))],
    "diagonal": lambda m: [x := m.tensor(m.shape(2)), m.pick(0, 1, -2), m.dim(x), m.dim(x)],
    "unfold": lambda m: [x := m.tensor(), m.dim(x), m.pick(1, 2), m.pick(1, 3)],
    "movedim.int": lambda m: [x := m.tensor(), m.dim(x), m.dim(x)],
    "pixel_shuffle": lambda m: [images(m, 2, 8), 2],
    "pixel_unshuffle": lambda m: [m.tensor([2, 4, 2 * m.size(0.7) + 2]), 2],
    "diff": lambda m: [x := m.tensor(m.shape(1)), m.pick(1, 2), m.dim(x)],
    "pad": pad,
    "index.Tensor": subscripts,
    "index_put": index_put,
    "index_copy index_add": distinct,
    "scatter.src": scatter,
    "scatter_reduce.two": scatter_reduce,
    "masked_scatter": lambda m: [x := m.tensor(), m.partner(x, torch.bool), m.tensor(x.shape)],
    "linalg_vector_norm": lambda m: [x := m.tensor(), m.pick(0, 1, 2, 3), m.dims(x) or None],
    "cdist": lambda m: [(pair := matrices(m))[0], pair[1].t(), m.pick(1.0, 2.0, 3.0), 2],
    "baddbmm": lambda m: [m.tensor([1]), *matrices(m, [2]), m.pick(0, 1, 2), m.pick(1, 3)],
    "_weight_norm": lambda m: [
        v := images(m, 1).contiguous(),
        m.tensor([1, 1, v.size(2)]).contiguous(),
        2,
    ],
    "einsum": einsum,
    "group_norm": group_norm,
    "instance_norm": instance_norm,
    "rms_norm": lambda m: [x := m.tensor(m.shape(1)), [x.size(-1)], m.maybe([x.size(-1)])],
    "convolution": convolution,
    "grid_sampler_2d": grid_sample,
    "upsample_linear1d.vec": partial(interpolated, 1),
    "upsample_bilinear2d.vec upsample_bicubic2d.vec": partial(interpolated, 2),
    "upsample_trilinear3d.vec": partial(interpolated, 3),
    "_upsample_nearest_exact2d.vec": partial(nearest, 2),
}
for rank in (1, 2, 3):
    FAMILIES[f"avg_pool{rank}d"] = partial(avg_pool, rank)
    FAMILIES[f"adaptive_avg_pool{rank}d"] = partial(adaptive_pool, rank)
    FAMILIES[f"upsample_nearest{rank}d.vec"] = partial(nearest, rank)
FAMILIES["max_pool1d"] = partial(max_pool, 1)
FAMILIES["max_pool3d_with_indices"] = partial(max_pool, 3)
CASES = {name: make for names, make in FAMILIES.items() for name in names.split()}
