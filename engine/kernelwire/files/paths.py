"""Where the files that a graph names lie."""

import os
from pathlib import Path, PureWindowsPath

from ..atomic import check_name
from ..errors import FileError


def located(folder: Path, name: str) -> Path:
    """The file that a graph in `folder` reads as `name`, whichever slashes it was typed with."""
    return folder / _portable(name)


def inside(folder: Path, name: str) -> Path:
    """The place of the output that a graph calls `name`, which cannot leave `folder`."""
    path = folder / _portable(name)
    # Windows' rules know drives as well as roots, so a graph is judged alike on every system.
    typed = PureWindowsPath(name)
    if typed.anchor or ".." in typed.parts:
        raise FileError(
            f"{name} is outside the output folder. A graph names its outputs relative to that "
            "folder, without '..'; choose another place with --output or --output-dir."
        )
    check_name(path)
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise FileError(f"{name} leads outside the output folder through a link.")
    return path


def suffix_of(path: Path) -> str:
    """What chooses a file's format, in lower case."""
    return ".nii.gz" if path.name.lower().endswith(".nii.gz") else path.suffix.lower()


def stem_of(path: Path) -> str:
    """The name without that suffix. A series' folder may have dots in its name, and has none."""
    suffix = suffix_of(path)
    if suffix != ".zarr" and os.path.isdir(path):  # noqa: PTH112 (Path raises for a long name.)
        return path.name
    return path.name[: -len(suffix) or None]


def _portable(name: str) -> str:
    if not name.strip() or any(letter < " " or "\ud800" <= letter <= "\udc7f" for letter in name):
        # In JSON, the "\n" of "data\new.png" is a line break.
        raise FileError(f"{name!r} is not a file name. Write a path with / or with \\\\.")
    return name.replace("\\", "/")
