"""Rows for `matmul` and `fft`, whose peers on an NVIDIA card call cuBLAS and cuFFT."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from .timing import one_node
from .works import Work


def _product(left: tuple[int, ...], right: tuple[int, ...]) -> Work:
    generator = np.random.default_rng(0)
    a, b = generator.random(left, np.float32), generator.random(right, np.float32)
    return Work(
        "Matrix product",
        " @ ".join("×".join(map(str, shape)) for shape in (left, right)),
        one_node("matmul", {"a": None, "b": None}),
        {"a": a, "b": b},
        lambda xp, ndimage, a, b: a @ b,
        lambda a, b: a @ b,
        a.nbytes + b.nbytes + a.nbytes // left[-1] * (b.size // right[0]),
        tolerance=1e-4,
    )


def _in_torch(axes: tuple[int, ...], x: Any) -> Any:
    import torch

    return torch.fft.fftn(x, dim=axes)


def _transform(shape: tuple[int, ...], axes: tuple[int, ...]) -> Work:
    parts = np.random.default_rng(0).standard_normal((*shape, 2), np.float32)
    # Scaled so that the results are near 1, which the tolerance assumes.
    x = parts.view(np.complex64)[..., 0] / float(np.prod(np.take(shape, axes))) ** 0.5
    return Work(
        "Fourier transform",
        f"{'×'.join(map(str, shape))}, {len(axes)}-D",
        one_node("fft", {"x": None}, {"axes": axes}),
        {"x": x},
        lambda xp, ndimage, x: xp.fft.fft(x) if len(axes) == 1 else xp.fft.fft2(x),
        partial(_in_torch, axes),
        2 * x.nbytes,
        tolerance=1e-4,
    )


def signal_works(small: bool) -> Iterator[Work]:
    """`small` sizes suit a CPU."""
    side, odd, prime = (512, 501, 65_537) if small else (4096, 4001, 1_000_003)
    yield _product((side, side), (side, side))
    yield _product((odd, odd), (odd, odd))
    yield _product((2 * side, 2 * side), (2 * side,))
    yield _transform((4 * side, side // 4), (1,))
    yield _transform((side, side), (0, 1))
    yield _transform((side * side,), (0,))
    yield _transform((prime,), (0,))
