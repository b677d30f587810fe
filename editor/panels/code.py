"""The Code page: a node's own source, or its files.

Source in the node runs when typing pauses. A file runs when it is saved, here or anywhere.
"""

import os
import re
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import dearpygui.dearpygui as dpg

from kernelwire.errors import FileError, KernelwireError

from .. import colors
from ..code.languages import EXPRESSION, shader_language
from ..context import Context
from ..desktop import desktop
from ..dialogs.files import FileDialog
from ..documents import save_drafts
from ..engine import SHADERS, Document, Overwrites, files, replacing
from ..model import edits
from ..model.formatting import sentence, showable
from ..model.geometry import Box
from ..storage.places import file_name, is_bundled
from ..widgets.code import CodeView
from ..widgets.code_overlay import Overlay
from ..widgets.toolkit import place
from . import templates
from .generated import BAR
from .problems import Problem

PAUSE = 0.4


@dataclass(frozen=True)
class ShownText:
    """A node's parameter `param`, or the `file` that stands in for it, or one that it includes."""

    id: str
    param: str
    file: Path | None = None
    included: bool = False

    @property
    def name(self) -> str:
        return self.file.name if self.file else self.param

    @property
    def locked(self) -> bool:
        """Whether the text is read-only, as the includes of an example's kernel are."""
        file = self.file
        return bool(self.included and file and (is_bundled(file) or file.is_relative_to(SHADERS)))


