import numpy as np
import pytest
from scipy.optimize import curve_fit

import kernelwire as kw


def test_the_ray_marcher_is_upright_and_moves():
    graph = kw.load("ray_marching")
    graph.set({"scene.outputs": {"out": {"shape": [90, 160]}}})
    first, later = (graph.run(steps=n, write=False, check=True)["picture"] for n in (1, 20))
    red, blue = first[..., 0], first[..., 2]
    # Sky above, an orange sculpture in the middle, and tiles of two shades below.
    assert (blue[0] > red[0] + 0.1).all() and np.ptp(red[0]) < 0.05
    assert 0.03 < (red > blue + 0.2).mean() < 0.15 and np.ptp(red[-1]) > 0.15
    assert (first[0] == later[0]).all() and abs(first - later).max() > 0.3


def test_the_fit_finds_what_scipy_finds():
    pytest.importorskip("slangpy")
    result = kw.load("curve_fit").run(write=False)

    def model(t, amplitude, decay, frequency, phase):
        return amplitude * np.exp(-decay * t) * np.cos(frequency * t + phase)

    best, _ = curve_fit(model, np.arange(512) / 128, result["fit"][:, 0], [1, 1, 4, 0])
    np.testing.assert_allclose(result["parameters"], best, atol=1e-3)
