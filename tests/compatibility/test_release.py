"""The first release's examples, manual and surface, taken from the history, still hold.

The manual's programs are run by the tests that ran them then.
"""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import kernelwire as kw
from tests.compatibility.surface import frozen
from tests.test_docs import blocks

RELEASE = "3a14923"
EXAMPLES = """canny cavity coins corners edges gray_scott isosurface life monte_carlo n_bodies
path_tracer primes spectrum top_ten"""
MANUAL = [
    "tests/test_docs.py::test_samples_run",
    "tests/test_docs.py::test_the_sample_graph_is_valid",
    "tests/test_tutorial_batch.py",
    "tests/test_tutorial_kernel.py",
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """That commit's files, without its code."""
    folder = tmp_path_factory.mktemp("released")
    parts = ["README.md", "pyproject.toml", "docs", "graphs", "tests"]
    command = ["git", "archive", "--output", folder / "all.zip", RELEASE, *parts]
    if not shutil.which("git") or subprocess.run(command, cwd=Path(__file__).parents[2]).returncode:
        pytest.skip("needs git, and a clone with its history")
    with zipfile.ZipFile(folder / "all.zip") as archive:
        archive.extractall(folder)
    return folder


def test_nothing_that_it_froze_is_changed(released):
    then = released / "tests/compatibility"
    assert set((then / "surface.txt").read_text("utf-8").splitlines()) <= frozen()
    for path in (then / "version1").iterdir():
        assert (Path(__file__).parent / "version1" / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", EXAMPLES.split())
def test_its_example_opens_whole_and_meets_its_expectations(released, name, tmp_path):
    example = kw.load(path := released / "graphs" / f"{name}.json")
    assert example.to_dict() == json.loads(path.read_text("utf-8"))
    result = example.run(output_dir=tmp_path)
    assert {result.nodes[id].status for id in example.document.of_type("expect")} == {"ran"}
    assert result.warnings == []


def test_its_manuals_programs_run(released):
    subprocess.run([sys.executable, "-m", "pytest", "-q", *MANUAL], cwd=released, check=True)
    specs = "\n".join(blocks(released / "docs/specs.md", "python"))
    exec(specs, names := {})
    assert names["result"]["y"].tolist() == [13, 26]
