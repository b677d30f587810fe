"""The preprocessor: includes, conditions, macros and placeholders.

The driver has one too, but ports and checks must be read from the expanded text before any driver
is involved, and no driver knows `#include`, `$X` or Godot's sections.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .constants import truth
from .macros import Macros
from .source import Place, Source, ask_for, fault
from .templates import SHADERS

MAX_BYTES = 2**20
MAX_INCLUDES = 1000
MAX_INCLUDE_DEPTH = 32

# What is in quotes, as an include or the text of HLSL's printf, holds no comment.
_COMMENT = re.compile(r'"[^\n"]*"|(//[^\n]*|/\*.*?(\*/|\Z))', re.DOTALL)
_DIRECTIVE = re.compile(r"\s*#\s*(\[\w*\]|\w*)\s*(.*)")
_LINE = re.compile(r'\s*(\d{1,9})\b\s*(?:"([^"\0]+)")?', re.ASCII)
_PLACEHOLDER = re.compile(r"\$\{(\w+)\}|\$(\w+)\$?")
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_SPECIALIZED = re.compile(
    r"(\bconstant_id\b[^;()]{0,200}\)\s*const\s+(?:\w+p\s+)?(\w+)\s+(\w+)\s*=)([^;]*)"
)
# What a copy from a web page leaves in code: wide and hard spaces, and marks with no width.
_ODD_SPACE = re.compile(r"[^\S\n]|[\u200b-\u200d\u2060\ufeff]")
# A macro that is one decimal number. With a suffix or a leading zero, another could not stand in.
_SETTING = re.compile(r"(\w+) +\(?(-?(?:0|[1-9]\d{0,8})|-?(?:\d+\.\d*|\.\d+)(?:e-?\d\d?)?f?)\)? *")
_RESERVED = ("GL_", "KW_", "HAS_", "__")


@dataclass
class _Branch:
    place: Place
    active: bool
    settled: bool
    has_else: bool = False


def read_file(path: Path, most: int = MAX_BYTES) -> bytes:
    """The bytes of a shader file, which must be a regular one of a sane size."""
    try:
        if not path.is_file():
            raise fault(None, f"there is no shader file {path}.")
        if path.stat().st_size > most:
            raise fault(None, f"{path} is larger than the {most:,} bytes a shader may have.")
        return path.read_bytes()
    except OSError as error:
        raise fault(None, f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path) -> str:
    # Only comments can hold more than ASCII, and those are dropped.
    return read_file(path).decode("utf-8-sig", errors="replace")


class Preprocessor:
    """Expands one shader. `note` is called with each file that it looks for, found or not."""

    def __init__(
        self,
        defines: Mapping[str, object] | None = None,
        include_dirs: Sequence[Path] = (),
        extensions: Iterable[str] = (),
        note: Callable[[Path], None] = lambda path: None,
    ) -> None:
        self._note = note
        self._folders = [*include_dirs, SHADERS]
        self._macros = Macros()
        self._given = {name.strip("${} "): spelled(v) for name, v in (defines or {}).items()}
        self._fixed: set[str] = set()
        self._once: set[Path] = set()
        self._lines: list[str] = []
        self._places: list[Place] = []
        self._extensions: list[str] = []
        self._unfilled: dict[str, Place] = {}
        self._comments: dict[Place, str] = {}
        self._settings: dict[str, int | float | None] = {}
        self._own: set[str] = set()
        self._version = 430
        self._bytes = self._includes = 0
        # The checks count as defined, so that `#ifndef KW_ASSERT` can hold a stand-in.
        known = ["__FILE__ 0", "__VERSION__ 430", "KW_ASSERT KW_ASSERT", "KW_PRINT KW_PRINT"]
        for definition in [*known, *(f"{name} 1" for name in ("GL_core_profile", *extensions))]:
            self._define(definition, None)
        for name, value in self._given.items():
            self._fixed.add(self._define(f"{name} {value}", None))

    def run(self, text: str, file: Path | None = None) -> Source:
        self._file(text, file, (file,))
        self._ask()
        for line, place in zip(self._lines, self._places, strict=True):
            if odd := re.search(r"[^ -~]|[#$@`'\"\\]", line):
                raise fault(place, f"the character {odd[0]!r} cannot stand in GLSL code.")
        places = tuple(self._places) or (Place(file, 1),)
        macros = {
            name: value
            for name, value in self._settings.items()
            if not name.startswith(_RESERVED) and (value is not None or name not in self._own)
        }
        text, extensions = "\n".join(self._lines), tuple(self._extensions)
        return Source(text, places, self._version, extensions, self._comments, macros)

    def _file(self, text: str, file: Path | None, chain: tuple[Path | None, ...]) -> None:
        self._bytes += len(text)
        if self._bytes > MAX_BYTES:
            raise fault(None, f"the shader and its includes are more than {MAX_BYTES:,} bytes.")
        text, comments = without_comments(text, file)
        for match in _PLACEHOLDER.finditer(text):
            # The value for $X is not meant for a block or a variable that is called X.
            if (name := match[1] or match[2]) in self._fixed:
                self._release(name)
        branches: list[_Branch] = []
        in_section = True
        # What `#line` has made of this file's name and numbers.
        named, shift = file, 0
        for line, word, rest in _parts(text):
            place = Place(named, line + shift)
            active = in_section and (not branches or branches[-1].active)
            if word in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
                self._branch(word, rest, place, branches, active)
            elif word and word.startswith("["):
                in_section = word == "[compute]"
            elif active and word is None:
                for number in comments.keys() & range(line, line + rest.count("\n") + 1):
                    self._comments[Place(named, number + shift)] = comments[number]
                self._code(self._filled(rest, place), place)
            elif active and word == "line":
                if asked := _LINE.match(self._macros.expand(rest, place)):
                    shift = int(asked[1]) - line - 1
                    named = _beside(file, asked[2]) if asked[2] else named
            elif active and word:
                self._directive(word, self._filled(rest, place), place, chain)
        if branches:
            raise fault(branches[-1].place, "this #if has no #endif.")

    def _code(self, text: str, place: Place) -> None:
        def specialize(match: re.Match[str]) -> str:
            start, kind, name, default = match.groups()
            if name not in self._given:
                return match[0]
            self._release(name)
            return f"{start} {kind}({self._given[name]})" + "\n" * default.count("\n")

        lines = self._macros.expand(_SPECIALIZED.sub(specialize, text), place).split("\n")
        for number, line in enumerate(lines, place.line):
            if line.strip():
                self._lines.append(line.rstrip())
                self._places.append(Place(place.file, number))

    def _branch(
        self, word: str, rest: str, place: Place, branches: list[_Branch], active: bool
    ) -> None:
        if word.startswith("if"):
            branches.append(_Branch(place, False, settled=not active))
        elif not branches or (branches[-1].has_else and word != "endif"):
            raise fault(place, f"this #{word} belongs to no #if.")
        if word == "endif":
            branches.pop()
            return
        branch = branches[-1]
        branch.has_else = word == "else"
        branch.active = not branch.settled and self._holds(word, rest, place)
        branch.settled |= branch.active

    def _holds(self, word: str, condition: str, place: Place) -> bool:
        if word == "else":
            return True
        if word in ("ifdef", "ifndef"):
            name = condition.partition(" ")[0]
            if name.isidentifier() and not place.in_library:
                self._settings.setdefault(name, None)
            return (name in self._macros.known) == (word == "ifdef")
        condition = self._filled(condition, place)
        self._ask()
        condition = _DEFINED.sub(
            lambda match: str(int((match[1] or match[2]) in self._macros.known)), condition
        )
        return truth(self._macros.expand(condition, place), place)

    def _directive(
        self, word: str, rest: str, place: Place, chain: tuple[Path | None, ...]
    ) -> None:
        if word == "pragma" and (pragma := re.match(r"(include|once)\b(.*)", rest)):
            word, rest = pragma.groups()
        match word:
            case "define":
                self._define(rest, place)
            case "undef":
                self._release(rest.strip())
            case "include":
                self._include(rest, place, chain)
            case "once" if chain[-1]:
                self._once.add(chain[-1])
            case "version":
                self._set_version(rest, place)
            case "extension":
                if not (match := re.fullmatch(r"(\w+) *: *(\w+) *", rest, re.ASCII)):
                    raise fault(place, "write `#extension NAME : enable`.")
                if match[2] != "disable" and match[1] != "all":
                    self._extensions.append(match[1])
            case "error":
                raise fault(place, f"#error {rest}")
            # Godot puts its own macros at #VERSION_DEFINES.
            case "pragma" | "once" | "VERSION_DEFINES":
                pass
            case _:
                raise fault(place, f"there is no directive #{word}.")

    def _set_version(self, rest: str, place: Place) -> None:
        if not (match := re.match(r"(\d{3})\b *(\w*)", rest, re.ASCII)):
            self._ask()
            raise fault(place, f"{rest!r} is not a version of GLSL.")
        self._define(f"__VERSION__ {match[1]}", place)
        if match[2] == "es":
            self._define("GL_ES 1", place)
        # Desktop GLSL holds all of ES 3.1 from 4.50 on.
        self._version = 450 if match[2] == "es" else max(int(match[1]), 430)

    def _include(self, rest: str, place: Place, chain: tuple[Path | None, ...]) -> None:
        self._ask()
        if rest.strip() in self._macros.known:
            rest = self._macros.expand(rest, place)
        name = rest.strip(" ;()\"'<>").replace("\\", "/")
        path = self._find(name, place, chain[-1])
        if path in self._once:
            return
        if Place(path, 1).in_library:
            self._once.add(path)
        self._includes += 1
        if len(chain) > MAX_INCLUDE_DEPTH:
            loop = " → ".join(file.name for file in dict.fromkeys(chain) if file)
            raise fault(
                place, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep: {loop} → {name}."
            )
        if self._includes > MAX_INCLUDES:
            raise fault(place, f"the shader has more than {MAX_INCLUDES:,} includes.")
        self._file(read_text(path), path, (*chain, path))

    def _find(self, name: str, place: Place, file: Path | None) -> Path:
        folders = [file.parent, *self._folders] if file else self._folders
        # OpenGL's own include extension starts every name with a slash.
        for path in [folder / form for form in (name.lstrip("/"), name) for folder in folders]:
            try:
                self._note(path := path.resolve())
                if path.is_file():
                    return path
            except (OSError, ValueError, RuntimeError):
                continue
        raise fault(
            place, f"there is no file {name!r} to include. Add its folder to `include_dirs`."
        )

    def _define(self, definition: str, place: Place | None) -> str:
        name, macro = self._macros.read(definition, place)
        if place and not place.in_library:
            self._own.add(name)
            if match := _SETTING.fullmatch(definition):
                number = match[2].removesuffix("f")
                self._settings[name] = float(number) if "." in number else int(number)
        # The caller's value wins over the file's, which is then only a default.
        if name not in self._fixed:
            self._macros.known[name] = macro
        return name

    def _release(self, name: str) -> None:
        self._fixed.discard(name)
        self._macros.known.pop(name, None)

    def _filled(self, text: str, place: Place) -> str:
        def fill(match: re.Match[str]) -> str:
            name = match[1] or match[2]
            if name not in self._given and f"${name}" not in self._unfilled:
                line = place.line + text.count("\n", 0, match.start())
                self._unfilled[f"${name}"] = Place(place.file, line)
            self._bytes += len(self._given.get(name, ""))
            if self._bytes > MAX_BYTES:
                raise fault(place, f"placeholders expand to more than {MAX_BYTES:,} bytes.")
            return self._given.get(name, "0")

        return _PLACEHOLDER.sub(fill, text)

    def _ask(self) -> None:
        if self._unfilled:
            raise ask_for(list(self._unfilled), next(iter(self._unfilled.values())))


def _beside(file: Path | None, name: str) -> Path:
    """The file that a `#line` in `file` names."""
    path = Path(re.sub(r"\\+", "/", name))
    return file.parent / path if file else path


def spelled(value: object) -> str:
    """A value of `defines` as the text of its macro."""
    text = "1" if value is None else str(int(value) if isinstance(value, bool) else value)
    return " ".join(text.split())


def without_comments(text: str, file: Path | None) -> tuple[str, dict[int, str]]:
    """The text with continued lines joined and comments blanked, each line at its own number.

    It comes with what the last comment on each line said.
    """
    comments: dict[int, str] = {}
    lines: list[str] = []
    held: list[str] = []
    for line in [*re.split(r"\r\n?|\n", text), ""]:
        line = _ODD_SPACE.sub(lambda odd: " " if odd[0].isspace() else "", line).rstrip()
        held.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            lines += ["".join(held), *[""] * (len(held) - 1)]
            held = []
    text = "\n".join(lines)

    number, counted = 1, 0

    def blank(match: re.Match[str]) -> str:
        nonlocal number, counted
        number, counted = number + text.count("\n", counted, match.start()), match.start()
        if match[2] == "":
            raise fault(Place(file, number), "this comment is never closed.")
        if match[1]:
            comments[number] = match[1][2:].removesuffix("*/")
        return " " + "\n" * match[0].count("\n") if match[1] else match[0]

    return _COMMENT.sub(blank, text), comments


def _parts(text: str) -> Iterator[tuple[int, str | None, str]]:
    """(line, word, rest) for each directive, and (line, None, text) for the code between them."""
    code: list[str] = []
    for number, line in enumerate([*text.split("\n"), "#"], 1):
        if match := _DIRECTIVE.match(line):
            if code:
                yield number - len(code), None, "\n".join(code)
            code = []
            yield number, match[1], match[2]
        else:
            code.append(line)
