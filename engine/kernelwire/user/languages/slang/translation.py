"""From the user's text to the compiler, and from its GLSL back to the user's lines and names."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....glsl.names import escaped
from ....glsl.preprocess import Preprocessor, spelled
from ....glsl.source import Place, ShaderError, Source
from ....glsl.syntax import Syntax
from ....glsl.templates import SHADERS, render
from ...text.vulkan import without_attributes
from ..given import ShaderText
from .compiler import CompileRequest, compile_to_glsl, library
from .files import Declared, Files
from .interface import redeclared
from .marking import Marker

_PRELUDE = "user/prelude.slang"
# The name of a node's own `source`, which lies in no file.
_NO_FILE = "kw_source"
_KERNEL = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+kernel[ \t]+(\w+)(.*)", re.MULTILINE)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+).*", re.MULTILINE)
# A bracket, or the space before a statement that starts with `const` and has a value.
_CONSTANT = re.compile(r"[(){}]|(?:^|(?<=;))([ \t]*)(?=const\s(?!\s*static\b)[^;(){=]*=)", re.M)
# The compiler numbers every name, and calls its own temporaries _S1, _S2 and so on.
_NUMBERED = re.compile(r"\b(?:(?!gl_)(\w+)_(\d+)|_(S\d+))\b")


def translate(given: ShaderText, entry: str, is_hlsl: bool, marked: bool = False) -> Source:
    """A `marked` translation keeps each statement on its line, and its variables to be seen."""
    library()
    files = Files(given)
    marker = Marker(files.code, list(given.folders)) if marked else None
    job = _job(given, files, entry, is_hlsl, marker)

    def place(name: str, line: int) -> Place:
        path = Path(name)
        if path.name == _NO_FILE or path == given.file:
            return Place(given.file, line)
        if path.name.endswith(".meta.slang") or path.name == Path(_PRELUDE).name:
            return Place(SHADERS / _PRELUDE, 1)
        return Place(path.resolve(), line)

    glsl, read = compile_to_glsl(job, place)
    files.follow([path.resolve() for path in read if path.is_file()])
    declared, source = files.declarations(), Preprocessor().run(_printing(glsl))
    places = {own: place(str(own.file or _PRELUDE), own.line) for own in set(source.places)}
    source = replace(
        source,
        text=_renamed(source.text, declared),
        places=tuple(places[own] for own in source.places),
        comments=files.comments,
        macros=_settings(files.code[given.file]),
        transposed=True,
        marks=tuple(marker.marks) if marker else (),
    )
    return redeclared(Syntax(without_attributes(source)), declared.values())


def _job(
    given: ShaderText, files: Files, entry: str, is_hlsl: bool, marker: Marker | None
) -> CompileRequest:
    own, *includes = files.code.values()
    # Unity lists a file's kernels, each with the macros that it is compiled with.
    kernels = dict(_KERNEL.findall(own))
    if entry == "main" and entry not in kernels:
        entry = next(iter(kernels), entry)
    pairs = (macro.partition("=") for macro in kernels.get(entry, "").split())
    defines = {name: value or "1" for name, _, value in pairs}
    defines |= {name: spelled(value) for name, value in given.defines.items()}
    # Wiring a port defines HAS_<port>, which should compile nothing again if it goes unused.
    everything = "\n".join(files.code.values())
    words = set(re.findall(r"\w+", everything))
    defines = {n: v for n, v in defines.items() if n in words or not n.startswith("HAS_")}
    path = (given.file or given.folders[0].absolute() / _NO_FILE).as_posix()
    has_typed_buffer = bool(re.search(r"\bBuffer\s*<", everything))
    prelude = render(
        _PRELUDE,
        is_hlsl=is_hlsl,
        is_marked=bool(marker),
        has_typed_buffer=has_typed_buffer,
        defines=defines,
    )
    # The caller's value wins over the file's, which is then only a default.
    text = _DEFINE.sub(lambda line: "" if line[1] in given.defines else line[0], own)
    text = _constants_static(text) if is_hlsl else text
    text = marker.marked(text, given.file, path) if marker else text
    text = f'#line 1 "{_PRELUDE}"\n{prelude}#line 1 "{path}"\n{text}'
    return CompileRequest(text, path, entry, tuple(map(str, given.folders)), tuple(includes))


def _printing(glsl: str) -> str:
    """`printf` is checked mode's KW_PRINT, which labels its values itself."""
    glsl = re.sub(r'debugPrintfEXT\("(?:\\.|[^"\\])*",?', "KW_PRINT(", glsl)
    return re.sub(r"#extension GL_EXT_debug_printf.*", "", glsl)


def _constants_static(code: str) -> str:
    """A global `const` with a value is a uniform in HLSL and an error in Slang. It means itself."""
    depth = 0

    def static(match: re.Match[str]) -> str:
        nonlocal depth
        depth += (match[0] in ("{", "(")) - (match[0] in ("}", ")"))
        return f"{match[0]}static " if depth == 0 and match[1] is not None else match[0]

    return _CONSTANT.sub(static, code)


def _renamed(text: str, declared: Mapping[str, Declared]) -> str:
    def rename(match: re.Match[str]) -> str:
        name, number, temporary = match.groups()
        if temporary:
            return f"kw_{temporary}"
        name = name.removeprefix("entryPointParams_")
        return escaped(declared[name].name if name in declared else name, int(number))

    return _NUMBERED.sub(rename, text)


def _settings(code: str) -> Mapping[str, int | float | None]:
    """The macros of the shader's own file that a user might set."""
    with suppress(ShaderError):
        return Preprocessor().run("\n".join(line[0] for line in _DEFINE.finditer(code))).macros
    return {}
