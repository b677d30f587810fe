"""The debugger's jobs. Each runs the open document's last pass again, and changes nothing."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..engine import Access, Array, Finding, LineCounts, ThreadTrace, Triple
from . import jobs
from .gpu import debugging

T = TypeVar("T")


def _on_last_pass(function: Callable[..., T], *arguments: Any, **options: Any) -> T:
    opened = jobs.open_document()
    return function(opened.session, *arguments, check=opened.request.check, **options)


def trace_thread(node: str, iteration: int | None, thread: Triple) -> ThreadTrace:
    return _on_last_pass(debugging.debug, node, thread=thread, iteration=iteration)


def trace_finding(finding: Finding, which: int) -> tuple[ThreadTrace, int]:
    """The trace of one of a finding's threads, and the step of its access."""
    return debugging.debug_finding(jobs.open_document().session, finding, which)


def find_writer(
    node: str, iteration: int | None, port: str, index: tuple[int, ...]
) -> Access | None:
    return _on_last_pass(debugging.writer, node, port, index, iteration=iteration)


def count_lines(
    node: str, iteration: int | None, file: str | None = None, line: int | None = None
) -> LineCounts:
    return _on_last_pass(debugging.line_counts, node, line=line, file=file, iteration=iteration)


def watch_threads(
    node: str, iteration: int | None, path: str | None, file: str | None, line: int | None
) -> Array:
    """A variable after a line in every thread, or with no `path` the counts of a heat map."""
    if path is None or line is None:
        return count_lines(node, iteration, file, line).per_thread
    return _on_last_pass(debugging.watch, node, path, line=line, file=file, iteration=iteration)
