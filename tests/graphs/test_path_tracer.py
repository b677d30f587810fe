from pathlib import Path

import numpy as np
import pytest

import kernelwire as kw
from kernelwire import graphs

FOLDER = Path(graphs.__file__).parent
WIDTH, HEIGHT, SAMPLES = 64, 36, 8
SMALL = {"width": WIDTH, "height": HEIGHT, "samples": SAMPLES}


@pytest.fixture(scope="module")
def session():
    return kw.Session(kw.load(FOLDER / "path_tracer.json"))


def single_kernel(spheres, seed):
    params = {
        "file": str(Path(__file__).with_name("single_kernel.comp")),
        "include_dirs": [str(FOLDER / "path_tracer")],
        "outputs": {"radiance": {"shape": [SAMPLES, HEIGHT, WIDTH]}},
        "uniforms": {"size": [WIDTH, HEIGHT], "seed": seed},
    }
    return kw.run_node("kernel", {"spheres": spheres}, params)["radiance"].mean(axis=0)


def test_a_white_furnace_hides_everything_in_it(session):
    result = session.run({**SMALL, "color": 0.0, "lamp": 1.0}, steps=8, write=False)
    assert not result.warnings
    assert result["radiance"].mean() == pytest.approx(1, abs=0.002)
    patches = result["radiance"].reshape(9, 4, 16, 4, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(patches, 1, atol=0.05)


def test_the_wavefront_agrees_with_a_single_kernel(session):
    result = session.run(SMALL, steps=2, write=False)
    assert not result.warnings
    assert sum(launch.mode == "indirect" for launch in result.launches) == 5
    spheres = session.inspect(SMALL, look=["scene.spheres"], previews=False).buffers["scene"]
    expected = np.mean([single_kernel(spheres["spheres"], seed) for seed in (0, 1)], axis=0)
    assert expected.std() > 0.1
    # Both throw the same dice, so only a path that rounding sends another way can differ.
    assert np.isclose(result["radiance"], expected, rtol=1e-3, atol=1e-4).mean() > 0.98
    assert result["radiance"].mean() == pytest.approx(expected.mean(), rel=0.002)


def test_playing_adds_samples_until_the_scene_changes(session):
    session.run(SMALL, write=False)
    assert (session.step(SMALL, write=False)["next_film"][..., 3] == 2 * SAMPLES).all()
    moved = session.step({**SMALL, "lamp_angle": 2.0}, write=False)
    assert (moved["next_film"][..., 3] == SAMPLES).all()
