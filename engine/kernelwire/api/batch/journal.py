"""What earlier batches have finished, kept beside their outputs.

The file only grows during a batch, a line for each job, so a kill costs at most the last line.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...atomic import replacing
from ...errors import FileError
from ...kernel.trace import Stamp, stamp
from .jobs import Job, Outcome, absolute

NAME = ".kernelwire-batch.jsonl"


class Entry(BaseModel):
    """`recipe` is a digest of all but files that the outputs depend on."""

    outputs: list[str]
    recipe: str
    stamps: dict[str, Stamp]
    values: dict[str, str]


class Journal:
    def __init__(self, patterns: Iterable[str]) -> None:
        # The deepest folder that all files of the first output lie in.
        fixed = min(patterns).partition("{")[0]
        self._path = absolute(Path(fixed + "_").expanduser().parent / NAME)
        self._entries: dict[tuple[str, ...], Entry] = {}
        self._tidy = False
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, ValidationError):
                    entry = Entry.model_validate(json.loads(line))
                    self._entries[tuple(entry.outputs)] = entry

    @property
    def made(self) -> set[str]:
        return {path for paths in self._entries for path in paths}

    def earlier(self, job: Job, recipe: str) -> Outcome | None:
        """The job as skipped, if it was done this way and no file of it has changed since."""
        entry = self._entries.get(_outputs(job))
        if entry is None or entry.recipe != recipe:
            return None
        if any(stamp(Path(path)) != then for path, then in entry.stamps.items()):
            return None
        return Outcome(job, skipped=True, values=entry.values)

    def note(self, outcome: Outcome, recipe: str) -> None:
        """A job that cannot be noted is merely done again next time."""
        outputs = list(_outputs(outcome.job))
        entry = Entry(outputs=outputs, recipe=recipe, stamps=outcome.stamps, values=outcome.values)
        with suppress(OSError, FileError):
            if not self._tidy:
                with replacing(self._path) as draft:
                    draft.write_text("".join(map(_line, self._entries.values())))
                self._tidy = True
            with self._path.open("a") as file:
                file.write(_line(entry))


def _outputs(job: Job) -> tuple[str, ...]:
    return tuple(sorted(map(str, job.outputs.values())))


def _line(entry: Entry) -> str:
    # pydantic's own JSON refuses a file name that is not Unicode.
    return json.dumps(entry.model_dump()) + "\n"
