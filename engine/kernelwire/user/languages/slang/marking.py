"""Marks the statements of HLSL or Slang, so that a debugger sees the user's lines and variables.

The compiler folds most variables into the expressions that use them, and gives statements the line
of a neighbour. So before it runs, each statement is followed by calls that pass through to the
GLSL: `kw_see` for each variable that it may assign, and then `kw_point`. Only statements and
declarations are recognised, from the tokens. If the marked text does not compile, it is not used.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ....glsl.source import Mark, MarkKind, Place
from ....glsl.syntax import CLOSERS

_TOKEN = re.compile(r'^[ \t]*#(?:.*\\\n)*.*|"(?:\\.|[^"\\\n])*"|\w+|\S', re.MULTILINE)
_INCLUDE = re.compile(r'[ \t]*#\s*include\s*["<]([^"<>\n]+)[">]')
_NUMERIC = re.compile(
    r"(bool|u?int|dword|half|float|double|min16u?int|min16float)(\d\d_t)?([1-4](x[1-4])?)?"
    r"|vector|matrix|let|var"
)
_QUALIFIERS = {"const", "static", "precise", "uniform", "in", "out", "inout", "no_diff"}
_KEYWORDS = {"if", "else", "for", "while", "do", "switch", "return", "break", "continue"}
_WITH_OUT = r"Interlocked\w+|GetDimensions|sincos|modf|frexp"

Scope = dict[str, int]


class Marker:
    """Marks the files in `code`. Variables are numbered, since a name may be declared often."""

    def __init__(self, code: Mapping[Path | None, str], folders: list[Path]) -> None:
        self.marks: list[Mark] = []
        self._code, self._folders = code, folders
        everything = "\n".join(code.values())
        named = re.findall(r"\bstruct\s+(\w+)|\btypedef\s+\w+\s+(\w+)", everything)
        self._types = {struct or alias for struct, alias in named}
        callees = re.findall(r"#\s*define\s+(\w+)\(|(\w+)\s*\([^;{}]*?\b(?:in)?out\s", everything)
        self._assigning = re.compile("|".join([_WITH_OUT, *(a or b for a, b in callees)]))
        self._globals: Scope = {}
        self._variables = 0

    def marked(self, text: str, file: Path | None, path: str, within: tuple[Path, ...] = ()) -> str:
        """The text of a file that the compiler knows as `path`, with what it includes in place."""
        self._text, self._file, self._added = text, file, list[tuple[int, str]]()
        self._tokens = [token for token in _TOKEN.finditer(text) if "#" not in token[0]]
        self._words = [token[0] for token in self._tokens] + [""]
        self._top_level()
        # What was added first at one place comes first there.
        for at, added in sorted(self._added, key=lambda pair: pair[0])[::-1]:
            text = text[:at] + added + text[at:]
        lines = []
        for number, line in enumerate(text.split("\n"), 1):
            included = self._included(line, file, within)
            lines.append(line if included is None else included)
            # An include in a branch that is left out must not move the lines after it.
            if included is not None or re.match(r"\s*#\s*(else|elif|endif)\b.*(?<!\\)$", line):
                lines.append(f'#line {number + 1} "{path}"')
        return "\n".join(lines)

    def _included(self, line: str, file: Path | None, within: tuple[Path, ...]) -> str | None:
        if not (name := _INCLUDE.match(line)):
            return None
        folders = [file.parent, *self._folders] if file else self._folders
        paths = ((folder / name[1].replace("\\", "/")).resolve() for folder in folders)
        path = next((path for path in paths if path in self._code), None)
        if path is None or path in within:
            return "" if path else None
        text, once = re.subn(r"#\s*pragma\s+once", "", self._code[path])
        text = f'#line 1 "{path.as_posix()}"\n' + self.marked(
            text, path, path.as_posix(), (*within, path)
        )
        guard = f"KW_INCLUDED_{list(self._code).index(path)}"
        return f"#ifndef {guard}\n#define {guard}\n{text}\n#endif" if once else text

    def _closer(self, at: int) -> int:
        depth = 0
        for end in range(at, len(self._tokens)):
            depth += (self._words[end] in CLOSERS) - (self._words[end] in CLOSERS.values())
            if not depth:
                return end
        return len(self._tokens) - 1

    def _outermost(self, start: int, end: int) -> Iterator[int]:
        """The tokens from `start` up to `end` that lie in no brackets."""
        while start < end:
            yield start
            start = (self._closer(start) if self._words[start] in CLOSERS else start) + 1

    def _around(self, first: int, last: int, before: str, after: str) -> None:
        self._added += [(self._tokens[first].start(), before), (self._tokens[last].end(), after)]

    def _top_level(self) -> None:
        words, at, start = self._words, 0, 0
        while at < len(self._tokens):
            if words[at] == "static" and words[at + 1] != "const":
                self._declare(at, self._end(at), self._globals)
            if words[at] == "(":
                close = self._closer(at)
                body = close + (3 if words[close + 1] == ":" else 1)
                is_function = words[at - 1] != "register" and words[body : body + 1] == ["{"]
                # A mark has no derivative, so such a function is stepped over.
                if is_function and any("Differentiable" in word for word in words[start:at]):
                    close = self._closer(body)
                elif is_function:
                    close = self._function(at, close, body)
                at = close
            start = at if words[at] in ("}", ";") else start
            at += 1

    def _function(self, opening: int, close: int, body: int) -> int:
        self._name, scope, given = self._words[opening - 1], dict(self._globals), list[str]()
        commas = [at for at in self._outermost(opening + 1, close) if self._words[at] == ","]
        for start, end in zip([opening, *commas], [*commas, close], strict=True):
            names = list(self._declare(start + 1, end, scope))
            if "out" not in self._words[start:end]:
                given += names
        given += [name for name in self._globals if scope[name] == self._globals[name]]
        self._around(body, body, "", f" {self._mark('enter', opening, close, scope, given)};")
        end, at = self._closer(body), body + 1
        while at < end:
            at = self._statement(at, scope, is_listed=True)
        self._around(end, end, f"{self._mark('leave', end, end, scope)}; ", "")
        return end

    def _end(self, start: int) -> int:
        """The `;` of a simple statement. One that is a macro may end without any."""
        ends = (";", "}", *_KEYWORDS)
        later = self._outermost(start, len(self._tokens))
        found = (at for at in later if self._words[at] in (ends if at > start else ";"))
        return next(found, len(self._tokens))

    def _statement(self, at: int, scope: Scope, is_listed: bool = False) -> int:
        """Mark the statement that starts at a token, and give the token after it."""
        word = self._words[at]
        if word == "[":
            return self._statement(self._closer(at) + 1, scope, is_listed)
        if word == "{":
            end, inner, at = self._closer(at), dict(scope), at + 1
            while at < end:
                at = self._statement(at, inner, is_listed=True)
            return end + 1
        if word in ("case", "default"):
            return self._words.index(":", at) + 1
        if word in ("if", "switch"):
            close = self._closer(at + 1)
            self._test("step", at + 2, close, scope)
            end = self._statement(close + 1, scope)
            has_else = word == "if" and self._words[end] == "else"
            return self._statement(end + 1, scope) if has_else else end
        if word in ("for", "while", "do"):
            return self._loop(at, dict(scope))
        end = self._end(at)
        if self._words[at + 1] == "(" and self._assigning.fullmatch(word):
            # A macro's call may be a whole statement without a `;`.
            close = self._closer(at + 1)
            if is_listed and close + 1 < end and self._words[close + 1].isidentifier():
                mark = self._mark("step", at, close, scope, self._changed(at, close, scope))
                self._around(at, close, "", f" {mark};")
                return close + 1
        if self._words[end] != ";" or end == at:
            return max(end, at + 1)
        if word == "return" and self._words[at + 1] not in ("{", ";"):
            self._test("return", at + 1, end, scope)
        elif word in ("return", "break", "continue"):
            mark = self._mark("return" if word == "return" else "step", at, end, scope)
            self._around(at, end, f"{{ {mark}; ", " }")
        else:
            declared = self._declare(at, end, scope)
            blank = [name for name, has_value in declared.items() if not has_value]
            changed = [name for name in self._changed(at, end, scope) if name not in blank]
            changed += [name for name, has_value in declared.items() if has_value]
            mark = self._mark("step", at, end, scope, changed, blank)
            self._around(at, end, *(("", f" {mark};") if is_listed else ("{ ", f" {mark}; }}")))
        return end + 1

    def _loop(self, at: int, scope: Scope) -> int:
        word, body = self._words[at], at + 1
        if word != "do":
            close = self._closer(at + 1)
            start, end, body = at + 2, close, close + 1
            if word == "for":
                first, end = (
                    own for own in self._outermost(start, close) if self._words[own] == ";"
                )
                self._declare(start, first, scope)
                start = first + 1
            if start < end:
                self._test("step", start, end, scope, self._changed(at + 1, close, scope))
        self._around(body, body, f"{{ {self._mark('pass', at, at, scope)}; ", "")
        after = self._statement(body, scope)
        self._around(after - 1, after - 1, "", " }")
        if word == "do":
            close = self._closer(after + 1)
            self._test("step", after + 2, close, scope)
            return close + 2
        return after

    def _test(
        self, kind: MarkKind, start: int, end: int, scope: Scope, changed: list[str] | None = None
    ) -> None:
        """Mark the point after an expression, whose value goes on."""
        changed = self._changed(start, end, scope) if changed is None else changed
        mark = self._mark(kind, start, end - 1, scope, changed)
        self._around(start, end - 1, " kw_first((", f"), ({mark}, 0))")

    def _declare(self, start: int, end: int, scope: Scope) -> dict[str, bool]:
        """Take in a declaration, if it is one. It gives whether each name gets a value."""
        parts = [at for at in self._outermost(start, end) if self._words[at] not in _QUALIFIERS]
        words = [self._words[at] for at in parts] + [";", ";"]
        if words[1] == "<" and ">" in words and words[0] not in scope:
            del words[1 : words.index(">") + 1]
        if not (words[0].isidentifier() and words[1].isidentifier()):
            return {}
        declared = {}
        for declarator in " ".join(words[1:]).split(" , "):
            name, *rest = declarator.split()
            # Textures and buffers cannot be looked at, and still hide a name.
            scope.pop(name, None)
            if name.isidentifier() and (words[0] in self._types or _NUMERIC.fullmatch(words[0])):
                self._variables += 1
                scope[name] = -self._variables if scope is self._globals else self._variables
                declared[name] = "=" in rest
        return declared

    def _changed(self, start: int, end: int, scope: Scope) -> list[str]:
        words = self._words[start:end]
        text = self._text[self._tokens[start].start() : self._tokens[end - 1].end()]
        passes_out = any(self._assigning.fullmatch(word) for word in words)
        path = r"(\s*\.\s*\w+|\s*\[([^][]|\[[^]]*\])*\])*"
        change = rf"{path}\s*(([-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--|\()"
        return [
            name
            for name in dict.fromkeys(words)
            if name in scope
            and (passes_out or re.search(rf"(\+\+|--)\s*{name}\b|(?<![.\w]){name}{change}", text))
        ]

    def _mark(
        self,
        kind: MarkKind,
        first: int,
        last: int,
        scope: Scope,
        changed: list[str] | None = None,
        blank: list[str] | None = None,
    ) -> str:
        line, last_line = (
            self._text.count("\n", 0, self._tokens[at].start()) + 1 for at in (first, last)
        )
        seen, unset = (tuple(dict.fromkeys(names or ())) for names in (changed, blank))
        place = Place(self._file, line)
        self.marks.append(Mark(kind, place, last_line, self._name, dict(scope), seen, unset))
        sights = [f"kw_see({scope[name]}, {name}), " for name in seen]
        return f"{''.join(sights)}kw_point({len(self.marks) - 1})"
