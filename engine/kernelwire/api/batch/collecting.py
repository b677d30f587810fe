"""One table of all runs, with columns that name each row's file and swept values.

A run writes what is collected as one more output, an npy file in a hidden folder beside the table.
So the journal, a cluster and a kill treat it like any other, and the table is joined anew from
those parts at the end of every call, whether their runs were done or skipped.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ... import files
from ...atomic import replacing
from ...digest import digest
from ...errors import FileError
from ...files import tables
from ...files.failures import writing
from ...kernel.trace import stamp
from ...overwrites import Overwrites
from .jobs import COLLECTED, Job, absolute

FOLDER = ".kernelwire-parts"


class Collected:
    """The file at `path`, which joins the output `name` of every run."""

    def __init__(self, name: str, path: str) -> None:
        self.name, self.path = name, absolute(Path(path))
        self.key = f"{name}{COLLECTED}"
        self._parts = self.path.parent / FOLDER / digest(self.path.name)[:16]
        # It has the stamps of the last table that was written here, and of the one before.
        self._mark = self._parts / "written"
        if files.suffix_of(self.path) not in (".csv", ".tsv") or "{" in self.path.name:
            raise FileError(f"--collect writes one .csv or .tsv file for all runs, not {path}.")

    @property
    def is_own(self) -> bool:
        """Whether the file is as a batch left it."""
        with suppress(OSError):
            return repr(stamp(self.path)) in self._mark.read_text().splitlines()
        return False

    def check(self, overwrites: Overwrites) -> None:
        files.check_writable(self.path)
        overwrites.check(self.path)
        if other := overwrites.claim(self.path, f"--collect {self.name}"):
            raise FileError(f"{other} and --collect {self.name} would both write {self.path}.")
        self._check_own()

    def _check_own(self) -> None:
        if self.path.exists() and not self.is_own:
            raise FileError(
                f"will not write over {self.path}, which is not as a batch wrote it. "
                "Move it away, or choose another name for --collect."
            )

    def added_to(self, job: Job) -> Job:
        name = digest(self.name, *(sorted(m.items()) for m in (job.inputs, job.params)))[:24]
        return replace(job, outputs={**job.outputs, self.key: self._parts / f"{name}.npy"})

    def write(self, done: Sequence[Job], varying: Sequence[str]) -> None:
        """Join the parts of these jobs. The inputs in `varying` have another file in each."""
        runs = [(_labels(job, varying), files.read(job.outputs[self.key]).array) for job in done]
        with replacing(self.path) as draft, writing(self.path):
            tables.write_joined(draft, files.suffix_of(self.path), self.name, runs)
            self._check_own()
            # A renamed file keeps its stamp, so the mark is true before and after.
            with replacing(self._mark) as mark:
                mark.write_text(f"{stamp(self.path)!r}\n{stamp(draft)!r}\n")


def _labels(job: Job, varying: Sequence[str]) -> Mapping[str, object]:
    first = next(iter(varying or job.inputs), None)
    return ({"file": _shown(job.inputs[first])} if first else {}) | job.params


def _shown(path: Path) -> str:
    """From the working folder, if it lies in there."""
    here = Path(os.path.realpath(Path.cwd()))
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
