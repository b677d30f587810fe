"""`Mouse`: turns the pointer's state in each frame into clicks, drags and hovering.

A press is remembered until it is released, which is a click, or has moved far enough to start the
gesture that suits what lay under it. The gesture then gets every frame until the release.
"""

from collections.abc import Callable
from math import dist
from typing import NamedTuple

from ..engine import Wire
from ..model import edits
from ..model.bodies import has_body
from ..model.geometry import Point, minus, plus
from ..scene.cards import DISPATCH_PARTS
from ..scene.detail import Detail
from ..scene.hits import HitTarget, hit_at
from ..scene.parts import PLOTS
from ..scene.paths import title_box
from . import adding, chrome, fields
from .actions import ZOOM_STEP, Actions
from .board import Board
from .connecting import Connect, Cut, FeedbackDrag, Gather, WireDrag
from .gestures import (
    REACH,
    BoxSelect,
    Gesture,
    KnotDrag,
    MinimapDrag,
    MoveSelection,
    Pan,
    Pointer,
    Resize,
    Slide,
)
from .menus import open_menu
from .picker import ColorPicker
from .popups import Chooser, TextEntry
from .tidying import Tidying

BUTTONS = ("left", "middle", "right")
CLICKABLE = ("field", "ghost", "code", "choice", "check", "fold", "color", "component", *PLOTS)
DRAG_PIXELS, DOUBLE_SECONDS = 4, 0.4
# A refusal stays until the pointer has gone this far.
MOVED_ON = 40
# Dragging this near an edge pans, at up to so many pixels a second.
EDGE, EDGE_SPEED = 14, 700


class Press(NamedTuple):
    button: str
    pointer: Pointer
    hit: HitTarget


def _is_value(hit: HitTarget) -> bool:
    """Whether this is a value's field. Editing one keeps the selection, and so the viewer."""
    return bool(hit.part and hit.part.row and hit.part.style in CLICKABLE)


