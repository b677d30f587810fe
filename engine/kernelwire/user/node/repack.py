"""Launches that move numbers between a tightly packed buffer and a block's own layout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...dtypes import BOOL, GLSL_TYPES, UINT32, Array, DType, describe
from ...errors import NodeError
from ...kernel import Alarm, Buffer, Form, Kernel, New, Status, Update, constant, cover
from ..text.layout import Slot

REPACK = Kernel("user/repack.comp")
WORD = 4


@dataclass(frozen=True)
class MemberCopy:
    """The numbers of one member of an element. A `source` of 0 or 1 fills the target with that."""

    source: Slot | int
    target: Slot
    range: tuple[int, int] | None = None

    @property
    def conversion(self) -> tuple[str, str, int | None, int | None]:
        source, target = self.source, self.target.dtype
        before = _name(source.dtype) if isinstance(source, Slot) else ("zero", "one")[source]
        low, high = self.range or ((0, 1) if target == BOOL and before != "bool" else (None, None))
        return before, "half" if self.target.narrow == np.float16 else _name(target), low, high

    @property
    def can_fail(self) -> bool:
        before, after, low, _ = self.conversion
        to_float = after == "double" or (after == "float" and before != "double")
        return low is not None or not (before in (after, "zero", "one") or to_float)

    @property
    def is_idle(self) -> bool:
        """Whether the numbers lie and are written alike on both sides."""
        source, target = self.source, self.target
        if not isinstance(source, Slot) or self.can_fail or source.dtype != target.dtype:
            return False
        return np.array_equal(source.offsets(), target.offsets())


def _name(dtype: DType) -> str:
    return "bool" if dtype == BOOL else GLSL_TYPES[dtype]


def matched(name: str, given: Sequence[Slot], wanted: Sequence[Slot]) -> list[MemberCopy]:
    """A move for each wanted slot, from the given one with the same field names."""
    sources, moves = {slot.path: slot for slot in given}, []
    for target in wanted:
        source, label = sources.get(target.path), ".".join((name, *target.path))
        if source is None and not target.path:
            raise NodeError(f"{name} holds numbers, and is wired to a table. Take one `field`.")
        if source is None:
            have = ", ".join(".".join(path) for path in sources)
            advice = f"It has {have}." if have else "Make one with `record`."
            raise NodeError(
                f"{name} needs a table with the field {'.'.join(target.path)!r}. {advice}"
            )
        if source.dtype.kind == "c":
            raise NodeError(f"{label} holds real numbers, and is wired to complex ones.")
        if source.shape != target.shape:
            raise NodeError(f"{label} is {describe(target.shape)}, not {describe(source.shape)}.")
        moves.append(MemberCopy(source, target, _range(target.narrow)))
    return moves


def _range(narrow: DType | None) -> tuple[int, int] | None:
    if narrow is None or narrow.kind == "f":
        return None
    return np.iinfo(narrow).min, np.iinfo(narrow).max


def repack(
    label: str,
    source: Buffer,
    target: Form | Buffer,
    moves: Sequence[MemberCopy],
    count: int,
    strides: tuple[int, int],
) -> Buffer:
    """Make the `moves` for `count` elements, which lie `strides` bytes apart on the two sides.

    The result is the words of a new buffer of the form `target`, or of a changed copy of it.
    """
    conversions = tuple(dict.fromkeys(move.conversion for move in moves))
    rows = [_rows(move, conversions.index(move.conversion)) for move in moves]
    table = np.concatenate(rows).astype(UINT32)
    ranges = "".join({" from {} to {}".format(*move.range) for move in moves if move.range})

    def unfit(count: str) -> str:
        return (
            f"{label} cannot hold {count} of the numbers that it is given. "
            f"{ranges and f'It takes those{ranges}. '}Use `cast` or `clip` if they may change."
        )

    def clamped(count: str) -> str:
        return f"{label} takes values{ranges}, so {count} were clamped."

    alarms = [
        Alarm(unfit("some"), stop=1, explain=lambda faults: unfit(f"{faults[0]:,}")),
        Alarm(clamped("some"), start=1, error=None, explain=lambda f: clamped(f"{f[1]:,}")),
    ]
    words = Form((target.nbytes // WORD,), UINT32)
    (result,) = REPACK.using(conversions=conversions)(
        cover(count * len(table)),
        source=source.view((source.nbytes // WORD,), UINT32),
        table=constant(table),
        target=Update(target) if isinstance(target, Buffer) else New(words),
        numbers=len(table),
        source_stride=strides[0] // WORD,
        target_stride=strides[1] // WORD,
        **({"faults": Status(2, alarms)} if any(move.can_fail for move in moves) else {}),
    )
    return result


def _rows(move: MemberCopy, conversion: int) -> Array:
    target = move.target.offsets().ravel() // WORD
    source = move.source.offsets().ravel() // WORD if isinstance(move.source, Slot) else 0
    return np.stack(np.broadcast_arrays(source, target, conversion), axis=1)
