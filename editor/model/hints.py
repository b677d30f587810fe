"""What a parameter, or an `input` node, says about the control that edits its value."""

from dataclasses import dataclass
from typing import Any, get_args

from ..engine import REQUIRED, LruCache, Node, Param, Range, to_json, wired_from
from .values import format_value, is_number, is_vector, shortest

MOST_KNOTS = 256


@dataclass(frozen=True)
class Hints:
    """`control` is a mark such as "color". Each of the `options` is a label and its value."""

    default: Any = None
    ends: Range | None = None
    control: str | None = None
    options: tuple[tuple[str, Any], ...] = ()
    # Whether a drag keeps to whole numbers. With None, the value's own type decides.
    whole: bool | None = None


# By identity, since a default may be a list. Keeping the parameter keeps its id its own.
_known: LruCache[int, tuple[Param, Hints]] = LruCache(1024)


def param_hints(param: Param) -> Hints:
    return (_known.get(id(param)) or _known.put(id(param), (param, _read(param))))[1]


def _read(param: Param) -> Hints:
    default = None if param.default is REQUIRED else shortest(to_json(param.default))
    choices = [None, *param.choices] if param.nullable and param.choices else param.choices
    options = _by_index(param.labels) or tuple((format_value(c) or "auto", c) for c in choices)
    kinds = _number_types(param.annotation) or {type(number) for number in _numbers(default)}
    whole = int in kinds if len(kinds) == 1 else None
    return Hints(default, param.range, param.control, options, whole)


def input_hints(node: Node) -> Hints:
    """Those of an `input`, for its own default and for its port on a group."""
    if node.type != "input":
        return Hints()
    default, ends = node.inputs.get("default", node.params.get("default")), slider_of(node)
    if isinstance(default, str) or wired_from(default) or node.params.get("path"):
        default = None
    names, control = node.params.get("choices"), node.params.get("control")
    options = _by_index(tuple(map(str, names))) if isinstance(names, list) else ()
    whole = "int" in str(node.params.get("dtype")) if ends else None
    return Hints(default, ends, control if isinstance(control, str) else None, options, whole)


def slider_of(node: Node) -> Range | None:
    """The ends of the slider of an `input`."""
    ends = node.params.get("range") if node.type == "input" else None
    if isinstance(ends, list | tuple) and len(ends) == 2 and all(map(is_number, ends)):
        return Range(*ends) if abs(ends[1] - ends[0]) < float("inf") else None
    return None


def interpolation_of(node: Node) -> str:
    """How to draw a node's gradient."""
    own = node.params.get("interpolation")
    return str(own) if own in ("smooth", "constant") else "linear"


def suits(control: str | None, value: Any) -> bool:
    """Whether the control can show this value. If not, it is edited as text."""
    if control == "color":
        return is_vector(value, (3, 4))
    if control not in ("curve", "gradient") or not isinstance(value, list | tuple):
        return False
    widths = (2,) if control == "curve" else (4, 5)
    return 0 < len(value) <= MOST_KNOTS and all(is_vector(row, widths) for row in value)


def _by_index(names: tuple[str, ...]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, index) for index, name in enumerate(names))


def _number_types(annotation: Any) -> set[type]:
    """Which of int and float occur anywhere in a type."""
    if annotation is int or annotation is float:
        return {annotation}
    return {kind for part in get_args(annotation) for kind in _number_types(part)}


def _numbers(value: Any) -> list[Any]:
    return [number for number in value if is_number(number)] if isinstance(value, list) else []
