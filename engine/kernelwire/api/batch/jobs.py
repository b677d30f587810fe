"""The runs of a batch: which files go together, and where each run writes."""

import glob
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from ...errors import FileError, GraphError, suggest
from ...kernel.trace import Stamp

_WILDCARDS = re.compile(r"[*?\[].*[*?\]]|[*?]")
_FIELD = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Job:
    """One run. Its paths are absolute, since another machine may do it."""

    label: str
    inputs: dict[str, Path]
    params: dict[str, Any]
    outputs: dict[str, Path]


@dataclass(frozen=True)
class Outcome:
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


def gathered(globs: Mapping[str, str], made: Collection[str]) -> list[dict[str, Path]]:
    """The files of each run. An input without wildcards is in all of them, after the others.

    Files are paired by what the wildcards stood for. Those in `made`, which an earlier batch
    wrote among its inputs, are left out.
    """
    shared, found = {}, {}
    for name, text in globs.items():
        pattern = os.path.expanduser(text)  # noqa: PTH111 (Path would drop a leading "./".)
        if Path(pattern).is_file():
            shared[name] = Path(pattern)
        else:
            found[name] = _matches(pattern, made)
    if len(found) < 2:
        return [{name: path, **shared} for name in found for _, path in found[name]] or [shared]
    keyed = {name: dict(pairs) for name, pairs in found.items()}
    for name, pairs in found.items():
        for key, path in pairs:
            if keyed[name][key] != path:
                raise FileError(f"{path} and {keyed[name][key]} would have the same partners.")
            for other in (other for other in keyed if key not in keyed[other]):
                raise FileError(f"{path} has no partner among {globs[other]}, the input {other}.")
    keys = next(iter(keyed.values()))
    return [{name: paths[key] for name, paths in keyed.items()} | shared for key in keys]


def _matches(pattern: str, made: Collection[str]) -> list[tuple[str, Path]]:
    # Path.glob takes no absolute pattern, and would match the hidden drafts of a killed write.
    names = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    names = [name for name in names if not Path(name).is_dir()]
    names = [name for name in names if str(absolute(Path(name))) not in made]
    wildcards = _WILDCARDS.search(pattern)
    if not names or not wildcards:
        hint = f" For a folder, write '{Path(pattern, '*')}'." * Path(pattern).is_dir()
        raise FileError(f"no file matches {pattern}.{hint}")
    start, tail = wildcards.start(), len(pattern) - wildcards.end()
    return [(name[start : -(tail or len(Path(name).suffix)) or None], Path(name)) for name in names]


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
        label = " ".join([str(first)] * bool(files or not params) + settings)
        outputs = {name: _filled(pattern, first, params) for name, pattern in patterns.items()}
        jobs.append(Job(label, {n: absolute(path) for n, path in files.items()}, params, outputs))
    _check_clashes(jobs)
    return jobs


def _filled(pattern: str, source: Path, params: Mapping[str, Any]) -> Path:
    fields = {"stem": source.stem, "parent": absolute(source).parent.name, "step": "{step}"}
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
    path = Path(_FIELD.sub(lambda match: fields[match[1]], pattern)).expanduser()
    return absolute(path.parent / f"{path.stem}{ending}{path.suffix}")


def _check_clashes(jobs: Sequence[Job]) -> None:
    read = {os.path.realpath(path) for job in jobs for path in job.inputs.values()}
    writers: dict[str, str] = {}
    for job in jobs:
        for name, path in job.outputs.items():
            place = os.path.realpath(path)
            writer = f"{job.label} ({name})" if len(job.outputs) > 1 else job.label
            if place in read:
                raise FileError(f"{writer} would write over the input {path}.")
            if place in writers:
                raise FileError(
                    f"{writers[place]} and {writer} would both write {path}. "
                    "Tell them apart in --output with {stem} or {parent}."
                )
            writers[place] = writer
