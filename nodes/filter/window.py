"""The window of a neighbourhood filter, and the launch that suits every window.

A filter has a quick launch for the common windows (`window_tiles.py`) and falls back on `by_lines`,
in which a thread makes a run of outputs along the window's last axis so that they share their
loads.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT64,
    INT32,
    Array,
    Buffer,
    DType,
    Edge,
    Fused,
    Geometry,
    Kernel,
    Shape,
    Shaped,
    Term,
    ceil_div,
    cover,
    from_parameter,
    glsl_type,
    glsl_type4,
    govern,
    has_setting,
    is_wired,
    limits,
    single,
    strides,
)

# Below this many values a longer shader costs more to compile than it saves.
LARGE = 2**20
# Outputs that a thread makes along a line, which share their loads. On llvmpipe, runs of 8, 16 and
# 32 blur 2 million values with σ = 4 in 300, 205 and 140 ms of CPU time.
RUN, SOFTWARE_RUN = 8, 32
# Along the contiguous axis, neighbouring threads store a run apart, which costs a short window more
# than it saves in loads. On an H200 a median of 15 takes twice as long with runs of 8.
CONTIGUOUS_RUN, SHORT_WINDOW = 4, 32
# Iterations for one thread where a long dispatch resets the GPU. Splitting cannot shorten a thread.
LONGEST_LOOP = 2**15


@dataclass(frozen=True)
class Window:
    """For each axis of an array, the window's size and how many taps lie before the output.

    A `footprint` of these sizes says which taps count. Without one, all do.
    """

    sizes: Shape
    before: Shape
    mode: Edge = "reflect"
    cval: float | Buffer = 0
    footprint: Array | None = field(default=None, compare=False)

    @property
    def size(self) -> int:
        return prod(self.sizes)

    @property
    def count(self) -> int:
        """The number of taps that count."""
        return self.size if self.footprint is None else int(np.count_nonzero(self.footprint))

    @property
    def taps(self) -> Array:
        """The footprint, even of a box."""
        return np.ones(self.sizes, bool) if self.footprint is None else self.footprint

    @property
    def after(self) -> Shape:
        """How many taps lie after the output."""
        return tuple(size - 1 - taps for size, taps in zip(self.sizes, self.before, strict=True))

    def flipped(self) -> "Window":
        """The window turned round about its output."""
        footprint = None if self.footprint is None else np.flip(self.footprint)
        return replace(self, before=self.after, footprint=footprint)

    @property
    def axes(self) -> list[int]:
        """The axes along which it reaches."""
        return [axis for axis, size in enumerate(self.sizes) if size > 1]

    def only(self, *axes: int) -> "Window":
        """The window's box on these axes alone."""
        sizes = tuple(size if axis in axes else 1 for axis, size in enumerate(self.sizes))
        before = tuple(taps if axis in axes else 0 for axis, taps in enumerate(self.before))
        return replace(self, sizes=sizes, before=before, footprint=None)

    def variables(self, x: Shaped) -> dict[str, Any]:
        """What filter/edges.glsl is filled in with."""
        return {
            "type": glsl_type(x.dtype),
            "quad_type": glsl_type4(x.dtype),
            "mode": self.mode,
            "near": all(max(self.before[a], self.after[a]) < x.shape[a] for a in self.axes),
        }

    def arguments(self, x: Term, reuse: float) -> dict[str, Any]:
        """What filter/edges.glsl reads."""
        outside = {"cval": Fused(_outside(self.cval, x.dtype))} if self.mode == "constant" else {}
        return {"x": Fused(x, reuse), **outside}


def centred(sizes: Shape, mode: Edge, cval: float | Buffer, flipped: bool = False) -> Window:
    """SciPy's window: an even one has its extra tap before the output, or after it if `flipped`."""
    return Window(sizes, tuple((size - flipped) // 2 for size in sizes), mode, cval)


def _outside(cval: float | Buffer, dtype: DType) -> Term:
    return single("cval", cval if is_wired(cval) else from_parameter(_cval, cval, dtype), dtype)


def _cval(cval: float, dtype: DType) -> Array:
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= cval <= np.iinfo(dtype).max:
        raise NodeError(f"cval is {cval}, which {dtype.name} cannot hold.")
    with np.errstate(over="ignore"):
        return np.array(cval, FLOAT64).astype(dtype)


def run_length(x: Shaped, window: Window) -> int:
    """Outputs a thread for `by_lines`."""
    long = window.axes and x.shape[window.axes[-1]] >= 4 * SOFTWARE_RUN
    return SOFTWARE_RUN if limits().software and x.size >= LARGE and long else RUN


def iterations(x: Shaped) -> int:
    """Loop iterations that one output may take in one launch, where a setting may ask for many."""
    budget = limits().loop_budget
    if budget is None:
        return LONGEST_LOOP if limits().dispatch_steps else 2**30
    return max(budget // 3 // govern(x, cover(x.size)).items - 1, 8)


def governed(form: Shaped, auto: Geometry, work: int = 1) -> tuple[Geometry, bool]:
    """The launch's geometry, and whether it is a setting's, which the kernel walks with KW_EACH.

    Every round of a filter follows the setting, since none is more its main launch than another.
    """
    geometry = govern(form, auto, work=work)
    return geometry, has_setting() or replace(geometry, main=False) != auto


def by_lines(
    kernel: Kernel,
    x: Term,
    window: Window,
    run: int,
    work: int,
    order: Sequence[int] = (),
    **arguments: Any,
) -> Buffer:
    """Launch a kernel that includes filter/lines.glsl, with at most `run` outputs a thread.

    The lines lie along the last axis of `order`, which by default has the window's axes in theirs.
    """
    steps = strides(x.shape)
    axes = [(x.shape[a], steps[a], window.sizes[a], window.before[a]) for a in order or window.axes]
    axes = axes or [(x.size, 1, 1, 0)]
    length, stride = axes[-1][:2]
    if x.size >= LARGE:
        if stride == 1 and window.size <= SHORT_WINDOW and not limits().software:
            run = min(run, CONTIGUOUS_RUN)
        # A run that is longer than its line would be work for nothing.
        run = min(run, max(length, 2))
    geometry, each = governed(x, cover(x.size // length * ceil_div(length, run)), work)
    run = 1 if each else run
    (out,) = kernel.using(**window.variables(x), axis_count=len(axes), run=run)(
        geometry,
        **window.arguments(x, reuse=max(work / run, run)),
        axes=np.array(axes, INT32),
        **arguments,
    )
    return out
