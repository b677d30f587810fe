"""Errors, warnings and checked mode's findings, each with the place that it points to."""

import re
from dataclasses import dataclass, replace

from kernelwire.errors import KernelwireError

from .. import colors
from ..colors import Color
from ..engine import Finding
from ..model.advice import for_editor
from ..model.formatting import sentence
from ..snapshot import Snapshot
from ..widgets.listing import Cell, Column, ListRow

COLUMNS = Column(width=24), Column(width=150), Column(), Column(width=64)
_PLACE = re.compile(r"(?:line |(?P<file>[^:\n]+\.\w+):)(?P<line>\d+): ")


@dataclass(frozen=True)
class Problem:
    """`file` is a shader file's name, or None for the node's own source."""

    node: str
    is_error: bool
    text: str
    file: str | None = None
    line: int | None = None
    # What checked mode found, if it names a thread to debug.
    finding: Finding | None = None

    @property
    def color(self) -> Color:
        return colors.ERROR if self.is_error else colors.WARNING

    @property
    def located(self) -> str:
        place = f"{self.file}:{self.line}: " if self.file else f"Line {self.line}: "
        return place + for_editor(self.text) if self.line else sentence(self.text)

    @property
    def row(self) -> ListRow:
        mark = Cell("●" if self.is_error else "▲", self.color)
        cells = mark, Cell(self.node), Cell(self.located, colors.MUTED)
        button = [Cell("Debug", is_button=True)] if self.finding else []
        return ListRow(self, (*cells, *button), self.located)


def problems(snapshot: Snapshot, failure: KernelwireError | None = None) -> list[Problem]:
    """Errors first. A message that points to several lines is a problem for each."""
    errors = [*([failure] if failure else []), *dict.fromkeys(snapshot.errors.values())]
    found = [one for error in errors for one in _split(error.node or "", True, error.reason)]
    for warning in snapshot.warnings:
        # An id may itself hold a colon.
        ends = [match.start() for match in re.finditer(": ", warning)]
        end = next((end for end in ends if warning[:end] in snapshot.nodes), None)
        node, text = ("", warning) if end is None else (warning[:end], warning[end + 2 :])
        found += _split(node, False, text)
    return [_with_finding(problem, snapshot) for problem in dict.fromkeys(found)]


def _with_finding(problem: Problem, snapshot: Snapshot) -> Problem:
    report = snapshot.nodes.get(problem.node)
    for finding in report.findings if report else ():
        line = finding.place and finding.place.line
        if finding.accesses and line == problem.line and problem.text.startswith(finding.reason):
            return replace(problem, finding=finding)
    return problem


def _split(node: str, is_error: bool, message: str) -> list[Problem]:
    found = []
    for part in re.split(r"\n(?=line \d+: |[^:\n]+\.\w+:\d+: )", message):
        if match := _PLACE.match(part):
            text = part[match.end() :]
            found.append(Problem(node, is_error, text, match["file"], int(match["line"])))
        else:
            found.append(Problem(node, is_error, part))
    return found
