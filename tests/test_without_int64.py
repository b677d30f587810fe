"""Other tests once more, on a driver that has no int64, as Intel's for Windows has none."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kernelwire.gpu.device import device

EXAMPLES = ["graphs/test_examples.py"]
NODES_AND_PREVIEWS = [
    "nodes/primitive/test_reduce.py::test_std_far_from_zero",
    "nodes/primitive/test_scan.py::test_products",
    "nodes/primitive/test_histogram.py::test_a_wired_range",
    "nodes/array/test_indexing.py::test_a_million_values_meet_in_one_row",
    "nodes/filter/test_filters.py::test_types[int64]",
    "editor/client/test_queries.py::test_tiles_and_statistics_of_every_type",
]


@pytest.mark.parametrize("tests", [EXAMPLES, NODES_AND_PREVIEWS], ids=["examples", "nodes"])
def test_they_pass(tests):
    if "Mesa" not in device().limits.driver:
        pytest.skip("only Mesa can hide an extension")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        cwd=Path(__file__).parent,
        env=os.environ
        | {"MESA_EXTENSION_OVERRIDE": "-GL_ARB_gpu_shader_int64", "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
