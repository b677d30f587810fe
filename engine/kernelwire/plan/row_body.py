"""The statements of a row kernel's `main`: terms at affine positions, in and around its loops."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from ..codegen.affine import Affine, Digit, Symbol, index_at, symbol
from ..codegen.terms import LANES, Body, Position, Surroundings
from ..codegen.uniforms import Arguments
from ..dtypes import FLOAT64, GLSL_QUADS, GLSL_TYPES, DType
from ..errors import NodeError
from ..ir.buffer import Storage
from ..ir.limits import Limits
from ..ir.sizes import MOST_NUMBERED
from ..ir.terms import Apply, Axis, Constant, Index, Inside, Load, Term

_WORD = re.compile(r"\w+")


class RowBody(Body):
    """Writes terms once each, and outside the open loop unless they depend on its counter.

    `inlined` holds the terms that stand in for storages, and `reduced` the names of the row's
    totals. Any other storage is read through the `load_` function that `inputs` names.
    """

    def __init__(self, inlined: Mapping[Storage, Term], limits: Limits) -> None:
        self.arguments = Arguments()
        super().__init__(Surroundings(self.arguments, lambda *_: None, inlined, True), {})
        self.inputs: dict[tuple[Storage, DType], str] = {}
        self.reduced: dict[Storage, list[str]] = {}
        # The uniforms of each count that a float64 is divided by, and of its reciprocal.
        self.counts: dict[float, str] = {}
        self._has_fma = not limits.software and not limits.emulate_64_bits
        self._forms: dict[str, Affine] = {}
        self._loop: list[str] | None = None
        self._varying: set[str] = set()

    @contextmanager
    def loop(self, turns: int) -> Iterator[Affine]:
        """Open a loop, and give its counter."""
        turn, self._loop = f"turn{len(self.lines)}", []
        self._varying = {turn}
        yield symbol(turn, turns)
        head = f"for (int {turn} = 0; {turn} < {turns}; {turn}++) {{"
        self.lines += [head, *(f"    {line}" for line in self._loop), "}"]
        self._loop, self._varying = None, set()

    def say(self, statement: str) -> None:
        (self.lines if self._loop is None else self._loop).append(statement)

    def let(self, kind: str, code: str) -> str:
        """A name for a value of a GLSL type."""
        return self._let(kind, code)

    def at(self, form: Affine) -> Position:
        parts = [self._scaled(self._name(part), factor) for part, factor in form.parts]
        base = " + ".join(parts) or "0"
        base = base if _WORD.fullmatch(base) else f"({base})"
        self._forms[base] = Affine(form.parts)
        return Position(base, form.offset, all(factor % 4 == 0 for _, factor in form.parts))

    def _scaled(self, name: str, factor: int) -> str:
        # With a literal -1 after an unsigned `min`, an H200's loads gave zeros.
        spelled = factor if factor > 0 else self.arguments.size(factor)
        return name if factor == 1 else f"{name} * {spelled}"

    def _name(self, part: Symbol | Digit) -> str:
        if isinstance(part, Symbol):
            return part.name
        _check_numbered(part.whole.most)
        return self._let("int", f"int(uint({self.at(part.whole)}) {part.sign} {part.divisor}u)")

    def _let(self, kind: str, code: str) -> str:
        written = len(self.lines)
        name = super()._let(kind, code)
        if len(self.lines) > written and not self._varying.isdisjoint(_WORD.findall(code)):
            self._varying.add(name)
            self.say(self.lines.pop())
        return name

    def _applied(self, term: Apply, code: str, operands: list[str]) -> str:
        # Totals of 32-bit values lie far above the subnormals, where `divided` could be a bit off.
        is_mean = term.op == "divide" and any(operands[0] in v for v in self.reduced.values())
        is_mean &= term.dtype == FLOAT64 and all(dtype != FLOAT64 for _, dtype in self.inputs)
        divisor = term.operands[-1] if is_mean and self._has_fma else None
        count = float(divisor.value) if isinstance(divisor, Constant) else 0.0
        if not (1 <= count <= MOST_NUMBERED and count.is_integer()):
            return super()._applied(term, code, operands)
        if count not in self.counts:
            name = f"count{len(self.counts)}"
            self.arguments.add(name, np.float64(count))
            self.arguments.add(f"{name}_reciprocal", np.float64(1 / count))
            self.counts[count] = f"{name}, {name}_reciprocal"
        return self._let("double", f"divided({operands[0]}, {self.counts[count]})")

    def _index(self, term: Index, at: Position) -> Position:
        known = self._forms.get(at.base)
        form = known and index_at(term, known + at.offset)
        return self.at(form) if form else super()._index(term, at)

    def _coordinates(self, term: Index | Inside, at: Position) -> list[tuple[Axis, int, Position]]:
        _check_numbered(term.size)
        return super()._coordinates(term, at)

    def _load(self, term: Load, at: Position) -> str:
        if term.storage in self.reduced:
            return self.reduced[term.storage][at.offset]
        name = self.inputs.setdefault((term.storage, term.dtype), f"x{len(self.inputs)}")
        if at.aligned and term.dtype in GLSL_QUADS:
            start = Position(at.base, at.offset // 4 * 4)
            quad = self._let(GLSL_QUADS[term.dtype], f"load4_{name}({start})")
            return f"{quad}.{LANES[at.offset % 4]}"
        return self._let(GLSL_TYPES[term.dtype], f"load_{name}({at})")


def _check_numbered(position: int) -> None:
    """A value that is never stored may have positions that are too large to compute with."""
    if position > MOST_NUMBERED:
        raise NodeError("its input has too many elements to number.")
