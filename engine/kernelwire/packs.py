"""Files of nodes that the user names with `--pack`. No graph can name one.

They are listed in an environment variable, so that every worker process finds them too.
"""

import os
import sys
import traceback
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from .errors import FileError, GraphError

VARIABLE = "KERNELWIRE_PACKS"
MODULE_PREFIX = "kernelwire_pack_"

_loaded: set[Path] = set()


def add_file(path: Path) -> None:
    """Load it now, and in the processes that this one starts."""
    path = path.expanduser().absolute()
    _load(path)
    os.environ[VARIABLE] = os.pathsep.join(dict.fromkeys([*_named(), str(path)]))


def load_files() -> None:
    for name in _named():
        _load(Path(name))


def _named() -> list[str]:
    return [name for name in os.environ.get(VARIABLE, "").split(os.pathsep) if name]


def _load(path: Path) -> None:
    if path in _loaded:
        return
    if not path.is_file():
        raise FileError(f"there is no file of nodes {path}.")
    name = MODULE_PREFIX + path.stem
    loader = SourceFileLoader(name, str(path))
    spec = spec_from_file_location(name, path, loader=loader)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)
    # As a script may, it imports the modules beside it.
    sys.path.append(str(path.parent))
    _loaded.add(path)
    try:
        loader.exec_module(module)
    except Exception as error:
        _loaded.remove(path)
        raise GraphError(f"{path.name} cannot be loaded: {located(error, str(path))}") from error


def located(error: Exception, file: str) -> str:
    """An exception in words, with the last line of a user's file that it came through."""
    lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
    place = f" ({Path(file).name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{place}"
