"""Opening, saving and closing, such that no work is lost unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from kernelwire.errors import KernelwireError

from .client.queue import WorkerJob
from .context import Context
from .dialogs.dialog import Action, Dialog
from .dialogs.files import FileDialog
from .engine import Document, Stamp, files, load_graph, save_graph, stamp
from .model.formatting import counted, format_date, listed, sentence
from .storage import recovery
from .storage.places import is_bundled
from .storage.settings import Settings
from .worker import jobs


def save_drafts(context: Context, then: Action = lambda: None) -> None:
    """Write the shader files that were edited here, asking first if another program has too."""

    def save() -> None:
        context.drafts.save()
        then()

    def reload() -> None:
        for path in changed:
            del context.drafts.unsaved[path]
        save()

    if changed := context.drafts.changed_outside():
        text = f"Another program has written {', '.join(path.name for path in changed)} meanwhile."
        buttons = {"Cancel": None, "Keep mine": save, "Keep theirs": reload}
        context.dialogs.show(Dialog("The file has changed", text, buttons))
    else:
        save()


class Documents:
    """`on_load` is called when another document has been loaded."""

    def __init__(self, context: Context, settings: Settings, on_load: Callable[[], None]) -> None:
        self.context, self.settings, self._on_load = context, settings, on_load
        self.is_open = False
        self._stamp: Stamp = None
        self._autosave = recovery.Autosave()
        self._output_folder: Path | None = None

    @property
    def dirty(self) -> bool:
        return self.context.state.dirty or bool(self.context.drafts.unsaved)

    @property
    def name(self) -> str:
        root = self.context.state.root
        return root.path.name if root.path else root.title or "Untitled"

    def autosave(self, *, now: bool = False) -> None:
        if self.dirty and self.is_open:
            self._autosave.keep(self.context.state.root, self.context.drafts.unsaved, now=now)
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
        self.context.dialogs.show(Dialog(f"Save {self.name}?", text, buttons))

    def close(self) -> None:
        """Close the document for good, and delete its recovery copy."""
        self.is_open = False
        self._autosave.clear()

    def new(self) -> None:
        self.leave(lambda: self._load(Document()))

    def open(self, path: Path) -> None:
        """A file that cannot be read leaves the open document as it is."""
        try:
            document = load_graph(path)
        except KernelwireError as error:
            self.context.dialogs.tell(f"Cannot open {path.name}", sentence(str(error)))
        else:
            self.leave(partial(self.adopt, document))

    def choose(self) -> None:
        def accept(path: Path) -> None:
            self.leave(partial(self.adopt, load_graph(path)))

        self.context.dialogs.show(
            FileDialog("Open a graph", "Open", self.context.folder, accept, [".json"])
        )

    def save(self, then: Action = lambda: None) -> None:
        path = self.context.state.root.path
        if path is None:
            self.save_as(then)
        elif path.is_file() and stamp(path) != self._stamp:
            text = f"Another program or window has written {path.name} since it was opened here."
            buttons = {
                "Save as…": partial(self.save_as, then),
                "Replace": partial(self._write, path, then),
                "Cancel": None,
            }
            self.context.dialogs.show(Dialog("The file has changed", text, buttons))
        else:
            self._write_or_tell(path, then)

    def _write_or_tell(self, path: Path, then: Action) -> None:
        try:
            self._write(path, then)
        except KernelwireError as error:
            buttons = {"Save as…": partial(self.save_as, then), "Cancel": None}
            text = f"{sentence(str(error))} Your work is still open."
            self.context.dialogs.show(Dialog(f"Cannot save {path.name}", text, buttons))

    def save_as(self, then: Action = lambda: None) -> None:
        root, accept = self.context.state.root, partial(self._write, then=then)
        name = root.path.name if root.path else "graph.json"
        dialog = FileDialog("Save the graph", "Save", self.context.folder, accept, [".json"], name)
        self.context.dialogs.show(dialog)

    def offer_recovery(self) -> None:
        if not (found := recovery.abandoned()):
            return
        work = found[0]

        def recover() -> None:
            self._load(work.document, dirty=True)
            self.context.drafts.unsaved = dict(work.drafts)
            self.autosave(now=True)
            recovery.remove(work.copy)

        def discard() -> None:
            recovery.remove(work.copy)
            self.offer_recovery()

        document = work.document
        text = (
            f"{document.path or document.title or 'An untitled graph'}, with "
            f"{counted(len(document.nodes), 'node')}, had unsaved changes when the editor ended "
            f"at {format_date(work.time)}."
        )
        buttons = {"Recover": recover, "Discard": discard, "Later": None}
        self.context.dialogs.show(Dialog("Recover unsaved work?", text, buttons))

    def write_outputs(self, *, choosing: bool = False) -> None:
        """Write the outputs that have a path. The folder is asked for the first time."""
        context, root = self.context, self.context.state.root
        paths = [Path(str(root.nodes[id].params.get("path"))) for id in root.of_type("output")]
        films = any(map(files.is_animation, paths))

        def done(written: list[Path]) -> None:
            names = listed([path.name for path in written], 4)
            if written:
                context.messages.say(f"Wrote {names} in {self._output_folder}.")
            else:
                context.messages.show_error(
                    "No output has a path. Give one a path, such as out.png."
                )

        def write(folder: Path) -> None:
            self._output_folder = folder
            client = context.client
            steps = "all" if "video" in client.snapshot.reads and films else client.pass_number + 1
            arguments = context.state.root, folder, steps
            context.client.ask(
                "write", WorkerJob(jobs.write_outputs, arguments, done, label="Writing")
            )

        if self._output_folder and not choosing:
            write(self._output_folder)
        else:
            start = self._output_folder or context.folder
            context.dialogs.show(FileDialog("Write the outputs into", "Choose", start, write))

    def adopt(self, document: Document) -> None:
        """Edit a document that has been read. An example is saved under another name."""
        if document.path and is_bundled(document.path):
            document = replace(document, path=None)
        elif document.path:
            self.settings.remember(document.path)
        self._load(document)

    def _load(self, document: Document, dirty: bool = False) -> None:
        self.context.state.load(document, dirty=dirty)
        self.context.drafts.unsaved, self._output_folder = {}, None
        self.is_open, self._stamp = True, stamp(document.path) if document.path else None
        self._on_load()

    def _write(self, path: Path, then: Action) -> None:
        state = self.context.state
        state.mark_saved(save_graph(state.root, path))
        self._stamp = stamp(path)
        self.settings.remember(path.absolute())
        self.context.messages.say(f"Saved {path}.")
        save_drafts(self.context, then)
