"""`--pack`: only the user names a file of Python, never a graph."""

import subprocess
import sys

import numpy as np
import pytest

from tests.building import graph, node, output

PACK = """
import numpy as np

import kernelwire as kw


@kw.node(host=True)
def backwards(x):
    return np.flip(x)
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "mine.py").write_text(PACK)
    flipped = node("mine.backwards", {"x": [1, 2, 3]})
    graph(flipped=flipped, out=output("flipped", path="out.npy")).save(tmp_path / "graph.json")

    def run(*arguments):
        line = [sys.executable, "-m", "kernelwire", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_the_worker_has_the_nodes_of_a_named_file(command, tmp_path):
    done = command("run", "graph.json", "--pack", "mine.py", "--output", "out=flipped.npy")
    assert done.returncode == 0, done.stderr
    assert np.load(tmp_path / "flipped.npy").tolist() == [3, 2, 1]


def test_a_graph_does_not_import_the_file_beside_it(command):
    done = command("run", "graph.json")
    assert done.returncode == 2
    assert "name it with --pack" in done.stderr


def test_a_broken_file_is_an_error_at_its_line(command, tmp_path):
    (tmp_path / "mine.py").write_text("import math\nmath.tau()\n")
    done = command("validate", "graph.json", "--pack", "mine.py")
    assert done.returncode == 2
    assert "mine.py cannot be loaded: TypeError" in done.stderr
    assert "line 2" in done.stderr
