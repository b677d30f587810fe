"""Terms to lines of GLSL.

Every value gets a `precise` temporary, and equal lines are written once. Four neighbouring
elements are lowered one after another, so nothing here knows about vectors but the loads: a
position remembers that it is "a multiple of 4, plus k" for as long as that is true, and loads at
such positions share one vec4. That holds through broadcasts, slices and a stencil's rows.
"""

import re
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace
from math import prod

from ..dtypes import BOOL, COMPLEX64, FLOAT32, GLSL_QUADS, GLSL_TYPES, INT32, DType
from ..glsl.operations import OPERATIONS
from ..ir.buffer import Storage
from ..ir.packing import Packed
from ..ir.terms import Apply, At, Axis, Constant, Index, Inside, Load, Patched, Term
from .uniforms import Uniforms

LANES = "xyzw"
_LAST_ZERO = re.compile(r"(?<=[( ])0(\.0)?(?=\)$)")


@dataclass(frozen=True)
class Position:
    """The int `base + offset`. With `aligned`, the base is a multiple of 4."""

    base: str
    offset: int = 0
    aligned: bool = False

    def __str__(self) -> str:
        sign = "+" if self.offset > 0 else "-"
        return f"({self.base} {sign} {abs(self.offset)})" if self.offset else self.base


@dataclass(frozen=True)
class Surroundings:
    """What the functions of one kernel share.

    `array` names the GLSL array that shows a storage as a type, by ones or by fours; it gives
    None when no block is left for the fours. With `literal`, sizes are written into the text.
    """

    uniforms: Uniforms
    array: Callable[[Storage, DType, bool], str | None]
    inlined: Mapping[Storage, Term]
    literal: bool
    packed: Packed = field(default_factory=dict)


