"""The canvas with no window: a mouse that is fed by hand, and runs made in this process."""

from itertools import count

from kernelwire import Session
from kernelwire.editor.board import tips
from kernelwire.editor.board.actions import Actions
from kernelwire.editor.board.board import Board, WindowServices
from kernelwire.editor.board.gestures import Pointer
from kernelwire.editor.board.mouse import Mouse
from kernelwire.editor.model.geometry import View, along, plus
from kernelwire.editor.model.state import EditorState
from kernelwire.editor.worker import jobs
from kernelwire.graph import from_dict

_openings = count(10_000)


def node(type, params=None, **inputs):
    return {"type": type, "inputs": inputs, "params": params or {}}


def chain():
    """ramp → twice → less → result, which is 2·i − 1."""
    return {
        "ramp": node("arange", {"stop": 100.0}),
        "twice": node("math", {"op": "multiply"}, a="ramp", b=2.0),
        "less": node("math", {"op": "subtract"}, a="twice", b=1),
        "result": node("output", x="less"),
    }


class HeadlessEditor:
    def __init__(self, nodes=None, folder=None, **more):
        document = from_dict({"kernelwire": 1, "nodes": nodes or {}, **more}, folder)
        self.state = EditorState(document)
        self.said, self.opened, self.clipboard = [], [], ""
        window = WindowServices(
            self.said.append,
            lambda *what: self.opened.append(what),
            lambda: self.clipboard,
            lambda text: setattr(self, "clipboard", text),
        )
        self.board = Board(self.state, window, View((1800, 1200)))
        self.scene, self.view = self.board.scene, self.board.view
        self.actions, self.mouse = (
            Actions(self.board),
            Mouse(self.board, lambda text: 7 * len(text)),
        )
        self.time, self._opening = 0.0, next(_openings)
        self.board.follow()

    @property
    def nodes(self):
        return self.state.current.nodes

    def run(self):
        request = jobs.RunRequest(self.state.root, self._opening, self.state.path)
        self.board.follow(jobs.run(request).after(self.scene.snapshot))
        return self

    def results(self):
        return {name: array.tolist() for name, array in Session(self.state.root).run().items()}

    def at(self, id, name="title"):
        self.board.follow()
        return self.view.to_screen(self.scene.place_of(id, name))

    def on_wire(self, id, port):
        self.board.follow()
        return self.view.to_screen(along(self.scene.links[id, ("inputs", port)].curve)[12])

    def texts(self, id):
        self.board.follow()
        parts = self.scene.cards[id].parts
        return [text for part in parts for text in (part.text, part.value) if text]

    def point(self, at, **held):
        self.time += 0.01
        self.board.follow()
        self.mouse.feed(Pointer(at, time=self.time, **held))
        self.board.follow()
        return tips.tip(self.board, self.mouse)

    def click(self, at, button="left", times=1, **keys):
        self.time += 1
        for _ in range(times):
            for down in (False, True, False):
                self.point(at, **{button: down}, **keys)

    def drag(self, start, end=None, by=None, button="left", release=True, **keys):
        end = end or plus(start, by)
        self.point(start, **keys)
        for share in (0, 0.3, 0.6, 1):
            at = tuple(a + (b - a) * share for a, b in zip(start, end, strict=True))
            tip = self.point(at, **{button: True}, **keys)
        if release:
            self.point(end, **keys)
        return tip

    def type(self, text):
        popup = self.board.popup
        popup.search(text) if hasattr(popup, "search") else setattr(popup, "text", text)
        self.board.accept()
        self.board.follow()

    def listed(self):
        return [item.label for item in self.board.popup.items]

    def choose(self, label):
        self.click(self.board.popup.shown()[self.listed().index(label)].middle)