class Mouse:
    def __init__(self, board: Board, measure: Callable[[str], float]) -> None:
        self._board, self._measure, self._actions = board, measure, Actions(board)
        self.pointer = Pointer()
        self.hover = HitTarget()
        self.gesture: Gesture | None = None
        self._press: Press | None = None
        self._clicked: tuple[Pointer, int] | None = None
        self._hovered_in: object = None
        self._was_selected = False
        self._refused_at: Point = (0, 0)
        self._revision = self._frames = 0
        # Whether the pointer has moved since the user last clicked, typed or edited.
        self.is_pointing = False

    def feed(self, pointer: Pointer) -> None:
        if self._board.state.revision != self._revision:
            # A command has changed the document, and what was being dragged may be gone.
            self.gesture = self._press = None
            self.is_pointing = False
        self._frames += 1
        self.is_pointing |= pointer.at != self.pointer.at
        self.is_pointing &= not (self._press or self._board.popup)
        self._follow(pointer)
        self._revision = self._board.state.revision

    def _follow(self, pointer: Pointer) -> None:
        board, last = self._board, self.pointer
        self.pointer = pointer
        inside = not pointer.covered and board.view.screen.holds(pointer.at)
        pressed = next((b for b in BUTTONS if getattr(pointer, b) and not getattr(last, b)), None)
        if pressed or pointer.wheel:
            board.settle()
        if pressed or not board.refused or dist(pointer.at, self._refused_at) > MOVED_ON:
            board.refused, self._refused_at = "", pointer.at
        if board.popup:
            self.hover, self._hovered_in = HitTarget(), None
            self._in_popup(board.popup, pointer, last, pressed, inside)
            return
        board.pointer = pointer.at if inside or self._press else None
        if pointer.wheel and inside:
            board.view.zoom_at(pointer.at, ZOOM_STEP**pointer.wheel)
        if self._press:
            self._held(self._press, pointer, pointer.time - last.time)
        elif pressed and inside:
            self._pressed(Press(pressed, pointer, self._hit(pointer.at)))
        place = pointer.at, inside, board.view.offset, board.view.scale, board.scene.revision
        if not self._press and place != self._hovered_in:
            self.hover, self._hovered_in = self._hit(pointer.at) if inside else HitTarget(), place

    def cancel(self) -> None:
        """Give up the drag, and take back what it did."""
        if isinstance(self.gesture, MoveSelection | Slide | KnotDrag | Resize):
            self._board.state.cancel_gesture(self.gesture)
        self.gesture = self._press = None

    @property
    def is_down(self) -> bool:
        return self._press is not None

    def _hit(self, pixel: Point) -> HitTarget:
        board, view = self._board, self._board.view
        map = chrome.minimap(board)
        covers = [crumb.box for crumb in chrome.crumbs(board, self._measure)]
        if any(box.holds(pixel) for box in [*covers, *([map.box] if map else [])]):
            return HitTarget()
        hit = hit_at(board.scene, view.to_graph(pixel), REACH * view.ui / view.scale)
        if hit.node and board.detail < (Detail.TITLES if hit.pin else Detail.FIELDS):
            return HitTarget(hit.node)
        if hit.part and hit.part.name in DISPATCH_PARTS and board.detail < Detail.DISPATCH:
            return HitTarget(hit.node)
        if not (hit.node or hit.note or hit.reroute):
            for id, box in board.scene.frames.items():
                if title_box(box, view.zoom).holds(view.to_graph(pixel)):
                    return HitTarget(frame=id)
        return hit

    def _in_popup(
        self,
        popup: Chooser | TextEntry | ColorPicker,
        pointer: Pointer,
        last: Pointer,
        pressed: str | None,
        inside: bool,
    ) -> None:
        board = self._board
        if isinstance(popup, Chooser):
            popup.scroll(round(-3 * pointer.wheel))
            stirred = pressed or pointer.wheel or pointer.at != last.at
            if inside and stirred and popup.point(pointer.at) and pressed:
                board.accept()
                return
        elif isinstance(popup, ColorPicker):
            popup.point(pointer.at, pressed == "left", pointer.left)
        if pressed and not popup.box.holds(pointer.at):
            board.dismiss()

    def _pressed(self, press: Press) -> None:
        board, state, hit, at = self._board, self._board.state, press.hit, press.pointer.at
        self._press = press
        state.end_gesture()
        if press.button != "left" or press.pointer.alt:
            return
        map = chrome.minimap(board)
        for crumb in chrome.crumbs(board, self._measure):
            if crumb.box.holds(at):
                self._press = None
                self._actions.leave(crumb.depth)
                return
        if map and map.box.holds(at):
            self.gesture = MinimapDrag(board, at, map)
            self.gesture.move(press.pointer)
        elif hit.frame:
            Tidying(board).select_frame(hit.frame, press.pointer.shift or press.pointer.ctrl)
        elif not (hit.pin or _is_value(hit)):
            self._select(hit, press.pointer.shift or press.pointer.ctrl)

    def _select(self, hit: HitTarget, adds: bool) -> None:
        """A press keeps a selection that it is part of, for a drag to move it whole."""
        state = self._board.state
        self._was_selected = (
            hit.node in state.selection
            or hit.note in state.selected_notes
            or hit.reroute in state.selected_reroutes
        )
        if not (adds or self._was_selected):
            state.select()
        state.select(
            [*(id for id in state.selection if id != hit.node), *filter(None, [hit.node])],
            [*state.selected_notes, *filter(None, [hit.note])],
            [*state.selected_reroutes, *filter(None, [hit.reroute])],
        )
        self._board.scene.sync()

    def _held(self, press: Press, pointer: Pointer, seconds: float) -> None:
        board = self._board
        if not self.gesture and dist(pointer.at, press.pointer.at) > DRAG_PIXELS * board.view.ui:
            self.gesture = self._begin(press)
        if isinstance(self.gesture, MoveSelection | WireDrag | BoxSelect):
            self._pan_at_edge(pointer.at, min(seconds, 0.05))
        if self.gesture:
            self.gesture.move(pointer)
        if getattr(pointer, press.button):
            return
        gesture, self.gesture, self._press = self.gesture, None, None
        if gesture:
            gesture.finish()
            board.state.end_gesture()
        elif press.button == "right":
            open_menu(board, press.hit)
        elif press.button == "left":
            self._click(press)

    def _pan_at_edge(self, pixel: Point, seconds: float) -> None:
        view = self._board.view
        calm = view.screen.grown(-EDGE * view.ui)
        nearest = (
            min(max(pixel[0], calm.left), calm.right),
            min(max(pixel[1], calm.top), calm.bottom),
        )
        x, y = (min(max(past / 40, -1), 1) * EDGE_SPEED * seconds for past in minus(nearest, pixel))
        view.offset = plus(view.offset, (x, y))

    def _begin(self, press: Press) -> Gesture:
        board, hit, start = self._board, press.hit, press.pointer.at
        if press.button == "right" and press.pointer.ctrl:
            return Cut(board, start)
        if press.button == "right" and press.pointer.shift:
            return Gather(board, start)
        if press.button != "left" or press.pointer.alt:
            return Pan(board, start)
        if hit.node and hit.pin:
            is_feedback = hit.pin.name == "feeds" or hit.pin.socket == edits.FED
            return (FeedbackDrag if is_feedback else Connect)(board, start, hit.node, hit.pin)
        if hit.reroute and press.pointer.shift:
            source = Wire.parse(board.document.reroutes[hit.reroute].source)
            if pin := board.scene.output_pin(source):
                return Connect(board, start, source.node, pin, via=hit.reroute)
        if hit.node and hit.part and hit.part.style in PLOTS:
            return KnotDrag(board, start, hit.node, hit.part)
        if hit.node and hit.part and (scrub := fields.scrubber(board, hit.node, hit.part)):
            return Slide(board, start, scrub)
        if hit.note and hit.grip:
            return Resize(board, start, hit.note)
        if _is_value(hit):
            self._select(hit, adds=False)
        is_movable = hit.node or hit.note or hit.reroute or hit.frame
        return MoveSelection(board, start) if is_movable else BoxSelect(board, start)

    def _click(self, press: Press) -> None:
        board, state, hit, pointer = self._board, self._board.state, press.hit, press.pointer
        before, self._clicked = self._clicked, (pointer, self._frames)
        if hit.pin or pointer.alt:
            return
        if hit.node and hit.part and _is_value(hit):
            fields.click(board, hit.node, hit.part, pointer.at)
            return
        if hit.frame:
            if before and self._is_double(*before, pointer):
                Tidying(board).rename_frame(hit.frame)
            return
        if pointer.shift or pointer.ctrl:
            if self._was_selected:
                nodes = [id for id in state.selection if id != hit.node]
                state.select(
                    nodes,
                    state.selected_notes - {hit.note},
                    state.selected_reroutes - {hit.reroute},
                )
            return
        state.select(*(filter(None, [id]) for id in (hit.node, hit.note, hit.reroute)))
        if hit.node and hit.part and hit.part.style in CLICKABLE:
            fields.click(board, hit.node, hit.part, pointer.at)
        elif before and self._is_double(*before, pointer):
            self._clicked = None
            self._double_click(hit)

    def _is_double(self, first: Pointer, frame: int, second: Pointer) -> bool:
        # When frames are slow, clicks queue up and then come as fast as frames can carry them.
        soon = second.time - first.time < DOUBLE_SECONDS or self._frames - frame <= 2
        return soon and dist(first.at, second.at) <= DRAG_PIXELS * self._board.view.ui

    def _double_click(self, hit: HitTarget) -> None:
        board = self._board
        if hit.reroute or (hit.link and hit.link.is_feedback):
            return
        if hit.note:
            self._actions.edit_note(hit.note)
        elif hit.link:
            adding.palette_into(board, hit.link)
        elif hit.node is None:
            self._actions.palette()
        elif has_body(board.document.nodes[hit.node]):
            self._actions.enter()
        elif hit.part and hit.part.name == "title":
            self._actions.rename()
        else:
            board.window.open(hit.node, None)
