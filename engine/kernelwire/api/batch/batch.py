"""`Batch`: checks a call as a whole, then runs the jobs that are not done yet."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from ... import files
from ...errors import GraphError
from ...graph import Document, overridden, to_dict
from ...runtime.bodies import resolve_deeply
from ...runtime.cache import digest
from ..needed import check_names
from . import cluster, local
from .jobs import Job, Outcome, gathered, jobs_of
from .journal import Journal
from .pipeline import Work


class Batch:
    """`inputs` are globs, `outputs` patterns and `sweeps` lists of values, each by name.

    Whatever is wrong with the call or the graph is raised here, before anything is written.
    """

    def __init__(
        self,
        document: Document,
        inputs: Mapping[str, str],
        outputs: Mapping[str, str],
        sweeps: Mapping[str, Sequence[Any]],
        steps: int = 1,
    ) -> None:
        check_names(document, inputs, outputs)
        written = document.of_type("output")
        if not outputs:
            example = f"{next(iter(written), 'NAME')}='out/{{stem}}.npy'"
            raise GraphError(f"say what to write, as in --output {example}.")
        # Every job would write the files that the graph names over those of the last.
        document = overridden(document, {f"{id}.path": None for id in written})
        self._journal = Journal(outputs.values())
        groups = gathered(inputs, self._journal.made)
        self.jobs = jobs_of(groups, outputs, sweeps, (document.path or document.folder).name)
        for job in self.jobs[: len(self.jobs) // len(groups)]:
            resolved = resolve_deeply(overridden(document, job.params)).resolved
            resolved.check()
            for name in set(document.of_type("input", "image")) - inputs.keys():
                node = resolved.nodes[name]
                if not (node.params["path"] or node.literals or node.wires):
                    raise GraphError(f"it has no value. Pass files with --input {name}=GLOB.", name)
        for job in self.jobs:
            for path in job.outputs.values():
                files.check_writable(path)
        shared = frozenset(name for name in inputs if len({each[name] for each in groups}) == 1)
        self._work = Work(secrets.token_hex(), document, shared, steps)
        nodes = to_dict(replace(document, layout={}, notes={}))["nodes"]
        self._recipe = digest(version("kernelwire"), nodes, document.folder, steps)

    def run(
        self, scheduler: str | None = None, device: int | None = None, force: bool = False
    ) -> Iterator[Outcome]:
        """Each job's outcome as it comes. With `force`, those that are done run again."""
        left = []
        for job in self.jobs:
            if not force and (earlier := self._journal.earlier(job, self._recipe_of(job))):
                yield earlier
            else:
                left.append(job)
        if not left:
            return
        for outcome in (
            cluster.outcomes(self._work, left, scheduler)
            if scheduler
            else local.outcomes(self._work, left, device)
        ):
            if outcome.error is None:
                self._journal.note(outcome, self._recipe_of(outcome.job))
            yield outcome

    def _recipe_of(self, job: Job) -> str:
        return digest(
            self._recipe, *(sorted(m.items()) for m in (job.inputs, job.params, job.outputs))
        )
