"""What the algorithms that work along lines share: subgroups, tiles and dispatch settings."""

from collections.abc import Callable
from dataclasses import replace

from ..ir.dispatch import Geometry
from ..ir.limits import usable_subgroup
from ..ir.reduction import Lines as Lines
from ..ir.terms import Term, term
from ..kernel.coverage import govern
from ..kernel.evaluate import evaluate
from ..kernel.trace import limits


def power_of_two(value: int, low: int, high: int) -> int:
    """The least power of two that reaches `value`, kept between two others."""
    return min(max(1 << max(value - 1, 0).bit_length(), low), high)


def subgroup() -> int:
    """The lanes that the subgroup paths may count on, or 0."""
    return usable_subgroup(limits())


def lanes(geometry: Geometry) -> int:
    """Threads in each team of these workgroups: a subgroup if they divide into such, else 1."""
    size, threads = subgroup(), geometry.group_threads
    fits = size and threads == geometry.local[0] and threads % size == 0 and threads <= size**2
    return size if fits else 1


def tile_of(geometry: Geometry) -> int:
    """Elements that one workgroup takes."""
    return geometry.group_threads * geometry.items


def governed(
    x: Term, auto: Geometry, main: bool, suits: bool | Callable[[Geometry], bool], work: int = 1
) -> tuple[Term, Geometry]:
    """The operand and the geometry for a launch over x, under the node's setting if it is `main`.

    A setting that the kernel cannot follow governs a launch of its own, which reads x for it.
    """
    if not main:
        return x, auto
    geometry = govern(x, auto, flat=True, work=work)
    if geometry == replace(auto, main=True) or (suits(geometry) if callable(suits) else suits):
        return x, geometry
    return term(evaluate(x, main=True)), auto
