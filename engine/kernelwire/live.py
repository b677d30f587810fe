"""The live inputs of a pass: the clock, the mouse and the keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from string import ascii_lowercase, digits
from typing import Any

import numpy as np

from .arguments import as_names, wrong
from .errors import GraphError, naming, suggest

KEYS = (
    *("space", "enter", "left", "right", "up", "down", "shift", "ctrl", "alt", "tab", "backspace"),
    *ascii_lowercase,
    *digits,
)
# The outputs of each live node, which are also what `inputs` may set.
SETTABLE = {
    "clock": ("time", "dt"),
    "mouse": ("x", "y", "dx", "dy", "down"),
    "key": ("down", "pressed"),
}
_LARGEST = float(np.finfo(np.float32).max)


def key_name(name: str) -> str:
    if name.lower() not in KEYS:
        raise GraphError(f"there is no key {name!r}. {suggest(name.lower(), KEYS)}")
    return name.lower()


def _number(value: Any, name: str) -> float:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    if not is_number or not abs(value) <= _LARGEST:
        raise wrong(name, "a finite number", value)
    return float(value)


def _flag(value: Any, name: str) -> bool:
    if not isinstance(value, Real | np.bool_) or value not in (0, 1):
        raise wrong(name, "true or false", value)
    return bool(value)


@dataclass(frozen=True)
class Live:
    """The clock, the mouse and the keys during one pass. By default all are at rest.

    With no `time` or `dt`, a clock counts passes. `x` and `y` run from 0 to 1 across the picture,
    from its left and top, and `dx` and `dy` are how far they moved since the last pass. `keys` are
    the names of those that are down, and `pressed` of those that have just gone down.
    """

    time: float | None = None
    dt: float | None = None
    x: float = 0.5
    y: float = 0.5
    dx: float = 0.0
    dy: float = 0.0
    down: bool = False
    keys: Iterable[str] = frozenset()
    pressed: Iterable[str] = frozenset()

    def __post_init__(self) -> None:
        own = vars(self)
        for name in ("time", "dt", "x", "y", "dx", "dy"):
            if own[name] is not None or name not in SETTABLE["clock"]:
                own[name] = _number(own[name], name)
        own["down"] = _flag(self.down, "down")
        for name in ("keys", "pressed"):
            own[name] = frozenset(map(key_name, as_names(own[name], name)))


def _with_outputs(live: Live, kind: str, outputs: object) -> Live:
    """A copy in which a node of this type has these outputs, whichever key it names."""
    known = SETTABLE[kind]
    if not isinstance(outputs, Mapping):
        raise wrong(f"the value of a {kind}", f"a dict with any of {', '.join(known)}", outputs)
    for name in outputs:
        if name not in known:
            raise GraphError(f"a {kind} has no output {name!r}. {suggest(str(name), known)}")
    if kind != "key":
        return replace(live, **outputs)
    fields = {"down": "keys", "pressed": "pressed"}
    keys: dict[str, Any] = {fields[n]: KEYS if _flag(v, n) else () for n, v in outputs.items()}
    return replace(live, **keys)


def held(live: Live) -> Live:
    """The same a pass later, when no key has just gone down."""
    return replace(live, pressed=()) if live.pressed else live


AT_REST = Live()


@dataclass(frozen=True)
class Moment:
    """All that sets one pass of the whole graph apart from another, beside inputs and parameters.

    `own` has what the caller set for single nodes, by id, and `shared` is `live` with the clocks
    and mice among those. `click` is where the button last went down and `drag` where it last was
    down, both None before the first click; `clicked` is true in the pass in which it went down.
    """

    step: int = 0
    live: Live = AT_REST
    own: tuple[tuple[str, Live], ...] = ()
    shared: Live = AT_REST
    click: tuple[float, float] | None = None
    drag: tuple[float, float] | None = None
    clicked: bool = False

    def of(self, id: str) -> Live:
        """What the live node with this id sees."""
        return next((live for name, live in self.own if name == id), self.live)

    def then(
        self, step: int, live: Live, nodes: Mapping[str, tuple[str, Any]], is_first: bool
    ) -> "Moment":
        """The pass after this one. `nodes` has the type and the outputs of each that is set.

        What they say is pressed counts only in the pass that `is_first` to have them.
        """
        own, shared = [], live
        for id, (kind, outputs) in nodes.items():
            with naming(id):
                seen = _with_outputs(live, kind, outputs)
            own.append((id, seen if is_first else replace(seen, pressed=live.pressed)))
            shared = shared if kind == "key" else _with_outputs(shared, kind, outputs)
        clicked, place = shared.down and not self.shared.down, (shared.x, shared.y)
        click, drag = place if clicked else self.click, place if shared.down else self.drag
        return Moment(step, live, tuple(own), shared, click, drag, clicked)


FIRST = Moment()
