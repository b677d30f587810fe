"""A user's shader, loaded from a file or from text, and kept until one of its files changes."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import KernelwireError
from ..glsl import spirv
from ..glsl.preprocess import read_file, read_text, without_comments
from ..glsl.source import ShaderError, fault
from ..ir.limits import Triple
from ..kernel.trace import Stamp, current, stamp
from ..lru import LruCache
from .languages import shadertoy
from .languages.detection import SUFFIXES, Language, language_of
from .languages.given import ShaderText
from .text.interface import Interface, Resource
from .text.layout import Slot, probe, slots
from .text.shader import ParsedShader

if TYPE_CHECKING:
    from .text.module import Module

SHADER_SUFFIXES = (".comp", ".glsl", ".spv", ".cs", ".csh", ".compute", ".wgsl", *SUFFIXES)
KEPT = 256
# A module is larger than its source.
MAX_MODULE_BYTES = 2**22


@dataclass(frozen=True)
class Recipe:
    """All that a shader's interface depends on. Paths are relative to `folder`."""

    folder: Path
    file: str | None = None
    source: str | None = None
    entry: str = "main"
    include_dirs: tuple[str, ...] = ()
    # With each value's repr, since 1, 1.0 and True are equal keys that are written differently.
    defines: tuple[tuple[str, Any, str], ...] = ()
    extensions: frozenset[str] = frozenset()
    language: Language = "auto"
    # Whether HLSL and Slang keep their lines and variables, for checked mode and the debugger.
    marked: bool = False

    @classmethod
    def of(
        cls, params: Mapping[str, Any], folder: Path, wired: Collection[str] | None = None
    ) -> "Recipe":
        """For a `kernel` node's parameters. Without `wired`, optional ports count as wired."""
        optional, folders = (_listed(params.get(name)) for name in ("optional", "include_dirs"))
        wired = optional if wired is None else wired
        has = {f"HAS_{name}": int(name in wired) for name in (*optional, *wired)}
        file, source = params.get("file") or None, params.get("source") or None
        entry, language = params.get("entry") or "main", params.get("language", "auto")
        recipe = cls(folder, file, source, entry, folders, language=language)
        return recipe.defining(has | (params.get("defines") or {}))

    def defining(self, defines: Mapping[str, Any]) -> "Recipe":
        for name, value in defines.items():
            if not isinstance(value, int | float | str | None):
                raise fault(None, f"the macro {name} takes a number or text, and cannot be wired.")
        added = ((name, value, repr(value)) for name, value in sorted(defines.items()))
        return replace(self, defines=(*self.defines, *added))


@dataclass(frozen=True, eq=False)
class Program:
    """GLSL or SPIR-V `code`, and the files that it was read from."""

    code: "ParsedShader | Module"
    files: Mapping[Path, Stamp] = field(default_factory=dict)
    # What it was written in.
    language: Language = "glsl"

    @property
    def interface(self) -> Interface:
        return self.code.interface

    @lru_cache(maxsize=KEPT)  # noqa: B019 (It holds no more programs than `load` does.)
    def at(self, local: Triple) -> "Program":
        """The program with another local size."""
        if not isinstance(self.code, ParsedShader) or local == self.interface.local:
            return self
        return replace(self, code=ParsedShader(self.code.source, self.code.entry, local))

    def slots(self, block: Resource) -> list[Slot]:
        """Where the numbers of a block lie. For GLSL, this asks the driver."""
        if not isinstance(self.code, ParsedShader):
            return self.code.slots[block]
        try:
            return slots(block, current().compiled(_probe(block)))
        except KernelwireError as error:
            if not hasattr(error, "log"):
                raise
            said = error.log.splitlines()[0].rpartition("error")[2].strip(": ")
            raise fault(block.place, f"the driver refuses this block: {said}") from None


_probe = lru_cache(maxsize=4 * KEPT)(probe)
_loaded: LruCache[Recipe, Program] = LruCache(KEPT)


def load(recipe: Recipe, constants: Mapping[str, Any] | None = None) -> Program:
    """The program, in which any of `constants` that names a specialization constant sets it."""
    program = _loaded.get(recipe)
    if program is None or any(stamp(path) != seen for path, seen in program.files.items()):
        program = _loaded.put(recipe, _read(recipe))
    own = {
        name: value
        for name, value in (constants or {}).items()
        if name in program.interface.constants
    }
    plain = {name: value for name, value in own.items() if isinstance(value, int | float)}
    return load(recipe.defining(plain)) if plain else program


def _read(recipe: Recipe) -> Program:
    if (recipe.file is None) == (recipe.source is None):
        raise fault(None, "give the shader as `file` or as `source`: one of the two.")
    files: dict[Path, Stamp] = {}

    def note(path: Path) -> None:
        # Before the file is read, so that a save in between is not missed.
        files.setdefault(path, stamp(path))

    defines = {name: value for name, value, _ in recipe.defines}
    folders: Sequence[Path] = [recipe.folder / _portable(name) for name in recipe.include_dirs]
    try:
        if recipe.file is None:
            path, text, folders = None, recipe.source or "", [recipe.folder, *folders]
        else:
            note(path := (recipe.folder / _portable(recipe.file)).absolute())
            if path.suffix.lower() == ".spv":
                from .text.module import Module

                spirv.validate(binary := read_file(path, MAX_MODULE_BYTES))
                return Program(Module(binary, recipe.entry, defines), files)
            text = read_text(path)
        code, language = _parsed(ShaderText(text, path, folders, defines, note), recipe)
        return Program(code, files, language)
    except KernelwireError as error:
        failure = (
            error if isinstance(error, ShaderError) else fault(None, f"{recipe.file}: {error}")
        )
        failure.files = tuple(files)
        raise failure from None


def _parsed(given: ShaderText, recipe: Recipe) -> tuple[ParsedShader, Language]:
    language, source = recipe.language, None
    if language == "auto":
        # Another language may not pass GLSL's preprocessor, and its own front end will say why.
        with suppress(ShaderError):
            source = given.expanded(recipe.extensions)
        code = source.text if source else without_comments(given.text, given.file)[0]
        language = language_of(code, given.file, recipe.entry)
    if language == "glsl":
        return ParsedShader(source or given.expanded(recipe.extensions), recipe.entry), language
    if language == "shadertoy":
        return ParsedShader(shadertoy.translate(given)), language
    from .languages import slang

    if recipe.marked:
        # Marks are placed without a parser, which odd macros may mislead.
        with suppress(ShaderError, LookupError, ValueError):
            source = slang.translate(given, recipe.entry, language == "hlsl", marked=True)
            return ParsedShader(source), language
    return ParsedShader(slang.translate(given, recipe.entry, language == "hlsl")), language


def _listed(names: Any) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names or ()))


def _portable(name: str) -> str:
    """A path as Windows writes it works elsewhere too."""
    return name.replace("\\", "/")
