"""The combinations that mean nothing, each with its reason."""

import keyword
import re
from collections import Counter
from math import prod
from typing import TYPE_CHECKING, get_args

from ..algorithms.statistics import Statistic
from ..errors import GraphError, KernelwireError, suggest
from ..glsl.expression import Call, Name, free_names, parse, walk
from ..glsl.operations import OPERATIONS as ELEMENTWISE
from ..glsl.operations import operation_name
from ..ir.dispatch import check_local, triple
from ..ir.limits import Limits
from ..kernel.expression import KNOWN
from .binding import Binding
from .templates import COUNTS, expression_of

if TYPE_CHECKING:
    from .spec import KernelSpec

# The first is the default. The other templates take any operation of `math`, or an expression.
OPERATIONS: dict[str, tuple[str, ...]] = {
    "reduction": (*get_args(Statistic), "max_index"),
    "scan": ("sum", "prod", "min", "max"),
    "bitonic_sort": ("ascending", "descending"),
    "convolve2d": ("convolve", "correlate"),
    "geometry_emit": ("repeat",),
}
_OPTIONS = {
    "mode": ("stencil", "convolve2d"),
    "cval": ("stencil", "convolve2d"),
    "identity": ("reduction", "scan"),
    "exclusive": ("scan",),
}
# As in the `expression` node, the sizes among the known names give way to an input of that name.
_NEVER_BOUND = ("index", "pi", "nan", "inf")
# The names that each template gives to a body.
_GIVEN = {
    "geometry_emit": {"source", "copy"},
    "convolve2d": {"sum"},
    "bitonic_sort": {"key"},
    "reduction": {"a", "b"},
    "scan": {"a", "b"},
}
# Words that people would choose as names, and GLSL keeps for itself.
_RESERVED = re.compile(
    "active|bool|buffer|cast|common|const|double|filter|fixed|flat|float|half|inout|input|int|"
    "layout|long|out|output|patch|sample|shared|short|smooth|uint|uniform|union|[bdiu]?vec[234]"
)


def check(spec: "KernelSpec") -> None:
    try:
        for rule in (_options, _names, _bindings, _operation, _local):
            if reason := rule(spec):
                raise GraphError(reason)
    except KernelwireError as error:
        raise GraphError(f"{spec.template}: {error.reason}") from None


def _options(spec: "KernelSpec") -> str | None:
    for option, templates in _OPTIONS.items():
        value = getattr(spec, option)
        if value is not None and value is not False and spec.template not in templates:
            return f"`{option}` means something only to {' and '.join(templates)}."
    if spec.cval is not None and spec.mode != "constant":
        return "`cval` goes with the mode constant."
    if spec.template in _OPTIONS["identity"] and (spec.identity is None) != (spec.body is None):
        return "a body needs an `identity`, and an operation has its own."
    return None


def _names(spec: "KernelSpec") -> str | None:
    names = [*(binding.name for binding in spec.bindings), *spec.constants]
    # The body of a reduction or a scan sees the constants, and no binding.
    seen = spec.constants if spec.template in _OPTIONS["identity"] else names
    for name, count in Counter(names).items():
        plain = re.fullmatch(r"(?!gl_|kw_)[A-Za-z](_?[A-Za-z0-9])*", name)
        if not plain or keyword.iskeyword(name):
            return f"{name!r} cannot be a name in both GLSL and Python."
        if count > 1:
            return f"{name!r} names two things. To read and write a binding, make it 'both'."
        taken = name in ("index", *_GIVEN.get(spec.template, ())) or _RESERVED.fullmatch(name)
        if spec.body is not None and name in seen and taken:
            return f"{name!r} already has a meaning in the body. Choose another name."
    return None


