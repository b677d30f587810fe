"""The debugger's jobs. Each runs the open document's last pass again, and changes nothing."""

from ..engine import Access, Array, Finding, LineCounts, ThreadTrace, Triple
from . import jobs
from .gpu import debugging


def trace_thread(node: str, iteration: int | None, thread: Triple) -> ThreadTrace:
    opened = jobs.open_document()
    check = opened.request.check
    return debugging.debug(opened.session, node, thread=thread, iteration=iteration, check=check)


def trace_finding(finding: Finding, which: int) -> tuple[ThreadTrace, int]:
    """The trace of one of a finding's threads, and the step of its access."""
    return debugging.debug_finding(jobs.open_document().session, finding, which)


def find_writer(
    node: str, iteration: int | None, port: str, index: tuple[int, ...]
) -> Access | None:
    opened = jobs.open_document()
    check = opened.request.check
    return debugging.writer(opened.session, node, port, index, iteration=iteration, check=check)


def count_lines(
    node: str, iteration: int | None, file: str | None = None, line: int | None = None
) -> LineCounts:
    opened = jobs.open_document()
    check = opened.request.check
    return debugging.line_counts(
        opened.session, node, line=line, file=file, iteration=iteration, check=check
    )


def watch_threads(
    node: str, iteration: int | None, path: str | None, file: str | None, line: int | None
) -> Array:
    """A variable after a line in every thread, or with no `path` the counts of a heat map."""
    if path is None or line is None:
        return count_lines(node, iteration, file, line).per_thread
    opened = jobs.open_document()
    check = opened.request.check
    return debugging.watch(
        opened.session, node, path, line=line, file=file, iteration=iteration, check=check
    )
