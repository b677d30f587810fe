"""Giving each group of a long elementwise launch a long stretch of memory."""

from collections.abc import Iterator
from dataclasses import replace

from ..kernel.dispatch import covering
from ..kernel.limits import Limits
from ..kernel.ops import Launch, Op
from ..kernel.terms import Apply, Term

# Up to here a launch's buffers stay in the GPU's cache.
LEAST_SIZE = 2**24
PER_THREAD = 16
# Threads in a group, for kernels that call no function and for those that do.
THREADS = {"light": 1024, "heavy": 0}


def stream(op: Op, limits: Limits) -> None:
    """Change the engine's own geometry of a fused launch, where that pays."""
    if not isinstance(op, Launch) or not op.elementwise or op.pinned or limits.software:
        return
    geometry, terms = op.geometry, [term for _, term in op.elementwise.results]
    heavy = any("kw_" in code for code in _codes([*terms, *op.inlined.values()]))
    threads = THREADS["heavy" if heavy else "light"]
    own = geometry.local == (256, 1, 1) and geometry.per_thread == 4 and geometry.interleaved
    if threads and own and op.elementwise.size >= LEAST_SIZE and len(op.uses) <= 2:
        local = threads, 1, 1
        groups = covering(geometry.extent, local, PER_THREAD)
        op.geometry = replace(geometry, local=local, groups=groups, per_thread=PER_THREAD)


def _codes(terms: list[Term]) -> Iterator[str]:
    seen = set(terms)
    while terms:
        term = terms.pop()
        yield term.code if isinstance(term, Apply) else ""
        terms += [part for part in term.parts if part not in seen]
        seen.update(term.parts)
