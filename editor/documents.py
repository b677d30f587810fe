"""Opening, saving and closing, such that no work is lost unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from kernelwire import graph
from kernelwire.errors import KernelwireError
from kernelwire.graph import Document
from kernelwire.kernel.trace import Stamp, stamp

from .desk import Desk
from .dialogs.dialog import Action, Dialog
from .dialogs.files import FileDialog
from .live import engine
from .live.client import Job
from .model.spelling import counted, sentence, spell_moment
from .storage import recovery
from .storage.places import is_bundled
from .storage.settings import Settings


def save_drafts(desk: Desk, then: Action = lambda: None) -> None:
    """Write the shader files that were edited here, asking first if another program has too."""

    def save() -> None:
        desk.drafts.save()
        then()

    def reload() -> None:
        for path in changed:
            del desk.drafts.unsaved[path]

    if changed := desk.drafts.changed_outside():
        text = f"Another program has written {', '.join(path.name for path in changed)} meanwhile."
        buttons = {"Cancel": None, "Keep mine": save, "Keep theirs": reload}
        desk.dialogs.show(Dialog("The file has changed", text, buttons))
    else:
        save()


class Documents:
    """`on_load` is called when another document has been loaded."""

    def __init__(self, desk: Desk, settings: Settings, on_load: Callable[[], None]) -> None:
        self.desk, self.settings, self._on_load = desk, settings, on_load
        self.is_open = False
        self._stamp: Stamp = None
        self._autosave = recovery.Autosave()
        self._output_folder: Path | None = None

    @property
    def dirty(self) -> bool:
        return self.desk.state.dirty or bool(self.desk.drafts.unsaved)

    @property
    def name(self) -> str:
        root = self.desk.state.root
        return root.path.name if root.path else root.title or "Untitled"

    def autosave(self, *, now: bool = False) -> None:
        if self.dirty and self.is_open:
            self._autosave.keep(self.desk.state.root, self.desk.drafts.unsaved, now=now)
        else:
            self._autosave.clear()

    def leave(self, then: Action) -> None:
        """Do something that closes the document, once the user has dealt with its changes."""
        if not self.dirty:
            then()
            return
        buttons: dict[str, Action | None] = {
            "Save": partial(self.save, then),
            "Don't save": then,
            "Cancel": None,
        }
        text = "Its changes are lost unless you save them."
        self.desk.dialogs.show(Dialog(f"Save {self.name}?", text, buttons))

    def close(self) -> None:
        """The user has chosen to end, so nothing is left to recover."""
        self.is_open = False
        self._autosave.clear()

    def new(self) -> None:
        self.leave(lambda: self._load(Document()))

    def open(self, path: Path) -> None:
        """A file that cannot be read leaves the open document as it is."""
        try:
            document = graph.load(path)
        except KernelwireError as error:
            self.desk.dialogs.tell(f"Cannot open {path.name}", sentence(str(error)))
        else:
            self.leave(partial(self.adopt, document))

    def choose(self) -> None:
        def accept(path: Path) -> None:
            self.leave(partial(self.adopt, graph.load(path)))

        self.desk.dialogs.show(
            FileDialog("Open a graph", "Open", self.desk.folder, accept, [".json"])
        )

    def save(self, then: Action = lambda: None) -> None:
        path = self.desk.state.root.path
        if path is None:
            self.save_as(then)
        elif path.is_file() and stamp(path) != self._stamp:
            text = f"Another program or window has written {path.name} since it was opened here."
            buttons = {
                "Save as…": partial(self.save_as, then),
                "Replace": partial(self._write, path, then),
                "Cancel": None,
            }
            self.desk.dialogs.show(Dialog("The file has changed", text, buttons))
        else:
            self._write_or_tell(path, then)

    def _write_or_tell(self, path: Path, then: Action) -> None:
        try:
            self._write(path, then)
        except KernelwireError as error:
            buttons = {"Save as…": partial(self.save_as, then), "Cancel": None}
            text = f"{sentence(str(error))} Your work is still open."
            self.desk.dialogs.show(Dialog(f"Cannot save {path.name}", text, buttons))

    def save_as(self, then: Action = lambda: None) -> None:
        root, accept = self.desk.state.root, partial(self._write, then=then)
        name = root.path.name if root.path else "graph.json"
        dialog = FileDialog("Save the graph", "Save", self.desk.folder, accept, [".json"], name)
        self.desk.dialogs.show(dialog)

    def offer_recovery(self) -> None:
        if not (found := recovery.abandoned()):
            return
        work = found[0]

        def recover() -> None:
            self._load(work.document, dirty=True)
            self.desk.drafts.unsaved = dict(work.drafts)
            self.autosave(now=True)
            recovery.remove(work.copy)

        def discard() -> None:
            recovery.remove(work.copy)
            self.offer_recovery()

        document = work.document
        text = (
            f"{document.path or document.title or 'An untitled graph'}, with "
            f"{counted(len(document.nodes), 'node')}, had unsaved changes when the editor ended "
            f"at {spell_moment(work.time)}."
        )
        buttons = {"Recover": recover, "Discard": discard, "Later": None}
        self.desk.dialogs.show(Dialog("Recover unsaved work?", text, buttons))

    def write_outputs(self, *, choosing: bool = False) -> None:
        """Write the outputs that have a path. The folder is asked for the first time."""
        desk = self.desk

        def done(written: list[Path]) -> None:
            names = ", ".join(path.name for path in written[:4]) + ", …" * (len(written) > 4)
            if written:
                desk.messages.say(f"Wrote {names} in {self._output_folder}.")
            else:
                desk.messages.complain("No output has a path. Give one a path, such as out.png.")

        def write(folder: Path) -> None:
            self._output_folder = folder
            arguments = desk.state.root, folder, desk.live.snapshot.step + 1
            desk.live.ask("write", Job(engine.write_outputs, arguments, done, label="Writing"))

        if self._output_folder and not choosing:
            write(self._output_folder)
        else:
            start = self._output_folder or desk.folder
            desk.dialogs.show(FileDialog("Write the outputs into", "Choose", start, write))

    def adopt(self, document: Document) -> None:
        """Edit a document that has been read. An example is saved under another name."""
        if document.path and is_bundled(document.path):
            document = replace(document, path=None)
        elif document.path:
            self.settings.remember(document.path)
        self._load(document)

    def _load(self, document: Document, dirty: bool = False) -> None:
        self.desk.state.load(document, dirty=dirty)
        self.desk.drafts.unsaved, self._output_folder = {}, None
        self.is_open, self._stamp = True, stamp(document.path) if document.path else None
        self._on_load()

    def _write(self, path: Path, then: Action) -> None:
        state = self.desk.state
        state.mark_saved(graph.save(state.root, path))
        self._stamp = stamp(path)
        self.settings.remember(path.absolute())
        self.desk.messages.say(f"Saved {path}.")
        save_drafts(self.desk, then)