class CodePage:
    """The debugger sets `annotate`, which gives what it draws over a file."""

    def __init__(self, context: Context, parent: int, new_kernel: Callable[[str], None]) -> None:
        self.context, toolkit = context, context.toolkit
        self.region = toolkit.region(parent)
        self._bar = dpg.add_group(horizontal=True, parent=self.region)
        self.choice = dpg.add_combo(parent=self._bar)
        # Hidden by itself, a button would leave its tooltip to the item before it.
        self._saving = dpg.add_group(parent=self._bar)
        self.save = toolkit.button(
            self._saving,
            "Save",
            partial(save_drafts, context),
            "Write the file and run it.  (Ctrl+S)",
        )
        help = "Open it with $VISUAL, or your system's program. It runs again when you save."
        self.outside = toolkit.button(self._bar, "Open in your editor", self._open_outside, help)
        self.extra_buttons = dpg.add_group(parent=self._bar, show=False)
        self.remark = dpg.add_text(color=colors.FAINT, parent=self._bar)
        self.view = CodeView(toolkit, self.region)
        self._offer = dpg.add_group(parent=self.region)
        words = "Select a node that has code, or start a kernel from a template:"
        dpg.add_text(words, color=colors.MUTED, parent=self._offer)
        row = dpg.add_group(horizontal=True, parent=self._offer)
        self.templates = {
            n: toolkit.button(row, n, partial(new_kernel, n)) for n in templates.NAMES
        }
        self.marks: dict[int, tuple[str, colors.Color]] = {}
        self.annotate: Callable[[str | None], Overlay | None] = lambda _: None
        self.shown: ShownText | None = None
        self._wanted: tuple[str | None, int] | None = None
        self._typed_at: float | None = None

    @property
    def pending(self) -> bool:
        return self._typed_at is not None

    def go_to(self, file: str | None, line: int) -> None:
        self._wanted = file, line

    def collect(self) -> None:
        """Take what was typed, before a click elsewhere changes the active node."""
        shown, view = self.shown, self.view
        if shown is None:
            return
        if (text := view.typed()) is not None:
            if shown.file and not is_bundled(shown.file):
                self.context.drafts.edit(shown.file, text)
            else:
                self._typed_at = time.monotonic()
        if self._typed_at and (not view.typing or time.monotonic() - self._typed_at > PAUSE):
            self.flush()

    def flush(self) -> None:
        """Put what was typed into the node now."""
        state, shown = self.context.state, self.shown
        if self._typed_at and shown and shown.id in state.current.nodes:
            edited = _with_source(state.current, shown, self.view.text)
            state.apply(edited, "Edit code", ("code", shown.id) if self.view.typing else None)
            self.shown = ShownText(shown.id, shown.param)
            self.view.rename(self._key(shown), self._key(self.shown))
        self._typed_at = None

    def update(self, box: Box, problems: Sequence[Problem]) -> None:
        context, px = self.context, self.context.toolkit.px
        place(self.region, box)
        texts = self._texts()
        (name, line), self._wanted = self._wanted or (dpg.get_value(self.choice), 0), None
        self.shown = shown = self._choose(texts, name)
        remark = ""
        name = shown.name if shown else ""
        dpg.configure_item(self._offer, show=not shown, pos=(px(16), px(16)))
        dpg.configure_item(self._bar, show=bool(shown), pos=(px(10), px(6)))
        if shown is None:
            self.view.release_keys()
            place(self.view.region, None)
            return
        try:
            text, locked = self._read(shown), shown.locked
        except KernelwireError as error:
            text, locked, remark = "", True, sentence(error.reason)
        if shown.file and is_bundled(shown.file):
            remark = (
                "Read-only." if locked else "Editing an example's kernel copies it into the node."
            )
        kind = context.state.current.nodes[shown.id].type
        if not self.pending:
            language = shader_language(text, shown.file) if kind == "kernel" else EXPRESSION
            self.view.show(self._key(shown), text, language, readonly=locked)
        self.view.editor.related = partial(self._others, shown, texts.values())
        if line:
            self.view.go_to(line)
        dpg.configure_item(self.choice, items=list(texts), default_value=name, width=px(200))
        dpg.configure_item(self._saving, show=bool(shown.file))
        dpg.configure_item(self.save, enabled=bool(context.drafts.unsaved))
        dpg.configure_item(self.outside, show=kind == "kernel", enabled=not shown.locked)
        own = [one for one in problems if one.node == context.active]
        color = own[0].color if own and not locked else colors.FAINT
        remark = own[0].located if own and not locked else remark
        room = box.right - dpg.get_item_rect_min(self.remark)[0] - px(10)
        remark = showable(context.toolkit.elided(remark, context.toolkit.theme.text, max(room, 1)))
        dpg.configure_item(self.remark, default_value=remark, color=color)
        file = shown.file.name if shown.file else None
        own = [one for one in own if one.file == file]
        self.marks = {one.line: (one.text, one.color) for one in reversed(own) if one.line}
        overlay = self.annotate(file)
        for line in self.marks.keys() & (overlay.values if overlay else ()):
            # The values take the remark's place, and the line keeps its colour.
            self.marks[line] = "", self.marks[line][1]
        self.view.update(Box(0, px(BAR), box.width, box.height), self.marks, overlay)

    def _choose(self, texts: dict[str, ShownText], name: str | None) -> ShownText | None:
        """The text to show. What is being typed in stays, whatever happens to the node's files."""
        old = self.shown
        if old and self.view.typing and old.id == self.context.state.active:
            return old
        return texts.get(name or "") or next(iter(texts.values()), None)

    def _key(self, text: ShownText) -> Hashable:
        """What a text's caret and undo are kept under. Nodes that share a file share them."""
        state = self.context.state
        return state.opened, text.file or (state.prefix, text.id, text.param)

    def _others(self, shown: ShownText, texts: Iterable[ShownText]) -> Iterator[str]:
        for text in texts:
            if text != shown:
                with suppress(KernelwireError):
                    yield self._read(text)

    def _texts(self) -> dict[str, ShownText]:
        """What there is to edit in the active node, by name."""
        state, id = self.context.state, self.context.state.active
        info = state.info(id) if id else None
        if not (id and info and info.type):
            return {}
        param = next((p for p in info.type.params.values() if p.widget == "code"), None)
        if param is None:
            return {}
        error = self.context.client.snapshot.errors.get(state.prefix + id)
        file, texts = info.node.params.get("file"), {}
        if isinstance(file, str) and file:
            main = files.located(state.current.folder, file)
            texts[main.name] = ShownText(id, param.name, main)
        elif info.node.params.get(param.name, param.default) is not None:
            texts[param.name] = ShownText(id, param.name)
        for path in [*info.ports.files, *filter(Path.is_file, getattr(error, "files", ()))]:
            texts.setdefault(path.name, ShownText(id, param.name, path, included=True))
        return texts

    def _read(self, shown: ShownText) -> str:
        if shown.file:
            return self.context.drafts.text(shown.file)
        info = self.context.state.info(shown.id)
        assert info.type
        return str(info.node.params.get(shown.param, info.type.params[shown.param].default))

    def _open_outside(self) -> None:
        state, shown, text = self.context.state, self.shown, self.view.text
        if shown is None:
            return
        if shown.file and not is_bundled(shown.file):
            save_drafts(self.context, partial(_launch, shown.file))
            return

        def accept(path: Path) -> None:
            Overwrites().check(path)
            with replacing(path) as draft:
                draft.write_text(text, encoding="utf-8")
            edited = edits.set_param(
                _with_source(state.current, shown, text), shown.id, shown.param, None
            )
            name = file_name(edited, path)
            state.apply(edits.set_param(edited, shown.id, "file", name), "Move code to a file")
            _launch(path)

        folder, title = self.context.folder, "First move the code to a file"
        self.context.dialogs.show(
            FileDialog(title, "Save", folder, accept, [".comp"], f"{shown.id}.comp")
        )


def _with_source(document: Document, shown: ShownText, text: str) -> Document:
    """The document with this in the node in place of any file, whose includes are still found."""
    if shown.file and document.nodes[shown.id].params.get("file"):
        own = document.nodes[shown.id].params.get("include_dirs") or []
        # A full path holds wherever the graph is then saved.
        folders = [shown.file.parent.as_posix(), *([own] if isinstance(own, str) else own)]
        if re.search(r"#\s*(pragma\s+)?include", text):
            document = edits.set_param(document, shown.id, "include_dirs", folders)
        document = edits.set_param(document, shown.id, "file", None)
    return edits.set_param(document, shown.id, shown.param, text)


def _launch(path: Path) -> None:
    try:
        desktop().edit_file(path, os.environ.get("VISUAL", "").strip())
    except (OSError, ValueError) as error:
        raise FileError(f"cannot start your editor: {error}.") from None
