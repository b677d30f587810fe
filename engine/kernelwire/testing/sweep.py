"""`check_node`: a node or a kernel against its NumPy twin, at awkward sizes and local sizes.

Each case has random inputs of its own, and runs in checked mode. Sizes go upwards, and between the
last that passed and the first that failed, bisection finds the smallest case to report.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from ..api.direct import run_node
from ..arguments import as_count, by_name, wrong
from ..dtypes import Array, describe
from ..errors import DeviceError, DispatchError, GraphError, KernelwireError
from ..ir.dispatch import as_written, spell, triple
from ..ir.findings import HAZARDS
from ..kernel.node import node_type
from ..result import Result
from ..trace.control.expect import differences
from .subject import Checkable, Feed, Subject, binder, follows, is_shader, random, subject_of

# On and around the sizes of SIMD lanes, subgroups and workgroups, and then several groups.
SIZES = (0, 1, 2, 3, 7, 8, 9, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1000, 4099)
# By the axes of the data. They are powers of two, which many correct kernels need. llvmpipe runs
# 8 threads in step, so only with the larger ones can a missing barrier change a result.
LOCALS: dict[int, list[tuple[int, ...]]] = {
    1: [(4,), (64,), (256,)],
    2: [(2, 2), (16, 4), (16, 16)],
    3: [(2, 2, 1), (4, 4, 4), (8, 8, 4)],
}

Local = int | Sequence[int] | None


class CheckFailure(KernelwireError, AssertionError):
    """The smallest case that failed: its `size`, `local` size, `params` and `inputs`."""

    size: int
    local: tuple[int, ...] | None
    params: dict[str, Any]
    inputs: dict[str, Any]


def check_node(
    node: Checkable,
    reference: Callable[..., Any] | None = None,
    *,
    params: Mapping[str, Any] | Callable[[int], Mapping[str, Any]] | None = None,
    inputs: Mapping[str, Any]
    | Callable[[int, np.random.Generator], Mapping[str, Any]]
    | None = None,
    dispatch: Mapping[str, Any] | None = None,
    sizes: Sequence[int] | None = None,
    locals: Sequence[Local] | None = None,
    ndim: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    seed: int = 0,
) -> int:
    """Run `node` in checked mode over sizes and local sizes, and give the number of cases.

    `node` is a node type or function, a shader's file, or GLSL. `reference` takes inputs,
    parameters, uniforms and `local` by name, and gives an array, a tuple or a dict by port. It
    and `params` default to the node's own twin and examples. Inputs are random, with `ndim` axes,
    unless `inputs` has a dtype, a value or a function of (shape, rng) for a port; it may also be
    one function of (size, rng). `params` may be a function of the size. None among `locals` is the
    node's own. The smallest case that differs from the reference raises CheckFailure, as does one
    in which a shader has a race, reads unwritten shared memory or misses a barrier.
    """
    if reference is not None and not callable(reference):
        raise wrong("reference", "a NumPy function", reference)
    given = inputs if callable(inputs) else by_name(inputs, "inputs")
    setting = by_name(as_written(dispatch), "dispatch")
    for name, listed in (("sizes", sizes), ("locals", locals)):
        if isinstance(listed, str) or not isinstance(listed, Iterable | None):
            raise wrong(name, "a list", listed)
    for name, tolerance in (("rtol", rtol), ("atol", atol)):
        if not isinstance(tolerance, Real | None):
            raise wrong(name, "a number", tolerance)
    ndim, seed = None if ndim is None else as_count(ndim, "ndim"), as_count(seed, "seed")
    examples: Sequence[Any] = [params if callable(params) else by_name(params, "params")]
    if not is_shader(node) and not isinstance(node, PathLike):
        kind = node_type(node)
        if params is None:
            # `np.sort` is no judge of an example that sorts downwards.
            fitting = [own for own in kind.examples if not reference or follows(reference, own)]
            examples = fitting or examples
        reference = reference or kind.reference
    if reference is None:
        raise GraphError("check_node needs a reference: a NumPy function to compare with.")
    count = 0
    for example in examples:
        sweep = _Sweep(
            node,
            reference,
            params=example,
            inputs=given,
            dispatch=setting,
            ndim=ndim,
            rtol=rtol,
            atol=atol,
            seed=seed,
        )
        count += sweep.run(sizes, locals)
    if not count:
        raise GraphError("check_node had no case to run.")
    return count


@dataclass
class _Sweep:
    node: Checkable
    reference: Callable[..., Any]
    params: Any
    inputs: Any
    dispatch: Mapping[str, Any]
    ndim: int | None
    rtol: float | None
    atol: float | None
    seed: int

    def _subject(self, size: int) -> Subject:
        return subject_of(self.node, self.params(size) if callable(self.params) else self.params)

    def run(self, sizes: Sequence[int] | None, locals: Sequence[Local] | None) -> int:
        subject = self._subject(1)
        axes = self.ndim or max([1, *(feed.axes for feed in subject.feeds.values())])
        if sizes is None:
            # With no elements a kernel has no threads, so there is nothing of it to test.
            sizes = SIZES[1:] if subject.type == "kernel" else SIZES
            sizes = [size for size in sizes if axes == 1 or size < 1000]
        if locals is None:
            locals = [None] if "local" in self.dispatch else [None, *LOCALS[min(axes, 3)]]
        count, passed = 0, None
        for size in sorted(map(int, sizes)):
            for local in [np.asarray(own).tolist() for own in locals]:
                try:
                    count += self._case(size, local)
                except CheckFailure as failure:
                    raise self._smallest(failure, passed, local) from None
            passed = size
        return count

    def _smallest(self, failure: CheckFailure, passed: int | None, local: Local) -> CheckFailure:
        """Close in on the size, between one that passed and one that failed."""
        while passed is not None and failure.size - passed > 1:
            middle = (passed + failure.size) // 2
            try:
                self._case(middle, local)
                passed = middle
            except CheckFailure as smaller:
                failure = smaller
        return failure

    def _case(self, size: int, local: Local) -> bool:
        """Whether the case could be run."""
        subject, shape = self._subject(size), None if local is None else triple(local)
        # Each case has its own values, so that what an earlier one left in memory cannot be right.
        rng = np.random.default_rng([self.seed, size, *(shape or ())])
        given = self.inputs(size, rng) if callable(self.inputs) else self.inputs
        ports, call = binder(self.reference, subject, given)
        inputs = {port: self._input(subject, port, given.get(port), size, rng) for port in ports}
        dispatch = {**self.dispatch, **({"local": shape} if shape else {})}
        result, problem = None, None
        try:
            result = run_node(subject.type, inputs, subject.params, dispatch=dispatch, check=True)
        except DeviceError:
            raise
        except KernelwireError as error:
            # A node may refuse a local size, but not its own.
            if shape and isinstance(error, DispatchError):
                return False
            problem = error.reason
        used = _local_of(result) or shape
        try:
            with np.errstate(all="ignore"):
                expected = call(deepcopy(inputs), {"local": used or (1, 1, 1)})
        except (ValueError, IndexError):
            # Such as the maximum of nothing.
            if size:
                raise
            return False
        if result is not None:
            problem = self._compare(result, expected) or _hazard(result)
        if problem is None:
            return True
        raise _failure(problem, size, used, subject, inputs, result)

    def _input(self, subject: Subject, port: str, given: Any, size: int, rng: Any) -> Any:
        feed = subject.feeds.get(port, Feed())
        if isinstance(given, str | type | np.dtype):
            feed = replace(feed, dtype=np.dtype(given))
        elif given is not None and not callable(given):
            return given
        shape = feed.shape(size, self.ndim)
        is_maker = callable(given) and not isinstance(given, type)
        return given(shape, rng) if is_maker else random(feed, shape, rng)

    def _compare(self, result: Result, expected: Any) -> str | None:
        if not isinstance(expected, Mapping):
            values = expected if isinstance(expected, tuple) else (expected,)
            if len(values) > len(result):
                return f"the reference gives {len(values)} outputs, and the node {len(result)}."
            expected = dict(zip(result, values, strict=False))
        for port, values in expected.items():
            wanted: Array = np.asarray(values)
            if difference := differences(result[port], wanted, self.rtol, self.atol):
                return f"in {port}, {difference}"
        return None


def _hazard(result: Result) -> str | None:
    """A race or the like, which another GPU would show even if this one's result is right."""
    findings = (finding for report in result.nodes.values() for finding in report.findings)
    return next((str(finding) for finding in findings if finding.kind in HAZARDS), None)


def _local_of(result: Result | None) -> tuple[int, ...] | None:
    launches = result.launches if result is not None else []
    return next((launch.local for launch in launches if launch.main), None)


def _failure(
    problem: str,
    size: int,
    local: tuple[int, ...] | None,
    subject: Subject,
    inputs: dict[str, Any],
    result: Result | None,
) -> CheckFailure:
    shown = {name: value for name, value in subject.params.items() if name != "source"}
    arrays = {port: np.asarray(value) for port, value in inputs.items()}
    lines = [
        f"the smallest failing case has size {size:,} and "
        f"{f'local size {spell(local)}' if local else 'its own local size'}: {problem}",
        *(f"input {port}: {describe(one.shape, one.dtype)}" for port, one in arrays.items()),
        *([f"params: {shown}"] if shown else []),
        *(f"warning: {text}" for text in (result.warnings if result is not None else ())),
    ]
    failure = CheckFailure("\n  ".join(lines), subject.type)
    failure.size = size
    failure.local = local
    failure.params = subject.params
    failure.inputs = inputs
    return failure
