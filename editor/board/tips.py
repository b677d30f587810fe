"""The words beside the pointer: what a wire carries, help, and why something is refused."""

from typing import NamedTuple

from ..colors import ColorKey
from ..engine import Wire
from ..model.formatting import sentence
from ..model.geometry import Point, plus
from ..scene.summary import describe
from .board import Board
from .connecting import WireDrag
from .mouse import Mouse
from .popups import TextEntry


class Tip(NamedTuple):
    """A tooltip. One that `waits` appears only when the pointer has rested."""

    at: Point
    title: str = ""
    text: str = ""
    bad: bool = False
    color_key: ColorKey | None = None
    waits: bool = False


def tip(board: Board, mouse: Mouse) -> Tip | None:
    ui, hover, popup = board.view.ui, mouse.hover, board.popup
    at = plus(mouse.pointer.at, (14 * ui, 20 * ui))
    if isinstance(popup, TextEntry) and popup.problem:
        return Tip((popup.box.left, popup.box.bottom + 5 * ui), text=popup.problem, bad=True)
    if isinstance(drag := mouse.gesture, WireDrag) and (drag.reason or drag.hint):
        return Tip(at, text=sentence(drag.reason or drag.hint), bad=bool(drag.reason))
    if popup or mouse.is_down or board.pointer is None:
        return None
    if board.refused:
        return Tip(at, text=board.refused, bad=True)
    if not mouse.is_pointing:
        return None
    if hover.reroute:
        source = Wire.parse(board.state.current.reroutes[hover.reroute].source)
        return _carried(board, at, source, f"{source}. Shift and drag for another wire from here.")
    link = hover.link
    if hover.node and hover.pin and hover.pin.socket:
        link = board.scene.links.get((hover.node, hover.pin.socket))
    if link and link.is_feedback:
        text = f"On the next pass, {link.node} has the value of {link.source}."
        return Tip(at, "Feedback", text, color_key="feedback")
    if link and hover.link:
        return _carried(board, at, link.source, f"{link.source} → {link.node}")
    if hover.node and (pin := hover.pin):
        if wire := Wire(hover.node, pin.port.name) if pin.port else link and link.source:
            return _carried(board, at, wire, pin.hint)
        return Tip(at, pin.name.removeprefix("in:"), pin.hint, waits=True)
    if (part := hover.part) and part.hint.strip():
        title = part.row.label if part.row else part.text if part.style == "title" else ""
        return Tip(at, title, part.hint.strip(), part.bad or part.style == "error", waits=True)
    return None


def _carried(board: Board, at: Point, source: Wire, text: str) -> Tip:
    color_key, form = board.scene.value_on(source)
    return Tip(at, describe(color_key, form), text, color_key=color_key)
