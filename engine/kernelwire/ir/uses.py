"""What a term reads and what it costs, by which the plan decides whether to fuse it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from ..dtypes import DType
from .buffer import Storage
from .terms import Apply, At, Index, Inside, Load, Term

# The operations whose library function has a loop, each with the kinds of type for which it has.
_LOOPING = {"pow": "iuc", "whole_pow": "f", "mod": "f", "floor_divide": "f"}
_LOOPING_CALL = re.compile(r"kw_(integer_pow|whole_pow|complex_pow|mod|floor_divide)\(")


@dataclass(frozen=True)
class StorageUse:
    """How a term reads a storage: as what type, how often an element, and where.

    `direct` means only at the term's own position; `dtype` is None if it is read as several.
    """

    dtype: DType | None
    times: float = 1
    direct: bool = True

    def plus(self, other: "StorageUse") -> "StorageUse":
        same = self.dtype is not None and other.dtype is not None and self.dtype == other.dtype
        direct = self.direct and other.direct
        times = max(self.times, other.times) if direct else self.times + other.times
        return StorageUse(self.dtype if same else None, times, direct)

    def within(self, outer: "StorageUse") -> "StorageUse":
        """This use, by a term that is itself used as `outer` says."""
        return StorageUse(self.dtype, self.times * outer.times, self.direct and outer.direct)


Uses: TypeAlias = dict[Storage, StorageUse]
ONCE = StorageUse(None)


def merged(uses: Uses, more: Uses, outer: StorageUse = ONCE) -> Uses:
    """Both sets of uses, the second being those of a term that is used as `outer` says."""
    total = dict(uses)
    for storage, inner in more.items():
        use = inner.within(outer)
        total[storage] = total[storage].plus(use) if storage in total else use
    return total


def uses_and_cost(term: Term) -> tuple[Uses, int]:
    """What a term loads, and how many operations it takes."""
    uses: Uses = {}
    seen: set[tuple[Term, Term | None]] = set()
    stack: list[tuple[Term, Term | None, StorageUse]] = [(term, None, ONCE)]
    while stack:
        part, moved_by, use = stack.pop()
        if (part, moved_by) in seen:
            continue
        seen.add((part, moved_by))
        if isinstance(part, Load):
            own = StorageUse(part.dtype, use.times, use.direct)
            uses[part.storage] = uses[part.storage].plus(own) if part.storage in uses else own
        elif isinstance(part, At):
            moved = StorageUse(None, part.size / max(part.term.size, 1), False).within(use)
            stack += [(part.index, moved_by, use), (part.term, part, moved)]
        else:
            stack += [(operand, moved_by, use) for operand in part.parts]
    return uses, sum(isinstance(part, Apply | Index | Inside) for part, _ in seen)


def parts_of(terms: Iterable[Term]) -> set[Term]:
    """These terms, and all that they are made of."""
    stack = list(terms)
    seen = set(stack)
    while stack:
        parts = set(stack.pop().parts) - seen
        stack += parts
        seen |= parts
    return seen


def loop_iterations(terms: Iterable[Term]) -> int:
    """A bound on the loop iterations that an element costs in one library function."""
    loops = any(isinstance(part, Apply) and _loops(part) for part in parts_of(terms))
    return 100 if loops else 0


def _loops(term: Apply) -> bool:
    return term.dtype.kind in _LOOPING.get(term.op, "") or bool(_LOOPING_CALL.search(term.code))
