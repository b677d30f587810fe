"""`np.fft`, on the `fft` node."""

from functools import partial
from math import prod
from typing import Any

import numpy as np

from .array import TRANSLATIONS, TracedArray, static, traced_size, translates
from .shapes import along, axes_of
from .steps import node
from .values import refusal


def _resized(x: Any, axis: int, length: int) -> Any:
    """Cut short, or filled up with zeros."""
    if length <= x.shape[axis]:
        return along(x, axis, slice(length))
    return np.pad(x, [(0, length - x.shape[i] if i == axis else 0) for i in range(x.ndim)])


def _transformed(
    x: Any, axes: list[int], inverse: bool, norm: str | None, half: bool = False
) -> Any:
    if norm not in (None, "backward", "ortho", "forward"):
        raise refusal(f"norm is backward, ortho or forward, not {norm!r}.")
    spectrum = node("fft", {"x": x.value}, axes=axes, inverse=inverse or None, half=half or None)
    out: Any = TracedArray(spectrum)
    if norm in (None, "backward"):
        return out
    points = prod((traced_size(x, axis) for axis in axes), start=1.0)
    scale = np.sqrt(points) if norm == "ortho" else points
    return out * scale if inverse else out / scale


def _whole(x: Any, axis: int, length: int | None) -> Any:
    """The spectrum of a real signal, from the half that `rfft` keeps."""
    x = x if length is None else _resized(x, axis, length // 2 + 1)
    mirrored = along(x, axis, slice(-1 if length and length % 2 else -2, 0, -1))
    return np.concatenate([x, np.conj(mirrored)], axis)


def _many(name: str, a: Any, s: Any = None, axes: Any = None, norm: str | None = None) -> Any:
    sizes = static(s, "the size of a transform")
    axes = axes_of(list(range(-len(sizes), 0)) if axes is None and sizes else axes, a.ndim)
    lengths = dict(zip(axes, sizes or [None] * len(axes), strict=True))
    last = axes[-1]
    for axis, length in lengths.items():
        if length is not None and not (name == "irfft" and axis == last):
            a = _resized(a, axis, length)
    if name == "irfft":
        a = _transformed(a, axes[:-1], True, norm) if axes[:-1] else a
        return _transformed(_whole(a, last, lengths[last]), [last], True, norm).real
    return _transformed(a, axes, name == "ifft", norm, half=name == "rfft")


def _two(name: str, a: Any, s: Any = None, axes: Any = (-2, -1), norm: str | None = None) -> Any:
    return _many(name, a, s, axes, norm)


def _one(name: str, a: Any, n: Any = None, axis: int = -1, norm: str | None = None) -> Any:
    return _many(name, a, None if n is None else [n], [axis], norm)


for _name in ("fft", "ifft", "rfft", "irfft"):
    for _suffix, _translation in (("", _one), ("2", _two), ("n", _many)):
        TRANSLATIONS[getattr(np.fft, _name + _suffix)] = partial(_translation, _name)


def _halves(x: Any, axes: list[int]) -> Any:
    sizes: Any = traced_size(x)
    return (sizes if axes == list(range(x.ndim)) else sizes[axes]) // 2


@translates(np.fft.fftshift)
def fftshift(x: Any, axes: Any = None) -> Any:
    axes = axes_of(axes, x.ndim)
    return np.roll(x, _halves(x, axes), axes)


@translates(np.fft.ifftshift)
def ifftshift(x: Any, axes: Any = None) -> Any:
    axes = axes_of(axes, x.ndim)
    return np.roll(x, -_halves(x, axes), axes)
