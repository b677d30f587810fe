"""Kernel templates: Jinja2 files whose `#include` lines name files under shaders/."""

import re
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from platformdirs import user_cache_path

from ..errors import NodeError

# Resolved as included files are, since the install may lie behind a link or on a mapped drive.
SHADERS = Path(str(files("kernelwire.shaders"))).resolve()

_INCLUDE = re.compile(r'^[ \t]*#include "([^"]+)"[ \t]*$', re.MULTILINE)


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling templates is a tenth of a short run. Where none can be kept, it is done anew."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _environment(folder: Path) -> jinja2.Environment:
    kept = user_cache_path("kernelwire") / f"templates-{jinja2.__version__}"
    return jinja2.Environment(
        bytecode_cache=_CompiledTemplates(str(kept)) if folder == SHADERS else None,
        loader=jinja2.FileSystemLoader([folder, SHADERS], encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def render(template: str | Path, **variables: Any) -> str:
    """Fill in a template: a path under shaders/, or the full path of a node pack's own file."""
    path = Path(template)
    folder, name = (path.parent, path.name) if path.is_absolute() else (SHADERS, path.as_posix())
    try:
        return _environment(folder).get_template(name).render(variables)
    except jinja2.TemplateError as error:
        raise NodeError(f"the template {name} cannot be filled in: {error!r}") from None


@cache
def library(name: str) -> str:
    """The text of a file under shaders/."""
    try:
        return (SHADERS / name).read_text(encoding="utf-8")
    except OSError:
        raise NodeError(f"there is no shader file {name!r} to include.") from None


def expand(source: str, included: set[str]) -> str:
    """Put each included file in place of its `#include`, once; `included` grows."""

    def replace(match: re.Match[str]) -> str:
        if match[1] in included:
            return ""
        included.add(match[1])
        return expand(library(match[1]), included)

    return _INCLUDE.sub(replace, source)
