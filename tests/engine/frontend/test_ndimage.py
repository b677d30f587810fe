"""`kernelwire.ndimage` against SciPy, traced and by itself."""

import inspect

import numpy as np
import pytest
import scipy.ndimage

import kernelwire as kw
from kernelwire import ndimage

RANDOM = np.random.default_rng(3)
X = RANDOM.random((9, 12), np.float32)
NAMES = {"np": np, "w": RANDOM.random((3, 4)), "f": np.array([[1, 0], [1, 1], [0, 1]], bool)}
LINES = """
n.gaussian_filter(x, (1, 2), (0, 1), mode="wrap"), n.gaussian_filter1d(x, 1, 0, 2)
n.gaussian_filter(np.dstack([x, x**2]), 1), n.gaussian_laplace(x, 1)
n.gaussian_gradient_magnitude(x, 1), n.uniform_filter(x, 4), n.uniform_filter1d(x, 3, 0)
n.median_filter(x, 3), n.median_filter(x, footprint=f), n.convolve(x, w, mode="constant", cval=2)
n.correlate(x, w, origin=(1, -1)), n.laplace(x), n.convolve1d(x, [1, 2, 4, 8], 0, origin=1)
n.correlate1d(x, x[0, :3]), n.sobel(x), n.prewitt(x, 0), n.minimum_filter(x, 2)
n.maximum_filter(x, (2, 3), origin=(0, 1)), n.maximum_filter(x, footprint=f)
n.minimum_filter1d(x, 4, 0), n.maximum_filter1d(x, 4), n.grey_dilation(x, footprint=f)
n.grey_erosion(x, 3), n.grey_opening(x, 2), n.grey_closing(x, 3), n.white_tophat(x, 3)
n.black_tophat(x, 3), n.morphological_gradient(x, 3), n.morphological_laplace(x, 3)
n.distance_transform_edt(x > 0.2, (1, 2)), n.binary_erosion(x > 0.2, border_value=1)
n.binary_dilation(x > 0.9, f, 2, x > 0.2), n.binary_opening(x > 0.3), n.binary_closing(x > 0.6)
n.binary_propagation(x > 0.9, mask=x > 0.4), n.binary_fill_holes(x > 0.4)
n.binary_fill_holes(x > 0.3, np.ones((3, 3))), *n.label(x * (x > 0.5))
*n.label(x > 0.7, np.ones((3, 3)))
*(g(x, n.label(x > 0.5)[0], [2, 0, 1]) for g in (n.sum, n.mean, n.standard_deviation))
*(g(x, n.label(x > 0.5)[0], [2, 0, 1]) for g in (n.minimum, n.maximum)), n.sum_labels(x, x > 0.5)
n.variance(x), n.center_of_mass(x), n.center_of_mass(x, (x * 3).astype(int), [1, 2])
n.map_coordinates(x, [x * 8, x[::-1] * 11], order=1)
n.affine_transform(x, [[1, 0.13], [0.21, 0.9]], 0.35, (5, 6)), n.shift(x, (0.5, -2.25))
n.zoom(x, 1.7), n.zoom(x, 0.7, mode="nearest", grid_mode=True), n.rotate(x, 20), n.rotate(x, 90)
""".strip().splitlines()


@pytest.mark.parametrize("line", LINES)
def test_a_line_gives_what_scipy_does(line):
    ours, theirs = (
        eval(f"lambda x: ({line},)", NAMES | {"n": n}) for n in (ndimage, scipy.ndimage)
    )
    for number, (own, expected) in enumerate(zip(kw.jit(ours)(X), theirs(X), strict=True)):
        assert own.shape == np.shape(expected), number
        np.testing.assert_allclose(own, expected, 1e-4, 2e-5, err_msg=f"result {number}")


def test_they_run_by_themselves_too():
    np.testing.assert_allclose(
        ndimage.convolve(kw.upload(X), [[1, 2]]).numpy(), scipy.ndimage.convolve(X, [[1, 2]]), 1e-5
    )
    assert ndimage.label([[1, 0], [0, 2]], np.ones((3, 3)))[1] == 1
    with pytest.raises(kw.GraphError, match=r"test_ndimage.py, line \d+: `origin` is offered only"):
        ndimage.uniform_filter(X, origin=1)


@pytest.mark.parametrize("name", ndimage.__all__)
def test_arguments_have_scipys_order_and_defaults(name):
    ours, theirs = (
        inspect.signature(getattr(n, name)).parameters for n in (ndimage, scipy.ndimage)
    )
    positional = [p for p in ours.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    assert [(p.name, p.default) for p in positional] == [
        (p.name, p.default) for p in theirs.values()
    ][: len(positional)]
