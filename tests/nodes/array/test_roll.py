import numpy as np
import pytest

import kernelwire as kw
from kernelwire.errors import NodeError
from tests.building import data, node, output
from tests.nodes.agreement import ROW, agrees, assert_same, run, sample


@pytest.mark.parametrize(
    ("shift", "axis"),
    [(1, None), (-47, 1), ([2, -1], [0, -1]), (3, [0, 1]), ([1, 2], 0), ([1, 5], None), (2**40, 0)],
)
def test_it_is_numpys(shift, axis):
    agrees("roll", {"x": sample((5, 7, 3))}, {"shift": shift, "axis": axis})


@pytest.mark.parametrize("x", [sample((6,), ROW), sample((0, 2)), sample((), "int64")], ids=repr)
def test_tables_and_odd_shapes(x):
    agrees("roll", {"x": x}, {"shift": 2})


def test_a_wired_shift():
    rolled = node("roll", {"x": "x"}, shift={"from": "by"}, axis=[0, 1])
    graph = data(x=node("input"), by=node("input"), rolled=rolled, out=output("rolled"))
    session, x = kw.Session(kw.Graph.from_dict(graph)), sample((5, 7))
    for by in np.int32([[-1, 9], [2, 0]]):
        assert_same(session.run({"x": x, "by": by})["out"], np.roll(x, by, (0, 1)))


def test_shifts_must_suit_the_axes():
    with pytest.raises(NodeError, match="shift has 3 values for 2 axes"):
        run("roll", {"x": sample((5, 7))}, {"shift": [1, 2, 3], "axis": [0, 1]})
