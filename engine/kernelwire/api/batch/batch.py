"""`Batch`: checks a call as a whole, then runs the jobs that are not done yet."""

import os
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ... import files
from ...atomic import remove_drafts
from ...digest import digest
from ...errors import FileError, GraphError
from ...graph import Document, overridden, to_dict
from ...overwrites import identity
from ...runtime.cues import Steps
from ...runtime.writing import files_read
from ...trace.bodies import Checked, resolve_valid
from ...trace.sources import request_of
from ..upstream import check_names
from ..worker import Worker
from . import cluster, local
from .collecting import FOLDER, Collected
from .jobs import Job, JobResult, check_clashes, jobs_of, matches, paired
from .journal import Journal
from .pipeline import Work


class Batch:
    """One graph over many files or settings.

    `inputs` are globs, `outputs` patterns and `sweeps` lists of values, each by name. `collect` has
    the file in which to join each output that it names.

    Whatever is wrong with the call or the graph is raised here, before anything is written.
    `left_out` counts the files that match a glob, but are this batch's own earlier outputs.
    """

    def __init__(
        self,
        document: Document,
        inputs: Mapping[str, str],
        outputs: Mapping[str, str],
        sweeps: Mapping[str, Sequence[Any]],
        steps: Steps = 1,
        collect: Mapping[str, str] | None = None,
    ) -> None:
        collect = _expanded(collect or {})
        check_names(document, inputs, {**outputs, **collect})
        self._tables = [Collected(name, path) for name, path in collect.items()]
        written = document.of_type("output")
        if not outputs and not collect:
            example = f"{next(iter(written), 'NAME')}='out/{{stem}}.npy'"
            raise GraphError(f"say what to write, as in --output {example}.")
        # Every job would write the files that the graph names over those of the last.
        own_paths = dict.fromkeys(f"{id}.path" for id in written)
        if swept := sorted(own_paths.keys() & sweeps.keys()):
            raise GraphError(f"{swept[0]} cannot be swept: a batch writes where --output says.")
        document = overridden(document, own_paths)
        inputs, outputs = _expanded(inputs), _expanded(outputs)
        call = digest(
            *(sorted(map(os.path.abspath, texts.values())) for texts in (inputs, outputs))
        )
        places = [*outputs.values()] or [str(t.path.with_name(FOLDER) / "_") for t in self._tables]
        self._journal, self.left_out = Journal(places, call, steps), 0
        groups = paired(inputs, self._matched(inputs, outputs, sweeps))
        self.jobs = jobs_of(groups, outputs, sweeps, (document.path or document.folder).name)
        for table in self._tables:
            self.jobs = list(map(table.added_to, self.jobs))
        read, requests = [], {}
        # The jobs of the first files have every combination of swept values.
        for job in self.jobs[: len(self.jobs) // len(groups)]:
            checked = _runnable(overridden(document, job.params), inputs, steps)
            read += files_read(checked, job.inputs)
            requests[repr(job.params)] = {n: request_of(checked.resolved.nodes[n]) for n in inputs}
        for job in self.jobs:
            for path in job.outputs.values():
                files.check_writable(path)
        overwrites = check_clashes(self.jobs, steps, read)
        for table in self._tables:
            table.check(overwrites)
        shared = frozenset(name for name in inputs if len({each[name] for each in groups}) == 1)
        self._work = Work(secrets.token_hex(), document, shared, steps, requests)
        nodes = to_dict(replace(document, layout={}, notes={}))["nodes"]
        self._recipe = digest(version("kernelwire"), nodes, document.folder, steps)

    def _matched(
        self,
        globs: Mapping[str, str],
        patterns: Mapping[str, str],
        sweeps: Mapping[str, Sequence[Any]],
    ) -> dict[str, list[Path]]:
        """The files of each input that has wildcards, without the batch's own outputs."""
        found = {name: matches(text) for name, text in globs.items() if not _is_one(text)}
        firsts = [{"": path} for path in next(iter(found.values()), [])]
        jobs = jobs_of(firsts, patterns, sweeps, "")
        sources = {str(path): str(job.inputs[""]) for job in jobs for path in job.outputs.values()}
        own = self._journal.own_files(sources)
        own |= {identity(table.path) for table in self._tables if table.is_own}
        self.left_out = len(own & {identity(path) for paths in found.values() for path in paths})
        for name, paths in found.items():
            found[name] = [path for path in paths if identity(path) not in own]
            if not found[name]:
                raise FileError(f"only this batch's own outputs match {globs[name]}.")
        return found

    def run(
        self, scheduler: str | None = None, device: int | None = None, force: bool = False
    ) -> Iterator[JobResult]:
        """Each job's outcome as it comes. With `force`, those that are done run again."""
        left = []
        for job in self.jobs:
            if not force and (earlier := self._journal.earlier(job, self._recipe_of(job))):
                yield earlier
            else:
                left.append(job)
        if not left:
            return
        self._journal.begin(left)
        with Worker(device) as worker:
            for outcome in (
                cluster.outcomes(self._work, left, scheduler)
                if scheduler
                else local.outcomes(self._work, left, worker)
            ):
                self._journal.end(outcome, self._recipe_of(outcome.job))
                yield outcome
        remove_drafts(path for job in left for _, path in job.files(self._work.steps))

    def collect(self, outcomes: Sequence[JobResult]) -> list[Path]:
        """Write each collected table from the runs that did not fail, if there are any."""
        if not (done := [outcome.job for outcome in outcomes if not outcome.error]):
            return []
        varying = [name for name in self.jobs[0].inputs if name not in self._work.shared]
        for table in self._tables:
            table.write(done, varying)
        return [table.path for table in self._tables]

    def _recipe_of(self, job: Job) -> str:
        return digest(
            self._recipe, *(sorted(m.items()) for m in (job.inputs, job.params, job.outputs))
        )


def _runnable(document: Document, inputs: Collection[str], steps: Steps) -> Checked:
    """Refuses a graph that would fail in every job."""
    checked = resolve_valid(document)
    if steps == "all" and not checked.of_type("video"):
        raise GraphError("--steps all plays to the end of a video, and the graph has none.")
    for name in checked.inputs:
        node = checked.resolved.nodes[name]
        if not (name in inputs or node.params["path"] or node.literals or node.wires):
            raise GraphError(f"it has no value. Pass files with --input {name}=GLOB.", name)
    return checked


def _is_one(text: str) -> bool:
    """Whether it names one file or series. Path raises for a name that is too long."""
    return os.path.isfile(text) or files.is_dataset(Path(text))  # noqa: PTH113


def _expanded(texts: Mapping[str, str]) -> dict[str, str]:
    """A shell leaves the ~ of a quoted glob as it is."""
    return {name: os.path.expanduser(text) for name, text in texts.items()}  # noqa: PTH111
