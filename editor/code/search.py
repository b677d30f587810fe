"""`Search`: finding and replacing plain text."""

import re
from bisect import bisect_left

from .buffer import START, TextBuffer, TextPosition


class Search:
    """`query` and `replacement` are fields of one line. `field` is the one that has the keys."""

    def __init__(self, buffer: TextBuffer) -> None:
        self._buffer = buffer
        self.query, self.replacement = TextBuffer(), TextBuffer()
        self.field: TextBuffer | None = None
        self.is_open = self.replaces = self.match_case = self.whole_words = False
        self._key: object = None
        self._matches: list[TextPosition] = []

    def open(self, replaces: bool) -> None:
        """Start from the selection, if that lies within a line."""
        if (selected := self._buffer.selected) and "\n" not in selected:
            self.query.load(selected)
        self.is_open, self.replaces = True, replaces
        self.focus(self.query)

    def focus(self, field: TextBuffer) -> None:
        self.field = field
        field.select(START, field.end)

    def close(self) -> None:
        self.is_open, self.field = False, None

    @property
    def matches(self) -> list[TextPosition]:
        """Where each match starts, in order."""
        query = self.query.text
        key = query, self.match_case, self.whole_words, self._buffer.version
        if key != self._key:
            self._key, self._matches = key, self._find(query) if query else []
        return self._matches

    def _find(self, query: str) -> list[TextPosition]:
        pattern = rf"(?<!\w){re.escape(query)}(?!\w)" if self.whole_words else re.escape(query)
        find = re.compile(pattern, 0 if self.match_case else re.IGNORECASE).finditer
        lowered = query.lower()
        return [
            TextPosition(line, match.start())
            for line, text in enumerate(self._buffer.lines)
            if lowered in text.lower()
            for match in find(text)
        ]

    @property
    def current(self) -> int | None:
        """The index of the match that is selected."""
        start, end = self._buffer.selection
        index = bisect_left(self.matches, start)
        is_match = self.matches[index : index + 1] == [start]
        return index if is_match and end == start.after(self.query.text) else None

    @property
    def summary(self) -> str:
        if not self.matches:
            return "No matches" if self.query.text else ""
        count, current = len(self.matches), self.current
        return f"{count:,} found" if current is None else f"{current + 1:,} of {count:,}"

    def go(self, direction: int) -> None:
        """Select the next match (1), the last (-1) or the first from here (0), wrapping round."""
        if matches := self.matches:
            start, end = self._buffer.selection
            index = bisect_left(matches, end if direction > 0 else start) + min(direction, 0)
            match = matches[index % len(matches)]
            self._buffer.select(match, match.after(self.query.text))

    def replace(self) -> None:
        """Replace the selected match, and select the next."""
        if self.current is not None:
            self._buffer.insert(self.replacement.text)
        self.go(0)

    def replace_all(self) -> None:
        with self._buffer.step():
            for match in reversed(self.matches):
                self._buffer.replace(match, match.after(self.query.text), self.replacement.text)
