"""The runs of a batch: which files go together, and where each run writes."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path
from typing import Any

from ...atomic import check_name
from ...errors import FileError, GraphError, suggest
from ...files import is_dataset, stem_of, suffix_of
from ...kernel.trace import Stamp
from ...overwrites import Overwrites
from ...runtime.cues import Steps
from ...runtime.writing import STEP

# Ends the key of a job's output that is its part of a collected table. No id has a space.
COLLECTED = " to collect"
_WILDCARDS = re.compile(r"[*?\[].*[*?\]]|[*?]")
_FIELD = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Job:
    """One run. Its paths are absolute, since another machine may do it."""

    label: str
    inputs: dict[str, Path]
    params: dict[str, Any]
    outputs: dict[str, Path]

    def files(self, steps: Steps) -> Iterator[tuple[str, Path]]:
        """Each file that it writes in so many passes, with the name of its output.

        How many "all" are is known only to the run, so after the first they are those that exist.
        """
        for name, path in self.outputs.items():
            passes = count() if steps == "all" else range(steps)
            for step in passes if STEP in str(path) else [0]:
                file = Path(str(path).replace(STEP, str(step)))
                if step and steps == "all" and not file.exists():
                    break
                yield name, file


@dataclass(frozen=True)
class JobResult:
    """How a job went. `values` are its results that are one number, and `stamps` say which
    versions of which files it read and wrote.
    """

    job: Job
    error: str | None = None
    skipped: bool = False
    seconds: float = 0
    values: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    stamps: dict[str, Stamp] = field(default_factory=dict)


def matches(pattern: str) -> list[Path]:
    """The files that a glob stands for."""
    # Path.glob takes no absolute pattern, and would match the hidden drafts of a killed write.
    paths = [Path(name) for name in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
    paths = [path for path in paths if not path.is_dir() or is_dataset(path)]
    if not paths or not _WILDCARDS.search(pattern):
        hint = ""
        if os.path.isdir(pattern):  # noqa: PTH112 (Path raises for a name that is too long.)
            hint = f" For a folder, write '{Path(pattern, '*')}'."
        elif "[" in pattern:
            hint = " For a [ in a name, write [[]."
        raise FileError(f"no file matches {pattern}.{hint}")
    return paths


def paired(globs: Mapping[str, str], matched: Mapping[str, list[Path]]) -> list[dict[str, Path]]:
    """The files of each run, paired by what the wildcards stood for.

    An input that is not among `matched` names one file, which is in all runs, after the others.
    """
    shared = {name: Path(text) for name, text in globs.items() if name not in matched}
    found = {
        name: [(_wildcard_text(globs[name], path), path) for path in paths]
        for name, paths in matched.items()
    }
    if len(found) < 2:
        return [{name: path, **shared} for name in found for _, path in found[name]] or [shared]
    keyed = {name: dict(pairs) for name, pairs in found.items()}
    for name, pairs in found.items():
        for key, path in pairs:
            if keyed[name][key] != path:
                raise FileError(f"{path} and {keyed[name][key]} would have the same partners.")
            if lacking := [other for other in keyed if key not in keyed[other]]:
                other = lacking[0]
                raise FileError(f"{path} has no partner among {globs[other]}, the input {other}.")
    keys = next(iter(keyed.values()))
    return [{name: paths[key] for name, paths in keyed.items()} | shared for key in keys]


def _wildcard_text(pattern: str, path: Path) -> str:
    """What a name has in the place of the pattern's wildcards."""
    # As Path spells it: with no "./" and no doubled slash.
    pattern = str(Path(pattern))
    wildcards = _WILDCARDS.search(pattern)
    assert wildcards
    tail = len(pattern) - wildcards.end()
    return str(path)[wildcards.start() : -(tail or len(path.name) - len(stem_of(path))) or None]


def absolute(path: Path) -> Path:
    return Path(os.path.realpath(path.parent), path.name)


def jobs_of(
    groups: Sequence[Mapping[str, Path]],
    patterns: Mapping[str, str],
    sweeps: Mapping[str, Sequence[Any]],
    title: str,
) -> list[Job]:
    """A job for each group of files with each combination of swept values."""
    jobs = []
    for files, values in product(groups, product(*sweeps.values())):
        first = next(iter(files.values()), Path(title))
        params = dict(zip(sweeps, values, strict=True))
        settings = [f"{key}={value}" for key, value in params.items()]
        label = " ".join([str(first), *settings] if files or not params else settings)
        outputs = {name: _filled(pattern, first, params) for name, pattern in patterns.items()}
        jobs.append(Job(label, {n: absolute(path) for n, path in files.items()}, params, outputs))
    return jobs


def _filled(pattern: str, source: Path, params: Mapping[str, Any]) -> Path:
    fields = {"stem": stem_of(source), "parent": absolute(source).parent.name, "step": STEP}
    named, ending = _FIELD.findall(pattern), ""
    lasts = [key.rpartition(".")[2] for key in params]
    for (key, value), last in zip(params.items(), lasts, strict=True):
        short = last if lasts.count(last) == 1 and last not in fields else key
        fields[key] = fields[short] = re.sub(r"[^\w.+-]+", "_", str(value)).strip("_")
        if key not in named and short not in named:
            ending += f"_{short}={fields[key]}"
    for name in named:
        if name not in fields:
            raise GraphError(f"{pattern}: there is no field {name!r}. {suggest(name, fields)}")
    path = Path(_FIELD.sub(lambda match: fields[match[1]], pattern))
    check_name(path)
    stem = path.name[: -len(suffix_of(path)) or None]
    return absolute(path.parent / f"{stem}{ending}{path.name.removeprefix(stem)}")


def check_clashes(jobs: Sequence[Job], steps: Steps, read: Iterable[Path]) -> Overwrites:
    """Refuses to write one file twice, or over a graph, a job's input or one that is `read`."""
    overwrites = Overwrites({*read, *(path for job in jobs for path in job.inputs.values())})
    advice = "Move it away, or choose another pattern for --output."
    for job in jobs:
        for name, path in job.files(steps):
            writer = f"{job.label} ({name})" if len(job.outputs) > 1 else job.label
            overwrites.check(path, advice=advice)
            if other := overwrites.claim(path, writer):
                raise FileError(
                    f"{other} and {writer} would both write {path}. "
                    "Tell them apart in --output with {stem} or {parent}."
                )
    return overwrites
