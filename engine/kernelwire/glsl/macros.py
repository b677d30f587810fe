"""Macro expansion, by the rules of C, with a bound on the work that it may take."""

import re
from dataclasses import dataclass

from .source import Place, fault

MAX_TOKENS = 500_000
MAX_NESTING = 64
_MAX_PASTED = 1024

_TOKEN = re.compile(
    r"\n|[^\S\n]+|[A-Za-z_]\w*|\.?\d(?:[eE][+-]|[\w.])*|##|<<=?|>>=?|\+\+|--|&&|\|\||\^\^"
    r"|[-+*/%&|^<>=!]=|.",
    re.ASCII,
)
_DEFINITION = re.compile(r"([A-Za-z_]\w*)(?:\(([^)]*)\))?(.*)", re.ASCII | re.DOTALL)


class _Spent(str):
    """A macro's name that was met inside its own expansion, and so is never expanded again."""


class _End(str):
    """Marks where the expansion of the macro with this name ends."""


@dataclass(frozen=True)
class Macro:
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]


class Macros:
    """The macros in force at some point of a shader."""

    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}
        self._open: set[str] = set()
        self._spent = 0
        self._file = Place(None, 1).file
        self._line = 1

    def read(self, definition: str, place: Place | None) -> tuple[str, Macro]:
        """The name and the macro in the text that follows `#define`."""
        match = _DEFINITION.fullmatch(definition.strip())
        if not match:
            raise fault(place, f"a macro needs a name, and {definition.strip()!r} has none.")
        name, listed, body = match.groups()
        parameters = None
        if listed is not None:
            parameters = tuple(listed.replace("...", "__VA_ARGS__").replace(",", " ").split())
        # Space around ## means nothing, and pasting is simpler without it.
        body = "##".join(part.strip() for part in body.split("##"))
        return name, Macro(parameters, tuple(_TOKEN.findall(body)))

    def expand(self, text: str, place: Place) -> str:
        """`text`, which starts at `place`, with its macros expanded and as many lines as before."""
        self._file, self._line = place.file, place.line
        return "".join(self._expand(_TOKEN.findall(text), 0))

    @property
    def _place(self) -> Place:
        return Place(self._file, self._line)

    def _expand(self, tokens: list[str], depth: int) -> list[str]:
        if depth > MAX_NESTING:
            raise fault(self._place, f"macro calls are nested more than {MAX_NESTING} deep.")
        waiting, done = tokens[::-1], []
        while waiting:
            token = waiting.pop()
            if isinstance(token, _End):
                self._open.discard(token)
            elif token == "__LINE__":
                done.append(str(self._line))
            elif token not in self.known or isinstance(token, _Spent):
                self._line += token == "\n"
                done.append(token)
            elif token in self._open:
                done.append(_Spent(token))
            elif self.known[token].parameters is None or _is_called(waiting):
                body = self._call(token, waiting, depth)
                self._open.add(token)
                # The spaces keep `-N` from becoming `--1`.
                waiting += [_End(token), " ", *body[::-1], " "]
            else:
                done.append(token)
        return done

    def _call(self, name: str, waiting: list[str], depth: int) -> list[str]:
        macro = self.known[name]
        given = {} if macro.parameters is None else self._arguments(name, waiting)
        body: list[str] = []
        edges = ("", *macro.body, "")
        for before, token, after in zip(edges, macro.body, edges[2:], strict=False):
            if token == "##":
                continue
            part = given.get(token, [token])
            if token in given and "##" not in (before, after):
                part = [" ", *self._expand(part, depth + 1), " "]
            if before == "##" and body:
                part = [*_TOKEN.findall(body.pop() + "".join(part[:1])), *part[1:]]
                if part and len(part[0]) > _MAX_PASTED:
                    raise fault(self._place, f"{name} pastes a name together that is too long.")
            body += part or [""]
            # Long names count for more, so that the bound holds the size of the text too.
            self._spend(len(part) + sum(map(len, part)) // 16, name)
        self._spend(1, name)
        return body

    def _spend(self, tokens: int, name: str) -> None:
        self._spent += tokens
        if self._spent > MAX_TOKENS:
            raise fault(self._place, f"macros expand to more than {MAX_TOKENS:,} tokens at {name}.")

    def _arguments(self, name: str, waiting: list[str]) -> dict[str, list[str]]:
        """Take a call's arguments from `waiting`, and leave its line breaks there."""
        parameters = self.known[name].parameters or ()
        most = len(parameters) if "__VA_ARGS__" in parameters else None
        arguments: list[list[str]] = [[]]
        level = breaks = 0
        while waiting:
            token = waiting.pop()
            self._spend(1, name)
            if isinstance(token, _End):
                self._open.discard(token)
                continue
            breaks += token == "\n"
            level += (token == "(") - (token == ")")
            if level == 0 and token == ")":
                break
            if level == 1 and token == "," and len(arguments) != most:
                arguments.append([])
            elif level > 1 or (level == 1 and token != "("):
                arguments[-1].append(" " if token == "\n" else token)
        else:
            raise fault(self._place, f"the call of the macro {name} is never closed.")
        waiting += ["\n"] * breaks
        arguments = [_trimmed(argument) for argument in arguments]
        if most is not None and len(arguments) == most - 1:
            arguments.append([])
        if len(arguments) != len(parameters) and (parameters or arguments != [[]]):
            raise fault(
                self._place,
                f"the macro {name} takes {len(parameters)} arguments, not {len(arguments)}.",
            )
        return dict(zip(parameters, arguments, strict=False))


def _is_called(waiting: list[str]) -> bool:
    ahead = (token for token in reversed(waiting) if token.strip() and not isinstance(token, _End))
    return next(ahead, "") == "("


def _trimmed(tokens: list[str]) -> list[str]:
    kept = [index for index, token in enumerate(tokens) if token.strip()]
    return tokens[kept[0] : kept[-1] + 1] if kept else []