def _bindings(spec: "KernelSpec") -> str | None:
    template, reads, writes = spec.template, len(spec.inputs), len(spec.outputs)
    if not reads or not writes:
        return "it needs a binding to read, which gives the size, and one to write."
    if template not in ("elementwise", "stencil", "convolve2d"):
        if any(binding.image for binding in spec.bindings):
            return "it takes buffers. Images are for elementwise, stencil and convolve2d."
        # The others of a sort are rows that go with the keys.
        single = {"geometry_emit": [], "bitonic_sort": [] if spec.body else spec.inputs[:1]}
        if any(binding.vector for binding in single.get(template, spec.bindings)):
            return "it works on single numbers, so a binding cannot have components."
    match template:
        case "reduction" if any(binding.direction == "both" for binding in spec.bindings):
            return "the result is one value, so no binding can be both input and output."
        case "reduction" if spec.operation in ("argmin", "argmax", "max_index"):
            if reads > 1 or writes > 2:
                return "it reads one binding, and writes the index and perhaps the value."
        case "reduction" | "scan" if (reads, writes) != (1, 1):
            return "it reads one binding and writes one."
        case "bitonic_sort" if writes > reads + 1:
            return "it writes each input in order, and then at most the indices."
        case "convolve2d" if reads != 2 or spec.inputs[1].writes or spec.inputs[1].image:
            return "it reads two bindings: the picture, and then an input buffer of weights."
        case "convolve2d" if spec.inputs[1].vector:
            return "the weights are single numbers."
        case "geometry_emit":
            counted = any(binding.name == COUNTS for binding in spec.inputs)
            if not counted and type(spec.constants.get(COUNTS)) is not int:
                return (
                    f"it needs `{COUNTS}`, an input or a whole constant: what each record yields."
                )
            if spec.body is None and writes > reads - counted:
                return "repeat writes one output for each input besides the counts."
        case "elementwise" | "stencil" | "convolve2d" if spec.body is None and writes > 1:
            return "an operation has one result. For several outputs, write a body."
    return None


def _operation(spec: "KernelSpec") -> str | None:
    known, operation = OPERATIONS.get(spec.template), spec.operation
    if spec.body is not None:
        if not spec.body.strip():
            return "the body is empty."
        # A sort's body gives the key and a convolution's uses the sum, so both keep a direction.
        if operation is not None and spec.template not in ("bitonic_sort", "convolve2d"):
            return "give an operation or a body, and not both."
    if known and operation not in (None, *known):
        return f"there is no operation {operation!r}. {suggest(operation or '', known)}"
    if spec.body is not None:
        return None
    if known:
        unused = set(spec.constants) - {COUNTS if spec.template == "geometry_emit" else ""}
        return f"nothing uses the constant {min(unused)!r}: only a body could." if unused else None
    return _expression(spec) if operation else "give an operation or a body."


def _expression(spec: "KernelSpec") -> str | None:
    tree, inputs = expression_of(spec), [binding.name for binding in spec.inputs]
    used, names = free_names(tree), [*inputs, *spec.constants]
    for name in used:
        if name not in (*names, *KNOWN):
            return f"{name!r} is no input and no constant. {suggest(name, names)}"
    for name in names:
        if name not in used:
            return f"the operation does not use {name!r}."
    for part in walk(tree):
        if isinstance(part, Call):
            operation_name(part.op, len(part.operands))
    moved = {part.name for part in walk(tree) if isinstance(part, Name) and part.offsets}
    if spec.template == "stencil" and not moved:
        return f"the operation reads no neighbour, such as {inputs[0]}[-1]. Use elementwise."
    if moved and (spec.template != "stencil" or not moved.issubset(inputs)):
        return "only the inputs of a stencil have neighbours."
    (output,) = spec.outputs
    for binding in spec.inputs:
        if binding.components not in (1, output.components):
            return (
                f"{binding.name} has {binding.components} components and {output.name} has "
                f"{output.components}. To mix them, write a body."
            )
    return None


def _local(spec: "KernelSpec") -> str | None:
    setting = spec.dispatch
    local = triple(setting.local or 256)
    check_local(local, Limits())
    if spec.template in ("reduction", "scan", "bitonic_sort") and local[1:] != (1, 1):
        return "its threads work in one row, so `local` is one number."
    tile = prod(local) * (setting.per_thread or 1)
    if spec.template == "bitonic_sort" and (tile.bit_count() != 1 or not 2 <= tile <= 4096):
        return f"local × per_thread must be a power of two from 2 to 4,096, not {tile:,}."
    return None


def plain_bindings(spec: "KernelSpec") -> list[Binding]:
    """The bindings of a spec that gives none: what its operation reads, or x; and y."""
    inputs = {"convolve2d": ["x", "weights"], "geometry_emit": ["x", COUNTS]}.get(
        spec.template, ["x"]
    )
    if spec.template in ("elementwise", "stencil") and spec.operation in ELEMENTWISE:
        inputs = [*"abc"[: max(ELEMENTWISE[spec.operation].arity - len(spec.constants), 1)]]
    elif spec.template in ("elementwise", "stencil") and spec.operation:
        inputs = [name for name in free_names(parse(spec.operation)) if name not in _NEVER_BOUND]
    outputs = ["y", "value"] if spec.operation == "max_index" else ["y"]
    read = [Binding(name) for name in inputs if name not in spec.constants]
    return [*read, *(Binding(name, "output") for name in outputs)]
