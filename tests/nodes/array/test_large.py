"""20 million elements, which is past llvmpipe's limit on groups."""

import numpy as np
import pytest

from tests.nodes.agreement import agrees, assert_same, run

SIZE = 20_000_000


@pytest.fixture(scope="module")
def x():
    return np.arange(SIZE, dtype=np.int32)


def test_moves(x):
    agrees("transpose", {"x": x.reshape(4000, -1)})
    agrees("pad", {"x": x}, {"width": [3, 2], "mode": "wrap"})
    agrees("concatenate", {"a": x[:7], "b": x[7:]})


def test_indexing(x):
    backwards = x[::-1]
    assert_same(run("gather", {"x": x, "indices": backwards})["out"], backwards)
    assert_same(run("scatter", {"x": x, "indices": backwards, "values": x})["out"], backwards)


def test_random_numbers_go_on_from_a_shorter_array():
    long, short = (run("random", params={"shape": size})["out"] for size in (SIZE, 1001))
    assert_same(long[:1001], short)
    assert abs(long.reshape(20, -1).mean(axis=1) - 0.5).max() < 0.002
