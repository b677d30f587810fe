"""Scan: one launch with subgroups; else the tiles' totals, their scan, and then the tiles."""

from dataclasses import replace

import numpy as np

from ..arguments import checked_axis
from ..dtypes import BOOL, COMPLEX64, FLOAT64, GLSL_QUADS, GLSL_TYPES, INT32, Array, DType
from ..ir.buffer import Buffer, Form
from ..ir.dispatch import Geometry
from ..ir.terms import Operand, Term, apply, formula, term
from ..kernel.coverage import cover
from ..kernel.evaluate import evaluate
from ..kernel.kernel import Fused, Kernel, New
from ..kernel.trace import limits
from .chain import can_chain, chained, links
from .lines import Lines, governed, lanes, power_of_two, subgroup, tile_of
from .operation import Combiner
from .teams import runs

SCAN = Kernel("primitive/scan.comp")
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
    return _scanned(source, lines, operation, identity, form, exclusive=exclusive, main=main)


def _scanned(
    x: Term,
    lines: Lines,
    operation: Combiner,
    identity: Array,
    form: Form,
    exclusive: bool,
    main: bool = False,
) -> Buffer:
    state: DType = identity.dtype
    one_launch = subgroup() and lines.inner == 1 and lines.length >= SHORTEST_TOGETHER
    if limits().emulate_64_bits and state == FLOAT64:
        # The chained kernel writes out some 200 additions, too many to compile in software.
        one_launch = False
    auto = chained(lines, THREADS, ITEMS * 4 // form.dtype.itemsize) if one_launch else _runs(lines)
    x, geometry = governed(x, auto, main, lines.count == 1, work=2)
    if one_launch and can_chain(geometry):
        levels, chain = links(lines, geometry)
        return operation.given_to(CHAINED, state, lanes(geometry)).using(
            levels=levels,
            one_line=lines.count == 1,
            exclusive=exclusive,
            wide=lines.quad(x.dtype, 4),
            result=GLSL_TYPES[form.dtype],
        )(
            geometry,
            x=Fused(x),
            result=New(form, fused=True),
            identity=identity,
            **chain,
            **operation.uniforms,
        )[0]
    together = geometry != replace(auto, main=geometry.main)
    tile = tile_of(geometry) if together else geometry.items
    in_turn = limits().software or limits().emulate_64_bits
    kernel = operation.given_to(SCAN, state, 1).using(
        together=together,
        exclusive=exclusive,
        batch=1 if in_turn else min(BATCH, geometry.items, lines.length),
    )
    arguments = {"identity": identity, **lines.uniforms(tile), **operation.uniforms}
    wide = lines.quad(x.dtype, geometry.items) if geometry.items >= 4 else ""
    upper = replace(lines, length=lines.tiles(tile))
    if upper.length > 1:
        totals_form = Form((upper.count * upper.length,), state)
        (totals,) = kernel.using(totals=True, wide=wide, result=GLSL_TYPES[state])(
            replace(geometry, main=False), x=Fused(x), result=New(totals_form, True), **arguments
        )
        arguments["carry"] = _scanned(term(totals), upper, operation, identity, totals_form, True)
    (out,) = kernel.using(
        totals=False,
        carried=upper.length > 1,
        wide=wide,
        result=GLSL_TYPES[form.dtype],
        wide_result=GLSL_QUADS.get(form.dtype),
    )(geometry, x=Fused(x), result=New(form, fused=True), **arguments)
    return out


def _runs(lines: Lines) -> Geometry:
    """Whole lines for each thread where they are short or many, which saves a read."""
    many = lines.count >= BUSY and lines.inner > 1 and lines.length <= LONGEST_ALONE
    if limits().software or not (many or lines.length < SHORTEST_TOGETHER):
        return runs(lines)
    run = power_of_two(lines.length, 16, LONGEST_ALONE)
    extent = (lines.count * lines.length, 1, 1)
    return replace(cover(lines.count, 128), per_thread=run, extent=extent)
