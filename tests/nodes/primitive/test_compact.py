import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelwire as kw
from tests.nodes.agreement import ROW, Picture, sample
from tests.nodes.primitive.twins import HUGE, SETTINGS, arrays, exact, settings, values


def mask_of(shape, share=0.5):
    return np.random.default_rng(1).random(shape, "f4") < share


@given(
    arrays(["float32", "bool", "int64", "complex64"]),
    st.sampled_from([0, 0.001, 0.5, 1]),
    st.sampled_from([None, ["out"], ["indices"], ["count"]]),
    settings,
)
def test_any_length(x, share, ports, dispatch):
    exact("compact", {"x": x, "mask": mask_of(x.shape, share)}, None, dispatch, ports)


@pytest.mark.parametrize("axes", [0, 1, 2, 3])
def test_a_mask_over_the_first_axes(axes):
    x = values((40, 30, 3))
    result = exact("compact", {"x": Picture(x), "mask": np.array(mask_of(x.shape[:axes], 0.6))})
    assert result.forms["out"].channels == (axes < 3)


def test_rows_of_a_table():
    exact("compact", {"x": sample(1001, ROW), "mask": mask_of(1001)})


def test_numbers_as_a_mask():
    exact("compact", {"x": np.arange(4), "mask": np.array([0.5, -0.0, np.nan, 0], "f4")})


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    result = exact("compact", {"x": values(5000), "mask": mask_of(5000)}, None, dispatch)
    assert result.nodes["subject"].launches[0].local[0] == dispatch["local"][0]


def test_a_mask_of_another_shape():
    with pytest.raises(kw.NodeError, match="the mask is 3 and x is 2×3"):
        kw.run_node("compact", {"x": np.zeros((2, 3)), "mask": np.ones(3, bool)})


def test_huge():
    exact("compact", {"x": np.arange(HUGE, dtype="i4"), "mask": mask_of(HUGE)}, ports=["out"])
