"""The pytest plugin: each *.test.json graph is a test, and `device` is a fixture."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from ..api.suite import SUFFIX, judge
from ..errors import DeviceError

if TYPE_CHECKING:
    from ..ir.limits import Limits


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("kernelwire").addoption(
        "--kernelwire-check", action="store_true", help="run *.test.json graphs in checked mode"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return GraphCollector.from_parent(parent, path=file_path) if _is_graph(file_path) else None


def _is_graph(path: Path) -> bool:
    """Other tools name their files so too. One that is too damaged to tell is taken as ours."""
    if not path.name.endswith(SUFFIX):
        return False
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return True
    return isinstance(data, dict) and not data.keys().isdisjoint(["kernelwire", "nodes"])


@pytest.fixture(scope="session")
def device() -> "Limits":
    """Opens the GPU, and gives its `name`, whether it is `software`, and its limits."""
    from ..gpu.device import device as open_device

    try:
        return open_device().limits
    except DeviceError as error:
        # Not a skip: a CI job whose driver is missing must not turn green.
        pytest.fail(str(error), pytrace=False)


class GraphCollector(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield GraphTest.from_parent(self, name=self.path.name.removesuffix(SUFFIX))


class GraphTest(pytest.Item):
    def runtest(self) -> None:
        verdict = judge(str(self.path), self.config.getoption("kernelwire_check"))
        for text in verdict.warnings:
            warnings.warn_explicit(text, UserWarning, str(self.path), 1)
        if verdict.exit_status:
            pytest.fail("\n".join(verdict.messages), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
