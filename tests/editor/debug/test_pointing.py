"""From a place in the viewer or the coverage picture to an element or a thread."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.editor.panels import coverage
from kernelwire.editor.viewer.view import ViewState
from kernelwire.editor.worker.display import Display
from kernelwire.editor.worker.queries import Plane
from kernelwire.kernel import Form

FLOAT = np.dtype("float32")


@pytest.mark.parametrize(
    ("form", "plane", "element"),
    [
        (Form((9,), FLOAT), Plane(), (5,)),
        (Form((8, 9, 3), FLOAT, True), Plane(), (5, 2)),
        (Form((7, 8, 9), FLOAT), Plane(0, 3), (3, 5, 2)),
        (Form((7, 8, 9), FLOAT), Plane(2, 3), (5, 2, 3)),
        (Form((2, 3, 8, 9), FLOAT), Plane(0, 4), (1, 1, 5, 2)),
        (Form((2, 4), np.dtype([("mass", FLOAT)])), Plane(), (1, 1)),
    ],
)
def test_the_element_at_row_5_and_column_2(form, plane, element):
    assert ViewState((0, 0, 1, 1), form, plane, Display(), None).element(5, 2) == element


def test_every_thread_is_somewhere_in_the_coverage_picture():
    source = """layout(local_size_x = 4, local_size_y = 2) in;
    layout(r32f) writeonly uniform image2D y;
    void main() { imageStore(y, ivec2(gl_GlobalInvocationID.xy), vec4(1)); }"""
    graph = kw.Graph()
    graph.add("kernel", {}, {"source": source, "outputs": {"y": {"shape": [3, 6]}}}, id="k")
    launch = next(one for one in kw.Session(graph).inspect().launches if one.main)
    laid = coverage.coverage(launch, (80, 40))
    threads = {coverage.thread_at(launch, laid, *at) for at in np.ndindex(laid.kinds.shape)}
    assert threads == {(x, y, 0) for x in range(8) for y in range(4)}
    assert coverage.thread_of(launch, (1, 1, 0), 6) == (6, 3, 0)
