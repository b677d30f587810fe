"""The file dialog."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import dearpygui.dearpygui as dpg

from kernelwire.errors import FileError

from .. import colors
from ..model.formatting import format_bytes, format_date, showable
from ..model.geometry import Box
from ..widgets.listing import Cell, Column, Listing, ListRow
from ..widgets.toolkit import Toolkit
from .dialog import Dialog, Dialogs, KeepOpen

COLUMNS = Column("Name"), Column("Size", 80, "right"), Column("Changed", 130, "right")
PLACES_WIDTH = 130


class FileDialog(Dialog):
    """Choose a file to open, a name to save under, or a folder.

    What is typed narrows the list, and may be any path. The first of `suffixes` completes a name.
    """

    size = (760, 500)

    def __init__(
        self,
        title: str,
        purpose: Literal["Open", "Save", "Choose"],
        folder: Path,
        accept: Callable[[Path], object],
        suffixes: Collection[str] = (),
        name: str = "",
    ) -> None:
        super().__init__(title, "", {purpose: self._accept, "Cancel": None})
        self.purpose, self.name, self._suffixes, self._then = purpose, name, suffixes, accept
        self._places = {"Home": Path.home(), "Working folder": Path.cwd(), "This graph": folder}
        self._replacing: Path | None = None
        self._way = self._filter = ""
        self.folder, self._rows = folder, list[ListRow]()
        with suppress(FileError):
            self._go(folder)

    def build(self, toolkit: Toolkit, body: int, width: int, height: int) -> int:
        self._toolkit, self._size = toolkit, (width, height - toolkit.px(60))
        self._where = dpg.add_text(color=colors.MUTED, parent=body)
        lists = toolkit.region(body)
        dpg.configure_item(lists, width=width, height=self._size[1])
        self._left = Listing(toolkit, lists, [Column()])
        self.listing = Listing(toolkit, lists, COLUMNS)
        dpg.bind_item_theme(self.listing.region, toolkit.styles.well)
        hint = (
            "This folder, or type a path" if self.purpose == "Choose" else "Type a name or a path"
        )
        self.entry = dpg.add_input_text(
            default_value=showable(self.name), hint=hint, width=width, auto_select_all=True,
            parent=body,
        )  # fmt: skip
        dpg.focus_item(self.entry)
        return height

    def update(self, dialogs: Dialogs) -> None:
        toolkit, (width, height) = self._toolkit, self._size
        if dpg.is_item_edited(self.entry):
            self._type(dpg.get_value(self.entry))
            dialogs.remark("")
        elif not toolkit.input.typing and not toolkit.input.down:
            dpg.set_value(self.entry, showable(self.name))
            dpg.focus_item(self.entry)
        where = str(self._located(self._way))
        dpg.set_value(self._where, showable(toolkit.elided(where, toolkit.theme.text, width)))
        places = [ListRow(path, (Cell(name, colors.MUTED),)) for name, path in self._places.items()]
        side = toolkit.px(PLACES_WIDTH)
        if row := self._left.update(Box(0, 0, side - toolkit.px(6), height), places):
            self.name = str(row.key)
            dialogs.choose(self._enter)
        rows = [row for row in self._rows if self._filter in row.cells[0].text.lower()]
        names = [str(row.key) for row in rows]
        for key, move in (("Down", 1), ("Up", -1)):
            if names and toolkit.input.pressed(key, repeating=True):
                index = names.index(self.name) + move if self.name in names else 0
                self.name = names[index % len(names)]
                self.listing.reveal(index % len(names))
        chosen, empty = self.name, "No name here has that in it."
        if row := self.listing.update(Box(side, 0, width, height), rows, chosen, empty):
            self.name = str(row.key)
            if toolkit.input.double_clicked and self.name == chosen:
                dialogs.choose(self._enter if self._path.is_dir() else self._accept)

    def _type(self, text: str) -> None:
        """List the folder that the text leads to, narrowed by the rest of it."""
        way, rest = os.path.split(_unquoted(text))
        self.name, self._filter = text, rest.lower()
        if way != self._way:
            self._way, self._rows = way, []
            with suppress(FileError):
                self._rows = self._listed(self._located(way), way)

    def _located(self, typed: str) -> Path:
        typed = os.path.expanduser(_unquoted(typed))  # noqa: PTH111
        return Path(os.path.normpath(self.folder / typed))

    @property
    def _path(self) -> Path:
        return self._located(self.name)

    def _enter(self) -> None:
        self._go(self._path)
        self.name = ""
        raise KeepOpen

    def _accept(self) -> None:
        path = self._path
        if self.purpose != "Choose" and os.path.isdir(path):  # noqa: PTH112
            self._enter()
        if self._suffixes and not path.suffix and not os.path.exists(path):  # noqa: PTH110
            path = path.with_suffix(next(iter(self._suffixes)))
        exists = os.path.exists(path)  # noqa: PTH110
        if self.purpose == "Open" and not exists:
            raise FileError(f"there is no file {path}.")
        if self.purpose == "Save" and exists and path != self._replacing:
            self._replacing = path
            raise FileError(f"there is a file {path.name} already. Save again to replace it.")
        self._then(path)

    def _go(self, folder: Path) -> None:
        self._rows = self._listed(folder, "")
        self.folder, self._way, self._filter = folder, "", ""

    def _listed(self, folder: Path, way: str) -> list[ListRow]:
        """A row's key is what would be typed for it."""
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name.casefold())
        except OSError as error:
            raise FileError(f"cannot list {folder}: {error.strerror}.") from None
        folders, files = [ListRow("..", (Cell("↑  ..", colors.ACCENT),))], []
        for entry in entries:
            with suppress(OSError):
                if entry.name.startswith("."):
                    continue
                if entry.is_dir():
                    folders.append(ListRow(entry.name, (Cell(f"{entry.name}/", colors.ACCENT),)))
                elif not self._suffixes or Path(entry.name).suffix.lower() in self._suffixes:
                    files.append(_file_row(entry))
        return [replace(row, key=str(Path(way, str(row.key)))) for row in folders + files]


def _unquoted(typed: str) -> str:
    """The path without the quotes that file managers put around one that they copy."""
    return typed.strip().strip("\"'")


def _file_row(entry: os.DirEntry[str]) -> ListRow:
    status = entry.stat()
    facts = format_bytes(status.st_size), format_date(status.st_mtime)
    return ListRow(entry.name, (Cell(entry.name), *(Cell(fact, colors.FAINT) for fact in facts)))
