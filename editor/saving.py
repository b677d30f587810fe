"""Saving what the viewer shows, as a file or a film: asking where, and saying what was written."""

from importlib.util import find_spec
from pathlib import Path

from kernelwire.errors import FileError

from .client.queue import WorkerJob
from .context import Context
from .dialogs.files import FileDialog
from .engine import files
from .model.formatting import sentence
from .viewer.viewer import Viewer
from .worker import jobs


def save_value(context: Context, viewer: Viewer) -> None:
    if (source := viewer.source) is None:
        return

    def accept(path: Path) -> None:
        def done(warnings: list[str]) -> None:
            context.messages.say(" ".join([f"Wrote {path}.", *map(sentence, warnings)]))

        job = WorkerJob(jobs.write_value, (source, path), done, label="Writing")
        context.client.ask("value", job)

    name = f"{source.id}.{'png' if viewer.mode == 'picture' else 'npy'}"
    context.dialogs.show(FileDialog("Save this value", "Save", context.folder, accept, name=name))


def toggle_recording(context: Context, viewer: Viewer, graph_name: str) -> None:
    client, messages, filmed = context.client, context.messages, viewer.filmed
    if client.recording:
        client.playing = False
        return
    if filmed is None:
        raise FileError("there is nothing to film. Show a picture or points in the viewer.")
    suffixes = (*files.video.WRITABLE, ".gif") if find_spec("av") else (".gif",)

    def done(written: list[Path], warnings: list[str]) -> None:
        film, take = written
        notes = [f"Wrote {film} and {take.name}.", *map(sentence, warnings)]
        if context.state.dirty:
            notes.append("Save the graph too, if more than its sliders has changed.")
        messages.say(" ".join(notes))

    def accept(path: Path) -> None:
        if not files.is_animation(path):
            raise FileError("a film's name ends in .mp4, .webm, .mkv or .gif.")
        files.check_writable(path)
        client.record(path, filmed, done)

    name = Path(graph_name).stem.replace(" ", "_").lower() + suffixes[0]
    title = "Record from the first pass"
    context.dialogs.show(FileDialog(title, "Save", context.folder, accept, suffixes, name))
