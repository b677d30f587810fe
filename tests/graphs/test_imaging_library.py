"""The library's graphs for imaging, each beside its namesake in SciPy or scikit-image."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, signal
from skimage import data, filters, measure, registration, restoration, segmentation, transform

import kernelwire as kw

PHOTO = np.float32(data.camera()[100:356:2, 150:390:2] / 255)


def run(name, **inputs):
    result = kw.load(f"library:{name}").run(inputs)
    assert result.warnings == []
    return result


def balls(shape, *centres):
    grid = np.moveaxis(np.indices(shape), 0, -1)
    return np.any([np.linalg.norm(grid - at, axis=-1) < size for *at, size in centres], axis=0)


@pytest.mark.parametrize("depth", [(), (12,)], ids=["2-D", "3-D"])
def test_split_touching(depth):
    shape = (*(2 * half for half in depth), 40, 60)
    mask = balls(shape, (*depth, 14, 14, 10), (*depth, 19, 29, 9), (*depth, 28, 48, 7))
    soft = ndimage.gaussian_filter(ndimage.distance_transform_edt(mask), 1)
    markers = measure.label((soft == ndimage.maximum_filter(soft, 9)) & (soft > 0))
    result = run("split_touching", mask=mask)
    assert result["regions"] == 3
    assert (result["out"] == segmentation.watershed(-soft, markers, mask=mask))[mask].mean() > 0.995


def test_an_object_with_no_peak_of_its_own_is_still_numbered():
    mask = balls((40, 40), (16, 16, 12), (16, 31, 1.5))
    result = run("split_touching", mask=mask, size=21)
    assert result["regions"] == 2
    assert ((result["out"] > 0) == mask).all()


@pytest.mark.parametrize("sigmas", [{"low_sigma": 1.5}, {"low_sigma": 1, "high_sigma": 4}], ids=str)
def test_difference_of_gaussians(sigmas):
    out = run("difference_of_gaussians", x=PHOTO, **sigmas)["out"]
    assert_allclose(out, filters.difference_of_gaussians(PHOTO, **sigmas), atol=1e-6)


@pytest.mark.parametrize("shape", [(128, 120), (8, 16, 120)], ids=str)
def test_richardson_lucy(shape):
    psf = np.random.default_rng(0).random((3, 5, 3)[: len(shape)], "float32")
    x, psf = PHOTO.reshape(shape) + 0.1, psf / psf.sum()
    expected = restoration.richardson_lucy(x.astype(float), psf.astype(float), 10, clip=False)
    assert_allclose(run("richardson_lucy", x=x, psf=psf, iterations=10)["out"], expected, 1e-4)


@pytest.mark.parametrize("side", [64, 51])
def test_radon_and_back(side):
    x = np.float32(PHOTO[:side, :side] * balls((side, side), (side // 2, side // 2, side // 2 - 1)))
    sinogram = transform.radon(x.astype(float))
    assert_allclose(run("radon", x=x)["out"], sinogram, atol=1e-3)
    few = sinogram[:, ::3]
    assert_allclose(run("back_projection", sinogram=few)["out"], transform.iradon(few), atol=1e-4)
    angles = np.float32([3, 50, 111.5])
    few = run("radon", x=x, angles=angles)["out"]
    assert_allclose(few, transform.radon(x, angles), atol=1e-3)
    back = run("back_projection", sinogram=few, angles=angles)["out"]
    assert_allclose(back, transform.iradon(few, angles), atol=1e-4)


@pytest.mark.parametrize(("shift", "upsample"), [((3.35, -7.8), 20), ((-20.26, 0.41), 100)])
def test_register(shift, upsample):
    fixed = PHOTO[:127]
    moving = np.fft.ifftn(ndimage.fourier_shift(np.fft.fftn(fixed), shift)).real
    result = run("register", fixed=fixed, moving=moving, upsample=upsample)
    theirs = registration.phase_cross_correlation(fixed, moving, upsample_factor=upsample)[0]
    assert_allclose(result["shift"], theirs, atol=1e-4)
    assert_allclose(result["shift"], np.negative(shift), atol=1 / upsample)
    assert_allclose(result["out"], ndimage.shift(moving, theirs, mode="nearest"), atol=1e-4)


@pytest.mark.parametrize("angle", [17.0, -140.0])
def test_rotate(angle):
    x = np.float32(data.astronaut()[::8, :400:8] / 255)
    expected = ndimage.rotate(x, angle, reshape=False)
    assert_allclose(run("rotate_scale", x=x, angle=angle)["out"], expected, atol=2e-4)


@pytest.mark.parametrize("turns", [0, 1, 2, -1])
def test_quarter_turns_lose_no_edge(turns):
    x = PHOTO[:120]
    assert_allclose(
        run("rotate_scale", x=x, angle=90.0 * turns)["out"], np.rot90(x, turns), atol=1e-4
    )


def test_scale():
    expected = ndimage.affine_transform(PHOTO, [0.5, 0.5], [127 / 4, 119 / 4])
    assert_allclose(run("rotate_scale", x=PHOTO, angle=0.0, scale=2.0)["out"], expected, atol=1e-5)


def test_optical_flow():
    fixed = np.float32(data.gravel()[:128, :160] / 255)
    grid = np.indices(fixed.shape)
    moving = ndimage.map_coordinates(fixed, grid - 2 * np.sin(grid[::-1] / 40) - 3, mode="mirror")
    ours = run("optical_flow", fixed=fixed, moving=moving, levels=3)["out"]
    apart = np.hypot(*(ours - registration.optical_flow_ilk(fixed, moving)))[16:-16, 16:-16]
    assert apart.mean() < 0.01


@pytest.mark.parametrize(("size", "hop"), [(256, 128), (75, 20)])
def test_spectrogram(size, hop):
    x = signal.chirp(np.arange(3000) / 8000, 100, 0.4, 3000).astype("float32")
    ours = run("spectrogram", x=x, rate=8000, size=size, hop=hop)
    theirs = signal.spectrogram(x, 8000, "hann", size, size - hop, detrend=False)
    for port, expected in zip(("frequencies", "times", "out"), theirs, strict=True):
        assert_allclose(ours[port], expected, atol=1e-5 * expected.max())
