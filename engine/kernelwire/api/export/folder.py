"""Writing an export, so that at every moment the folder runs the old graph or the new one."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from ... import files
from ...atomic import replacing
from ...errors import FileError
from ...overwrites import Overwrites

_OURS = re.compile(r"\w+-[0-9a-f]{12}\.(comp|spv|npy)")
_MARKS = {"run.py": b"Kernelwire exported", "plan.json": b'"kernelwire_export"'}
LINE = 120


def check_folder(folder: Path) -> None:
    """Refuses to replace a run.py or a plan.json that is someone's own."""
    for name, mark in _MARKS.items():
        with suppress(OSError), files.inside(folder, name).open("rb") as file:
            if mark not in file.read(200):
                raise FileError(f"{folder / name} is not from an export. Choose another folder.")


def write_folder(
    folder: Path, plan: Mapping[str, Any], parts: Mapping[str, bytes], read: Iterable[Path]
) -> None:
    """The parts of an earlier export are removed, but for those that this one has `read`."""
    runner = package_files("kernelwire.gpu").joinpath("standalone.py").read_bytes()
    # The plan comes last, since it is what names the parts.
    contents = {**parts, "run.py": runner, "plan.json": f"{_laid_out(plan, 0)}\n".encode()}
    overwrites = Overwrites(read)
    for name in contents:
        # A part is named for its contents, so writing it again changes nothing.
        overwrites.check(files.inside(folder, name), allow_read=name in parts)
    for name, data in contents.items():
        with replacing(files.inside(folder, name)) as draft:
            draft.write_bytes(data)
    for path in [*folder.glob("shaders/*"), *folder.glob("data/*")]:
        name = path.relative_to(folder).as_posix()
        if _OURS.fullmatch(path.name) and name not in parts:
            with suppress(OSError, FileError):
                overwrites.check(path)
                files.inside(folder, name).unlink()


def _laid_out(value: Any, depth: int) -> str:
    """JSON in which whatever fits on a line has one."""
    line, indent = json.dumps(value), "\n" + "  " * depth
    if len(line) + len(indent) <= LINE or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        rows = [_laid_out(item, depth + 1) for item in value]
    else:
        rows = [f"{json.dumps(str(k))}: {_laid_out(v, depth + 1)}" for k, v in value.items()]
    return f"{line[0]}{indent}  " + f",{indent}  ".join(rows) + f"{indent}{line[-1]}"
