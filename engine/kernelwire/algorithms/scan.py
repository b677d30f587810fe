"""Scan: one launch for rows, with subgroups; else the tiles' totals, their scan, and the tiles."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arguments import checked_axis
from ..dtypes import BOOL, COMPLEX64, FLOAT64, GLSL_QUADS, GLSL_TYPES, INT32, Array
from ..ir.buffer import Buffer, Form
from ..ir.dispatch import Geometry, ceil_div
from ..ir.reduction import Combiner
from ..ir.terms import Operand, Term, apply, formula, term
from ..kernel.coverage import cover, govern, has_setting
from ..kernel.evaluate import evaluate
from ..kernel.kernel import Fused, Kernel, New
from ..kernel.trace import limits
from .chain import can_chain, chained, links
from .lines import Lines, governed, lanes, power_of_two, subgroup, tile_of
from .teams import runs

SCAN = Kernel("primitive/scan.comp")
STAGED = Kernel("primitive/scan_staged.comp")
CHAINED = Kernel("primitive/scan_chained.comp")

# On an H100 at 2^26 int32, 0.224 ms. With 16 or 64 items 0.28 and 0.26; with 256 or 1024 threads
# 0.39 and 0.30. float32, which is carried in float64, takes 0.29.
THREADS, ITEMS = 512, 32
# A shorter line is not worth a workgroup.
SHORTEST_TOGETHER = 64
# Loads that a thread has under way at once, and the threads that then keep a large card busy.
BATCH, BUSY = 8, 2**15
# The longest line that one of so many threads takes whole.
LONGEST_ALONE = 2**12
# Runs go through shared memory if fewer lines than this are neighbours, in an array of this size.
# On an H200 that takes the columns of 5,000,011×3 from 0.18 ms to 0.13, and those of 2^21×8 from
# 0.10 to 0.13. With 16 items they take 0.15.
STAGED_INNER, STAGED_SIZE = 8, 2**14
STAGED_THREADS, STAGED_ITEMS, STAGED_RUN = 256, 8, 32


def scan(
    x: Operand,
    operation: Combiner,
    axis: int | None = None,
    exclusive: bool = False,
    *,
    main: bool = False,
) -> Buffer:
    """Each value combined with all before it along an axis, or in the flattened array.

    An `exclusive` scan leaves the value itself out. With `main`, the node's dispatch setting
    governs the launch that gives the result.
    """
    source = term(x)
    source = term(source, INT32) if source.dtype == BOOL else source
    if source.dtype == COMPLEX64 and operation.name == "sum":
        # Each part is carried in float64.
        real = scan(apply("real", source), operation, axis, exclusive, main=main)
        imaginary = scan(apply("imag", source), operation, axis, exclusive)
        return evaluate(formula("vec2({0}, {1})", COMPLEX64, real, imaginary))
    form = source.form if axis is not None and source.shape else Form((source.size,), source.dtype)
    lines = Lines.along(form.shape, checked_axis(axis or 0, form.ndim))
    operation = operation.giving(form.dtype)
    identity = operation.identity(operation.state(form.dtype))
    if operation.name == "sum" and form.dtype.kind == "f" and not exclusive:
        # Adding +0 would turn -0 into +0.
        identity = np.array(-identity)
    return _Scan(source, lines, operation, identity, form, exclusive).launched(main)


@dataclass(frozen=True)
class _Scan:
    """What is to be scanned, and into what form. The type of `identity` carries the totals."""

    x: Term
    lines: Lines
    operation: Combiner
    identity: Array
    form: Form
    exclusive: bool

    def launched(self, main: bool = False) -> Buffer:
        lines, device = self.lines, limits()
        one_launch = subgroup() and lines.inner == 1 and lines.length >= SHORTEST_TOGETHER
        if device.emulate_64_bits and self.identity.dtype == FLOAT64:
            # The chained kernel writes out some 200 additions, too many to compile in software.
            one_launch = False
        is_thin = lines.inner < STAGED_INNER and self.x.size >= STAGED_SIZE
        can_stage = self.x.dtype.itemsize == 4 and not (device.software or has_setting())
        if is_thin and can_stage and not one_launch:
            return self._staged(main)
        items = ITEMS * 4 // self.form.dtype.itemsize
        auto = chained(lines, THREADS, items) if one_launch else _runs(lines)
        x, geometry = governed(self.x, auto, main, lines.count == 1, work=2)
        if one_launch and can_chain(geometry):
            return replace(self, x=x)._chained(geometry)
        together = geometry != replace(auto, main=geometry.main)
        in_turn = device.software or device.emulate_64_bits
        kernel = SCAN.using(
            together=together,
            batch=1 if in_turn else min(BATCH, geometry.items, lines.length),
            wide=lines.quad(x.dtype, geometry.items) if geometry.items >= 4 else "",
            wide_result=GLSL_QUADS.get(self.form.dtype),
        )
        tile = tile_of(geometry) if together else geometry.items
        return replace(self, x=x)._in_rounds(kernel, geometry, tile)

    def _chained(self, geometry: Geometry) -> Buffer:
        levels, chain = links(self.lines, geometry)
        kernel = self.operation.given_to(CHAINED, self.identity.dtype, lanes(geometry)).using(
            levels=levels,
            one_line=self.lines.count == 1,
            exclusive=self.exclusive,
            wide=self.lines.quad(self.x.dtype, 4),
            result=GLSL_TYPES[self.form.dtype],
        )
        return kernel(geometry, result=New(self.form, fused=True), **self._arguments, **chain)[0]

    def _staged(self, main: bool) -> Buffer:
        lines = self.lines
        run = lines.length if lines.length < SHORTEST_TOGETHER else STAGED_RUN
        walkers = STAGED_THREADS * STAGED_ITEMS // (run * lines.inner) * lines.inner
        groups = ceil_div(lines.count * lines.tiles(run), walkers)
        geometry = cover(groups * STAGED_THREADS, STAGED_THREADS)
        geometry = replace(geometry, per_thread=STAGED_ITEMS, extent=(self.x.size, 1, 1))
        geometry = govern(self.x, geometry) if main else geometry
        kernel = STAGED.using(element=GLSL_TYPES[self.x.dtype])
        return self._in_rounds(kernel, geometry, run, walkers=walkers)

    def _in_rounds(self, kernel: Kernel, geometry: Geometry, tile: int, **more: int) -> Buffer:
        """The tiles' totals, their scan, and then the tiles."""
        state, upper = self.identity.dtype, replace(self.lines, length=self.lines.tiles(tile))
        kernel = self.operation.given_to(kernel, state, 1).using(exclusive=self.exclusive)
        arguments = {**self._arguments, **self.lines.uniforms(tile), **more}
        if upper.length > 1:
            form = Form((upper.count * upper.length,), state)
            (totals,) = kernel.using(totals=True, carried=False, result=GLSL_TYPES[state])(
                replace(geometry, main=False), result=New(form, fused=True), **arguments
            )
            above = replace(self, x=term(totals), lines=upper, form=form, exclusive=True)
            arguments["carry"] = above.launched()
        result = GLSL_TYPES[self.form.dtype]
        (out,) = kernel.using(totals=False, carried=upper.length > 1, result=result)(
            geometry, result=New(self.form, fused=True), **arguments
        )
        return out

    @property
    def _arguments(self) -> dict[str, Any]:
        return {"x": Fused(self.x), "identity": self.identity, **self.operation.uniforms}


def _runs(lines: Lines) -> Geometry:
    """Whole lines for each thread where they are short or many, which saves a read."""
    many = lines.count >= BUSY and lines.inner > 1 and lines.length <= LONGEST_ALONE
    if limits().software or not (many or lines.length < SHORTEST_TOGETHER):
        return runs(lines)
    run = power_of_two(lines.length, 16, LONGEST_ALONE)
    extent = (lines.count * lines.length, 1, 1)
    return replace(cover(lines.count, 128), per_thread=run, extent=extent)
