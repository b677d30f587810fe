import pytest

from tests.nodes.agreement import agrees, sample


@pytest.mark.parametrize(
    ("shape", "dtype", "params"),
    [
        ((0, 3), "float32", {}),
        ((9,), "bool", {"size": 30}),
        ((70, 90), "float32", {"size": [5, 9], "mode": "grid-constant", "cval": 2}),
        ((20, 30), "complex64", {"size": 4, "mode": ["wrap", "nearest"]}),
        ((6, 7, 8), "float32", {"size": [3, 2], "axes": [0, 2]}),
    ],
    ids=str,
)
def test_it_is_scipys(shape, dtype, params):
    agrees("box", {"x": sample(shape, dtype, special=False)}, params, tolerance=1e-5)