class Body:
    """The statements of one function. `given` holds values that it has as arguments, by lane."""

    def __init__(self, around: Surroundings, given: Mapping[Storage, list[str]]) -> None:
        self.lines: list[str] = []
        self._around = around
        self._given = given
        self._names: dict[tuple[str, str], str] = {}
        self._values: dict[tuple[Term, Position], str] = {}

    def value(self, term: Term, at: Position) -> str:
        """A name for the term's value at a position."""
        # Fused terms nest deeper than Python's stack, so each level is a generator on ours.
        stack = [((term, at), self._lower(term, at))]
        answer = None
        while stack:
            key, level = stack[-1]
            try:
                asked = next(level) if answer is None else level.send(answer)
            except StopIteration as finished:
                answer = self._values[key] = finished.value
                stack.pop()
                continue
            answer = self._values.get(asked)
            if answer is None:
                stack.append((asked, self._lower(*asked)))
        return self._values[term, at]

    def _lower(self, term: Term, at: Position) -> Generator[tuple[Term, Position], str, str]:
        match term:
            case Constant():
                return self._around.uniforms.constant(term.value)
            case Patched():
                return self._around.uniforms.constant(term.variable)
            case Load() if term.storage in self._given:
                return self._given[term.storage][at.offset]
            case Load() if term.storage in self._around.inlined:
                return (yield self._around.inlined[term.storage], at)
            case Load():
                return self._load(term, at)
            case Apply():
                operands = []
                for operand in term.operands:
                    operands.append((yield operand, at))
                code = _format_string(term)
                return operands[0] if code == "{0}" else self._applied(term, code, operands)
            case Index():
                return str(self._index(term, at))
            case Inside():
                return self._inside(term, at)
            case At(index=Index() as index):
                return (yield term.term, self._index(index, at))
            case At():
                return (yield term.term, Position((yield term.index, at)))
        raise TypeError(term)

    def _applied(self, term: Apply, code: str, operands: list[str]) -> str:
        uniforms = self._around.uniforms
        if term.dtype.kind == "b" and any(one.dtype.kind in "fc" for one in term.operands):
            # Compilers turn a comparison round to suit what uses it, and take `a <= a` for true
            # unless it is precise. Both are wrong for NaN.
            code = f"({code}) | uint({uniforms.size(0)})"
            return self._let("precise uint", code.format(*operands))
        if term.dtype.kind not in "fc":
            return self._let(GLSL_TYPES[term.dtype], code.format(*operands))
        # Mesa takes NaN times a zero that it can see for 0, even when precise. So a zero that the
        # operation writes, or that an integer may turn out to be, goes through a uniform.
        if len(operands) == 1 and _LAST_ZERO.search(code):
            code = _LAST_ZERO.sub(uniforms.size(0), code)
        if len(operands) == 1 and (source := term.operands[0].dtype).kind in "biu":
            operands = [f"({operands[0]} | {GLSL_TYPES[source]}({uniforms.size(0)}))"]
        return self._let(f"precise {GLSL_TYPES[term.dtype]}", code.format(*operands))

    def _let(self, kind: str, code: str) -> str:
        if (kind, code) not in self._names:
            self._names[kind, code] = f"t{len(self._names)}"
            self.lines.append(f"{kind} {self._names[kind, code]} = {code};")
        return self._names[kind, code]

    def _size(self, value: int) -> str:
        if self._around.literal:
            return str(value) if value >= 0 else f"({value})"
        return self._around.uniforms.size(value)

    def _load(self, term: Load, at: Position) -> str:
        if (packing := self._around.packed.get(term.storage)) is not None:
            convert = "uintBitsToFloat" if term.dtype == FLOAT32 else GLSL_TYPES[term.dtype]
            bits = self._unpacked(term.storage, packing, at)
            return self._let(GLSL_TYPES[term.dtype], f"{convert}({bits})")
        wide = at.aligned and term.dtype in GLSL_QUADS
        if wide and (quads := self._around.array(term.storage, term.dtype, True)):
            start = Position(at.base, at.offset // 4 * 4)
            quad = self._let(GLSL_QUADS[term.dtype], f"{quads}[{start} >> 2]")
            return f"{quad}.{LANES[at.offset % 4]}"
        array = self._around.array(term.storage, term.dtype, False)
        return self._let(GLSL_TYPES[term.dtype], f"{array}[{at}]")

    def _unpacked(self, storage: Storage, packing: DType, at: Position) -> str:
        if at.aligned and (quads := self._around.array(storage, packing, True)):
            start = Position(at.base, at.offset // 4 * 4)
            quad = self._let("uvec4", f"kw_unpack4_{packing.name}({quads}[{start} >> 2])")
            return f"{quad}.{LANES[at.offset % 4]}"
        words = self._around.array(storage, packing, False)
        word = self._let("uint", f"{words}[{at} >> {2 // packing.itemsize}]")
        return f"kw_unpack_{packing.name}({word}, {at})"

    def _coordinates(self, term: Index | Inside, at: Position) -> list[tuple[Axis, int, Position]]:
        """Each axis that matters, with its size and the position's coordinate on it."""
        axes = coalesced(term)
        if not axes:
            return []
        last, length = axes[-1]
        offset = term.offset if isinstance(term, Index) else 0
        plain = len(axes) == 1 and last.stride == 1 and not last.edge and offset % 4 == 0
        in_one_row = at.aligned and (length % 4 == 0 or plain)
        if in_one_row:
            flat = str(Position(at.base, at.offset // 4 * 4))
        elif at.aligned and term.size % 4:
            # The last four elements run into the padding, whose coordinates could lead anywhere.
            flat = self._let("int", f"min({at}, {self._size(term.size - 1)})")
        else:
            flat = str(at)
        found = []
        for number, (axis, size) in enumerate(axes):
            if not axis.stride and not axis.edge:
                continue
            code, inner = flat, prod(size for _, size in axes[number + 1 :])
            # Unsigned division is the quicker.
            if inner != 1:
                code = self._let("int", f"int(uint({code}) / uint({self._size(inner)}))")
            if number:
                code = self._let("int", f"int(uint({code}) % uint({self._size(size)}))")
            lane = in_one_row and number == len(axes) - 1
            found.append((axis, size, Position(code, at.offset % 4 * lane, lane)))
        return found

    def _moved(self, axis: Axis, size: int, coordinate: Position) -> tuple[Position, bool]:
        """The coordinate plus the axis's shift, and whether that is sure to be in range."""
        moved = replace(coordinate, offset=coordinate.offset + axis.shift)
        same_quad = moved.aligned and 0 <= moved.offset < 4 and size <= axis.length
        return moved, not axis.edge or same_quad

    def _index(self, term: Index, at: Position) -> Position:
        parts, lane, aligned = [], None, True
        for axis, size, coordinate in self._coordinates(term, at):
            moved, inside = self._moved(axis, size, coordinate)
            if not inside:
                edge = "nearest" if axis.edge == "constant" else axis.edge
                reach = max(-axis.shift, size + axis.shift - axis.length)
                near = "_near" if reach < axis.length and edge != "nearest" else ""
                moved = Position(
                    self._let("int", f"kw_{edge}{near}({moved}, {self._size(axis.length)})")
                )
            if moved.aligned and axis.stride == 1:
                parts.append(moved.base)
                lane = moved.offset
            else:
                aligned &= axis.stride % 4 == 0
                # With a literal -1 after an unsigned `min`, an H200's loads gave zeros.
                spell = self._size if axis.stride > 0 else self._around.uniforms.size
                scale = "" if axis.stride == 1 else f" * {spell(axis.stride)}"
                parts.append(f"{moved}{scale}")
        aligned &= lane is not None
        rest = term.offset % 4 if aligned else 0
        if term.offset - rest:
            parts.append(self._size(term.offset - rest))
        base = self._let("int", " + ".join(parts)) if parts else "0"
        return Position(base, (lane or 0) + rest, aligned)

    def _inside(self, term: Inside, at: Position) -> str:
        tests = []
        for axis, size, coordinate in self._coordinates(term, at):
            moved, inside = self._moved(axis, size, coordinate)
            if not inside:
                tests.append(f"uint({moved}) < uint({self._size(axis.length)})")
        return self._let("uint", f"uint({' && '.join(tests)})") if tests else "1u"


def _format_string(term: Apply) -> str:
    """The GLSL of an operation, over the names of its operands."""
    match term.op:
        case "glsl":
            return term.code
        case "reshape":
            return "{0}"
        case "cast":
            return _conversion(term.operands[0].dtype, term.dtype)
        case "whole_pow":
            return "kw_whole_pow({0}, {1})"
    # The last, since the first of a `where` is its test.
    return OPERATIONS[term.op].glsl(term.operands[-1].dtype)


def _conversion(source: DType, target: DType) -> str:
    """The format string that converts as `astype` does; floats out of range saturate."""
    name = GLSL_TYPES[target]
    if target == BOOL:
        return f"uint(!({{0}} == {GLSL_TYPES[source]}(0)))"
    value = "{0}.x" if source == COMPLEX64 else "{0}"
    if target == COMPLEX64:
        return f"vec2(float({value}), 0.0)"
    if source.kind in "fc" and target.kind in "iu":
        return f"kw_to_{target.name}({value})"
    if source == INT32 and target.kind in "iu" and target.itemsize == 8:
        return f"{name}(kw_widen({value}))"
    return f"{name}({value})"


def coalesced(term: Index | Inside) -> list[tuple[Axis, int]]:
    """The axes with their sizes, joined wherever one runs on into the next."""
    axes: list[tuple[Axis, int]] = []
    for axis, size in zip(term.axes, term.shape, strict=True):
        if size == 1 and not axis.edge:
            continue
        if axes and not axis.edge and not axes[-1][0].edge:
            outer, outer_size = axes[-1]
            if outer.stride == axis.stride * size:
                axes[-1] = axis, outer_size * size
                continue
        axes.append((axis, max(size, 1)))
    return axes
