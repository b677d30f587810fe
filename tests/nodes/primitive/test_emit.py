import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelwire as kw
from tests.nodes.agreement import ROW, sample
from tests.nodes.primitive.twins import HUGE, arrays, exact, settings, values


@given(arrays(), st.sampled_from(["int32", "uint64", "bool"]), st.integers(1, 5), settings)
def test_any_length(x, dtype, most, dispatch):
    counts = np.random.default_rng(0).integers(0, most, len(x)).astype(dtype)
    exact("emit", {"x": x, "counts": counts}, None, dispatch)


@pytest.mark.parametrize("x", [sample(5, ROW), values((5, 2, 3))])
@pytest.mark.parametrize("counts", [3, 0, [2], [0, 100_000, 0, 1, 0]])
def test_rows(x, counts):
    exact("emit", {"x": x, "counts": counts})


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([5, -1], "negative"),
        ([1.0, 2.0], "must be integers"),
        ([1, 2, 3], "2 records"),
        ([2**30, 2**30], "add up to more"),
        ([2**32 + 1, 0], "add up to more"),
    ],
)
def test_refusals(counts, message):
    with pytest.raises(kw.NodeError, match=message):
        kw.run_node("emit", {"x": [1, 2], "counts": counts})


def test_huge():
    x = np.arange(HUGE, dtype="i4")
    exact("emit", {"x": x, "counts": x % 3}, ports=["out"])
