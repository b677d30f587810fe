"""The files of an HLSL or Slang shader, and what only their text says.

The compiler names no files when it fails, drops comments and the initialisers of uniforms, and
gives declarations no exact line. None of this needs a parser, and none of it decides what compiles.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ....glsl.preprocess import MAX_BYTES, MAX_INCLUDES, read_text, without_comments
from ....glsl.source import Place, fault
from ..given import ShaderText

_REFERENCE = re.compile(
    r'(?:#\s*include|\bimport|\b__include)\s*(?:["<]([^"<>\n]+)[">]|\s([\w.]+)\s*;)'
)
_TOKEN = re.compile(r"^[ \t]*#.*|\w+|\n|\S", re.MULTILINE)
_INITIALIZER = re.compile(r"(?:\s*\[[^]]*\])*\s*=((?:[^;,(){}]|\([^;()]*\)|\{[^;{}]*\})+)[;,]")


@dataclass(frozen=True)
class Declared:
    """`type` is only the word before the name."""

    name: str
    type: str
    place: Place
    initializer: str = ""


class Files:
    """`code` has the text of each file without its comments, the shader's own first."""

    def __init__(self, given: ShaderText) -> None:
        self._given = given
        self.code: dict[Path | None, str] = {}
        self.comments: dict[Place, str] = {}
        self._waiting: list[Path] = []
        self._read(given.file, given.text)
        self.follow([])

    def follow(self, paths: list[Path]) -> None:
        """Read these too, and all that they name."""
        self._waiting += paths
        while self._waiting:
            if (path := self._waiting.pop(0)) not in self.code:
                self._given.note(path)
                self._read(path, read_text(path))

    def _read(self, file: Path | None, text: str) -> None:
        if sum(map(len, self.code.values())) + len(text) > MAX_BYTES:
            raise fault(None, f"the shader and its includes are more than {MAX_BYTES:,} bytes.")
        if len(self.code) > MAX_INCLUDES:
            raise fault(None, f"the shader has more than {MAX_INCLUDES:,} includes.")
        self.code[file], comments = without_comments(text, file)
        self.comments |= {Place(file, line): said for line, said in comments.items()}
        folders = [file.parent, *self._given.folders] if file else self._given.folders
        for path, module in _REFERENCE.findall(self.code[file]):
            stem = module.replace(".", "/")
            names = [path.replace("\\", "/")] if path else [f"{stem}.slang"]
            names += [names[0].replace("_", "-")] if module else []
            self._look_for([folder / name for folder in folders for name in names])

    def _look_for(self, candidates: list[Path]) -> None:
        for path in candidates:
            with suppress(OSError, ValueError, RuntimeError):
                self._given.note(path := path.resolve())
                if path.is_file():
                    self._waiting.append(path)
                    return

    def declarations(self) -> dict[str, Declared]:
        """Where each name is first declared: as a global, else as a member or a parameter.

        The keys are the names as the compiler writes them.
        """
        found = [one for file, code in self.code.items() for one in _declarators(file, code)]
        declared: dict[str, Declared] = {}
        for _, own in sorted(found, key=lambda pair: pair[0]):
            declared.setdefault(_as_compiled(own.name), own)
        return declared


def _as_compiled(name: str) -> str:
    """A name as the compiler writes it before its number: never a reserved one."""
    prefix = "U" if name.startswith(("_S", "gl_")) else ""
    return prefix + re.sub("_+", "_", name).removesuffix("_")


def _declarators(file: Path | None, code: str) -> Iterator[tuple[int, Declared]]:
    """Each name between a type and the end of a declarator, and how deep in brackets it lies.

    The braces of a cbuffer or a namespace add no depth.
    """
    line, opened, is_open, before = 1, [0], False, ["", ""]
    for token in _TOKEN.finditer(code):
        word = token[0]
        if word == "\n" or word.lstrip().startswith("#"):
            line += word == "\n"
            continue
        kind, name = before
        if word in "[;:=,)" and name.isidentifier() and (kind.isidentifier() or kind in (">", ",")):
            value = _INITIALIZER.match(code, token.start(), token.start() + 1024)
            initializer = " ".join(value[1].split()) if value else ""
            yield opened[-1], Declared(name, kind, Place(file, line), initializer)
        if word in "({":
            opened.append(opened[-1] + (word == "(" or not is_open))
        elif word in ")}" and len(opened) > 1:
            opened.pop()
        is_open = word in ("cbuffer", "tbuffer", "namespace") or (is_open and word not in "{;")
        before = [name, word]
