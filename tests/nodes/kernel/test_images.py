"""Texels get to a texture and back in two ways, with one answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelwire as kw
from kernelwire.commands import textures


@pytest.fixture(autouse=True, params=[False, True], ids=["pixel buffer", "kernel"])
def either_way(request, monkeypatch, device):
    if not request.param and not device.software:
        pytest.skip("real GPUs copy by kernel, and NVIDIA's pixel buffers round snorm differently")
    monkeypatch.setattr(textures, "copies_by_kernel", lambda limits: request.param)


@pytest.mark.parametrize(
    ("form", "kind", "shape", "unit"),
    [
        ("rgba32f", "image2D", (9, 33, 4), -0.37),
        ("rgba8", "image2D", (3, 5, 4), 1 / 255),
        ("r8ui", "uimage2D", (3, 5), 2),
        ("rg16i", "iimage1D", (41, 2), -300),
        ("r16f", "image3D", (2, 3, 5), 0.125),
        ("rg8_snorm", "image1DArray", (3, 5, 2), -1 / 127),
        ("r11f_g11f_b10f", "image2DArray", (2, 3, 5, 3), 0.25),
    ],
)
def test_an_image_is_mirrored(run, form, kind, shape, unit):
    axes = int(kind.partition("D")[0][-1]) + kind.endswith("Array")
    at = "ivec3(gl_GlobalInvocationID)." + "xyz"[:axes]
    body = f"imageStore(y, {at}, imageLoad(x, imageSize(x) - 1 - {at}));"
    x = np.random.default_rng(0).integers(0, 60, shape) * unit
    y = run(f"layout({form}) uniform {kind} x, y;", body, {"x": x})["y"]
    assert_allclose(y, np.flip(x, range(axes)), rtol=1e-5)


def test_a_sampler_beside_images(run):
    declarations = "layout(r32f) uniform image2D a; uniform sampler2D b, c;"
    at = "ivec2(i, 0)"
    body = (
        f"imageStore(a, {at}, imageLoad(a, {at}) + texelFetch(b, {at}, 0) + texture(c, vec2(0)));"
    )
    inputs = {"a": [[1.0, 2.0]], "b": [[10.0, 20.0]], "c": [[100.0]]}
    assert_array_equal(run(declarations, body, inputs)["a"], [[111, 122]])


def test_images_that_are_empty_or_too_large(run):
    declarations, body = "layout(r32f) uniform image1D a;", "imageStore(a, int(i), vec4(1));"
    manual = {"mode": "manual", "groups": 1}
    assert run(declarations, body, {"a": np.zeros(0)}, dispatch=manual)["a"].shape == (0,)
    with pytest.raises(kw.KernelwireError, match="kernel: an image of 100,000 texels is too large"):
        run(declarations, body, {"a": np.zeros(100_000)})
