"""Graphs as tests: finding them, judging one, and the JUnit report.

It imports the engine only to judge, so the command line and pytest can find tests without it.
"""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from ..atomic import replacing
from ..errors import DeviceLostError, FileError, KernelwireError
from ..overwrites import Overwrites, identity

SUFFIX = ".test.json"

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass
class Verdict:
    """How one graph did as a test.

    `exit_status` is 0 for a pass, 1 for a failed node or expectation, and 2 for a bad graph.
    """

    name: str
    exit_status: int = 0
    messages: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0

    @classmethod
    def of(cls, name: str, errors: Sequence[KernelwireError]) -> "Verdict":
        status = max((error.exit_status for error in errors), default=0)
        return cls(name, status, [str(error) for error in errors])


def find(names: Iterable[str]) -> list[str]:
    """Each name once, with a folder standing for its test files at any depth."""
    found: list[str] = []
    for name in _expanded(names):
        if not Path(name).is_dir():
            found.append(name)
        elif inside := sorted(path for path in Path(name).rglob(f"*{SUFFIX}") if path.is_file()):
            found += map(str, inside)
        else:
            raise FileError(f"{name} holds no *{SUFFIX} files.")
    return list(dict.fromkeys(found))


def _expanded(names: Iterable[str]) -> Iterator[str]:
    """Windows' shells leave wildcards to the program."""
    for name in names:
        if glob.escape(name) == name or Path(name).exists():
            yield name
        elif matched := glob.glob(name, recursive=True):  # noqa: PTH207 (It may be absolute.)
            yield from sorted(matched)
        else:
            raise FileError(f"no file matches {name}.")


def judge(name: str, check: bool = False, fuse: bool = True) -> Verdict:
    """Run a graph, writing none of its files. Every expectation is judged, not only the first."""
    from ..runtime.session import Session
    from .graph import load

    try:
        graph = load(name)
        result = Session(graph).inspect(fuse=fuse, check=check, profile=False, previews=False)
    except DeviceLostError:
        # The caller must go on in another process.
        raise
    except KernelwireError as error:
        return Verdict.of(name, [error])
    verdict = Verdict.of(name, result.errors)
    verdict.warnings = list(result.warnings)
    if not result.errors and all(node.type != "expect" for node in result.nodes.values()):
        verdict.warnings.append("it has no `expect` node, so it is only known to run.")
    return verdict


def check_report(path: Path, names: Iterable[str]) -> None:
    """Refuses a report that would replace a graph, or a file that one of these reads."""
    from ..runtime.writing import files_read
    from ..trace.bodies import resolve_deeply
    from .examples import graph_path
    from .graph import load

    overwrites = Overwrites()
    if identity(path):
        for name in names:
            with suppress(KernelwireError):  # Its test will say so.
                overwrites.protect([graph_path(name)])
                overwrites.protect(files_read(resolve_deeply(load(name).document), {}))
    overwrites.check(path)


def write_junit(verdicts: Sequence[Verdict], path: Path) -> None:
    """A failed node or expectation is a failure, and a graph that cannot be run is an error."""
    kinds = [{0: None, 2: "error"}.get(verdict.exit_status, "failure") for verdict in verdicts]
    totals = {
        "name": "kernelwire",
        "tests": str(len(verdicts)),
        "failures": str(kinds.count("failure")),
        "errors": str(kinds.count("error")),
        "time": f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for verdict, kind in zip(verdicts, kinds, strict=True):
        name, time = _text([verdict.name]), f"{verdict.seconds:.3f}"
        case = ElementTree.SubElement(
            suite, "testcase", classname="kernelwire", name=name, time=time
        )
        if kind:
            failure = ElementTree.SubElement(case, kind, message=_text(verdict.messages[:1]))
            failure.text = _text(verdict.messages)
        if verdict.warnings:
            ElementTree.SubElement(case, "system-err").text = _text(verdict.warnings)
    ElementTree.indent(root)
    with replacing(path) as draft:
        ElementTree.ElementTree(root).write(draft, "utf-8", xml_declaration=True)


def _text(lines: Iterable[str]) -> str:
    return _NOT_IN_XML.sub("\ufffd", "\n".join(lines))
