"""Completing a word from the language's own and from the names that the text uses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .buffer import TextBuffer, TextPosition
from .languages import Kind, Language

# Of the lines that hold what was typed, only so many near the caret are searched for names.
_MOST_LINES = 300


class Candidate(NamedTuple):
    name: str
    kind: Kind
    detail: str = ""


@dataclass
class Completion:
    """The candidates for the word `typed`, which begins at `start`, and the one that is chosen."""

    start: TextPosition
    typed: str
    candidates: Sequence[Candidate]
    index: int = 0

    @property
    def chosen(self) -> str:
        return self.candidates[self.index].name

    def step(self, direction: int) -> None:
        self.index = (self.index + direction) % len(self.candidates)


def complete(buffer: TextBuffer, related: Iterable[str], least: int) -> Completion | None:
    """For the word before the caret, if that has `least` letters and is not in a comment.

    The text's names come first, the nearest at the top, then those of the `related` texts.
    """
    caret, language, start = buffer.caret, buffer.language, buffer.caret
    for column, text, kind in buffer.tokens(caret.line):
        if column < caret.column <= column + len(text) and kind != "operator":
            if kind in ("comment", "string", "number", "directive"):
                return None
            start = TextPosition(caret.line, column)
    typed = buffer.between(start, caret)
    if len(typed) < least:
        return None
    prefix = typed.lower()
    names = _own_names(buffer, start, prefix)
    names += [name for text in related for name in _names_in(text, language)]
    if not buffer.lines[start.line].endswith(".", 0, start.column):
        words = [*language.keywords, *language.types, *language.builtins]
        names += sorted(words, key=lambda word: (len(word), word))
    fitting = [name for name in dict.fromkeys(names) if name.lower().startswith(prefix)]
    if fitting in ([], [typed]):
        return None
    fitting.sort(key=lambda name: (name != typed, not name.startswith(typed)))
    candidates = [Candidate(n, language.kind_of(n), language.builtins.get(n, "")) for n in fitting]
    return Completion(start, typed, candidates)


def _own_names(buffer: TextBuffer, start: TextPosition, prefix: str) -> list[str]:
    lines = [line for line, text in enumerate(buffer.lines) if prefix in text.lower()]
    lines.sort(key=lambda line: abs(line - start.line))
    return [
        text
        for line in lines[:_MOST_LINES]
        for column, text, kind in buffer.tokens(line)
        if kind in ("name", "builtin") and (line, column) != start
    ]


@lru_cache(maxsize=32)
def _names_in(text: str, language: Language) -> list[str]:
    buffer = TextBuffer(text, language)
    tokens = (token for line in range(len(buffer.lines)) for token in buffer.tokens(line))
    return sorted({token.text for token in tokens if token.kind in ("name", "builtin")})
