"""What batches have begun and finished, kept beside their outputs.

A job has a line before any of its files is written, and another when it ends. So after a kill at
any moment the journal knows every file that the batch has made, and does not take those for inputs.
Lines are only appended, and a job's last one counts.
"""

import json
import os
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...atomic import replacing
from ...errors import FileError
from ...kernel.trace import Stamp, stamp
from ...overwrites import identity
from ...runtime.cues import Steps
from .jobs import Job, JobResult, absolute

NAME = ".kernelwire-batch.jsonl"
# With more lines for each job, the file is written anew.
MOST_LINES = 4


class JournalEntry(BaseModel):
    """One job.

    `recipe` is a digest of all but files that the outputs depend on, and is empty unless the job
    is done. `stamps` are of the files that it read and wrote. `call` is a digest of the batch's
    globs and patterns. `made` has the files that the job has written, and with no stamp those that
    it may be writing.
    """

    outputs: list[str]
    recipe: str
    stamps: dict[str, Stamp]
    values: dict[str, str]
    call: str = ""
    made: dict[str, Stamp] | None = None

    @property
    def intact(self) -> dict[str, Stamp]:
        """Those of `made` that nobody else has changed. Older journals have only `stamps`."""
        older = {path: self.stamps[path] for path in self.outputs if path in self.stamps}
        made = older if self.made is None else self.made
        return {path: then for path, then in made.items() if then in (None, stamp(Path(path)))}


class Journal:
    def __init__(self, patterns: Iterable[str], call: str, steps: Steps) -> None:
        # The deepest folder that all files of the first output lie in.
        fixed = min(patterns).partition("{")[0]
        self._path = absolute(Path(fixed + "_").parent / NAME)
        self._call, self._steps = call, steps
        self._entries: dict[tuple[str, ...], JournalEntry] = {}
        self._load()

    def own_files(self, sources: Mapping[str, str]) -> set[Hashable]:
        """The identities of the files that this batch has written.

        It is this batch if it had the same globs and patterns, or made an output from the file
        that `sources` gives for it now.
        """
        return {
            key
            for entry in self._entries.values()
            if entry.call == self._call
            or any(sources.get(path) in entry.stamps.keys() - {path} for path in entry.outputs)
            for path in entry.intact
            if (key := identity(Path(path)))
        }

    def earlier(self, job: Job, recipe: str) -> JobResult | None:
        """The job as skipped, if it was done this way and no file of it has changed since."""
        entry = self._entries.get(_outputs(job))
        if entry is None or entry.recipe != recipe:
            return None
        if any(stamp(Path(path)) != then for path, then in entry.stamps.items()):
            return None
        return JobResult(job, skipped=True, values=entry.values)

    def begin(self, jobs: Iterable[Job]) -> None:
        """Note that these jobs may write their files from now on."""
        if self._load() > MOST_LINES * len(self._entries):
            with suppress(FileError), replacing(self._path) as draft:
                draft.write_text("".join(map(_line, self._entries.values())))
        self._append([self._entry(JobResult(job), "", ended=False) for job in jobs], durable=True)

    def end(self, outcome: JobResult, recipe: str) -> None:
        """A job that cannot be noted is merely done again next time."""
        self._append([self._entry(outcome, "" if outcome.error else recipe, ended=True)])

    def _entry(self, outcome: JobResult, recipe: str, ended: bool) -> JournalEntry:
        job = outcome.job
        before = self._entries.get(_outputs(job))
        # A call with more steps has left more frames.
        made = before.intact if before else {}
        made |= {str(path): stamp(path) if ended else None for _, path in job.files(self._steps)}
        return JournalEntry(
            outputs=list(_outputs(job)),
            recipe=recipe,
            stamps=dict.fromkeys(map(str, job.inputs.values())) | outcome.stamps,
            values=outcome.values,
            call=self._call,
            made={path: then for path, then in made.items() if then or not ended},
        )

    def _append(self, entries: list[JournalEntry], durable: bool = False) -> None:
        self._entries |= {tuple(entry.outputs): entry for entry in entries}
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                file.write("".join(map(_line, entries)))
                if durable:
                    file.flush()
                    os.fsync(file.fileno())

    def _load(self) -> int:
        """Read the file, which another batch may share, and count its lines."""
        lines = []
        with suppress(OSError):
            lines = self._path.read_bytes().splitlines()
        for line in lines:
            with suppress(ValueError, ValidationError):
                entry = JournalEntry.model_validate(json.loads(line))
                self._entries[tuple(entry.outputs)] = entry
        return len(lines)


def _outputs(job: Job) -> tuple[str, ...]:
    return tuple(sorted(map(str, job.outputs.values())))


def _line(entry: JournalEntry) -> str:
    # The break comes first, to end a line that a kill has cut short. pydantic's own JSON refuses a
    # file name that is not Unicode.
    return "\n" + json.dumps(entry.model_dump())
