"""Where files are, from a graph's point of view."""

import os
from importlib.resources import files
from pathlib import Path

from ..engine import Document

EXAMPLES = Path(str(files("kernelwire.graphs"))).resolve()


def is_bundled(path: Path) -> bool:
    """Whether it belongs to the examples, which are installed and so never written unasked."""
    return Path(os.path.realpath(path)).is_relative_to(EXAMPLES)


def file_name(document: Document, path: Path) -> str:
    """What a parameter of this graph calls a file."""
    folder = document.folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
