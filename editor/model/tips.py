"""The words beside the pointer: what a wire carries, help, and why something is refused."""

from typing import NamedTuple

from ..engine import Wire
from .board import Board
from .formatting import sentence
from .geometry import Point, plus
from .gestures import Connect
from .mouse import Mouse
from .popups import TextEntry
from .summary import ColorKey, describe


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
    if isinstance(mouse.gesture, Connect) and mouse.gesture.reason:
        return Tip(at, text=sentence(mouse.gesture.reason), bad=True)
    if popup or mouse.is_down or board.pointer is None:
        return None
    if board.refused:
        return Tip(at, text=board.refused, bad=True)
    if not mouse.is_pointing:
        return None
    if link := hover.link:
        return _carried(board, at, link.source, f"{link.source} → {link.node}")
    if hover.node and (pin := hover.pin):
        link = board.scene.links.get((hover.node, pin.socket)) if pin.socket else None
        if source := Wire(hover.node, pin.port.name) if pin.port else link and link.source:
            return _carried(board, at, source, pin.hint)
        return Tip(at, pin.name.removeprefix("in:"), pin.hint, waits=True)
    if (part := hover.part) and part.hint.strip():
        title = part.row.label if part.row else part.text if part.style == "title" else ""
        return Tip(at, title, part.hint.strip(), part.bad or part.style == "error", waits=True)
    return None


def _carried(board: Board, at: Point, source: Wire, text: str) -> Tip:
    color_key, form = board.scene.value_on(source)
    return Tip(at, describe(color_key, form), text, color_key=color_key)
