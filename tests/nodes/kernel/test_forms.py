"""Compute shaders as people write them load as they are."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelwire as kw
from kernelwire.glsl import spirv

FORMS = Path(__file__).parent / "forms"
X = np.arange(1, 12, dtype=np.float32)
PICTURE = np.arange(35, dtype=np.float32).reshape(5, 7)
HOST = {"X": 4, "Y": 1, "NUMBER": "float", "SCALE": 2.0}


def run(name, inputs, **params):
    return kw.run_node("kernel", inputs, {"file": str(FORMS / name), **params})


@pytest.fixture(params=["glsl", "spirv"])
def either(request, tmp_path):
    """Runs a form from its text, and from the module that Khronos' compiler makes of it."""

    def from_module(name, inputs, **params):
        (tmp_path / "form.spv").write_bytes(spirv.compile((FORMS / name).read_text()))
        return run(tmp_path / "form.spv", inputs, **params)

    return run if request.param == "glsl" else from_module


@pytest.mark.parametrize(
    ("name", "x", "params"),
    [
        ("es.comp", PICTURE, {}),
        ("includes.comp", X, {}),
        ("host_macros.comp", X, {"defines": HOST}),
        ("old_layouts.comp", X[:8], {}),
        ("vulkan.comp", X, {"uniforms": {"taps": [0, 0.5], "count": 11, "GAIN": 4}}),
        ("vulkan.comp", X, {"uniforms": {"taps": [0, 2], "count": 11}, "defines": {"GROUP": 3}}),
    ],
)
def test_doubling(name, x, params):
    result = run(name, {"x": x}, **params)
    assert next(iter(result)) == "y"
    assert_array_equal(result["y"], 2 * x, strict=True)
    assert not result.warnings


def test_macros_of_the_host_are_asked_for_by_name():
    with pytest.raises(kw.KernelwireError, match=r"host_macros.comp:2: \$X, \$Y are not defined"):
        run("host_macros.comp", {})
    with pytest.raises(kw.KernelwireError, match=":3: NUMBER, SCALE are not defined"):
        run("host_macros.comp", {}, defines={"$X": 1, "$Y": 1})


def test_godot_works_in_place_on_a_copy():
    given = kw.upload(X[:10])
    assert_array_equal(run("godot.glsl", {"values": given})["values"], 2 * X[:10])
    assert_array_equal(given.numpy(), X[:10])


def test_version_460_with_a_counter_covers_its_input():
    assert_array_equal(run("version_460.comp", {"x": X})["total"], np.uint32(66), strict=True)
    assert run("version_460.comp", {"x": X, "total": 100})["total"] == 166


def test_structs_are_tables_matched_by_name(either):
    spin = [("active_", "?"), ("frame", "f4", (3, 2))]
    fields = [("tags", "i4", 2), ("extra", "f4"), ("spin", spin), ("mass", "f8")]
    table = np.zeros(6, [*fields, ("velocity", "f4", 3), ("position", "i4", 3)])
    table["position"], table["velocity"] = np.arange(18).reshape(6, 3), [2, 4, 6]
    table["spin"]["frame"] = np.arange(36).reshape(6, 3, 2)
    table["spin"]["active_"][::2], table["tags"] = True, [7, 8]
    out = either("structs.comp", {"bodies": table})["bodies"]
    assert out.dtype.names == ("position", "mass", "velocity", "spin", "tags")
    assert_array_equal(out["position"], table["position"] + [1, 2, 3])
    assert_array_equal(out["mass"], table["spin"]["frame"][:, 2, 1])
    assert_array_equal(out["spin"]["frame"], table["spin"]["frame"])
    assert_array_equal(out["spin"]["active_"], ~table["spin"]["active_"])
    assert_array_equal(out["tags"], [[7, 9]] * 6)


def test_members_before_the_array_are_ports_of_their_own():
    result = run("header.comp", {"x": X, "line": [2, 1]})
    assert list(result) == ["y", "count"]
    assert_array_equal(result["y"], np.stack([2 * X + 1, X - 1, 0 * X], axis=1), strict=True)
    assert_array_equal(result["count"], np.uint32(11), strict=True)
    assert "line has no value" in run("header.comp", {"x": X}).warnings[0]


def test_the_size_may_come_from_the_number_of_groups():
    assert_array_equal(run("size_from_groups.comp", {"x": PICTURE})["y"], PICTURE[:, ::-1])


def test_narrow_formats_round_and_clamp_as_the_shader_expects():
    result = run("formats.comp", {"cells": PICTURE.astype(np.uint8)})
    assert_array_equal(result["cells"], (PICTURE + 1).astype(np.uint32), strict=True)
    ones = np.ones_like(PICTURE)
    assert_allclose(result["shown"], np.dstack([PICTURE / 255, ones, 0 * ones, ones]), atol=1e-6)
    assert_array_equal(result["plain"], np.dstack([*np.indices((5, 7))[::-1], PICTURE, ones / 2]))
    assert result.forms["plain"].channels
    with pytest.raises(kw.KernelwireError, match=r"cells \(r8ui\) cannot hold 1 .* 0 to 255"):
        run("formats.comp", {"cells": [[1, 256]]})


def test_samplers_of_every_shape(either):
    inputs = {
        "line": [0.0, 1.0],
        "sheet": PICTURE,
        "block": np.arange(12).reshape(2, 2, 3),
        "pages": np.arange(12.0).reshape(3, 2, 2),
    }
    y = either("samplers.comp", inputs, outputs={"y": {"shape": [3]}})["y"]
    assert_allclose(y, [[0.5, 7, 6, 0], [1, 8, 7, 4], [1, 9, 8, 8]])
    repeating = {"line": {"wrap": "repeat", "filter": "nearest"}}
    y = either("samplers.comp", inputs | {"line": X[:3]}, samplers=repeating)["y"]
    assert_array_equal(y[:, 0], [2, 2, 2])


def test_a_volume_gets_a_local_size_and_the_rounded_size_is_reported():
    x = np.arange(3 * 4 * 9, dtype=np.int32).reshape(3, 4, 9)
    result = run("volumes.comp", {"x": x}, outputs={"totals": {"shape": 3}})
    assert_array_equal(result["y"], np.stack([x, np.indices(x.shape)[0]], axis=-1))
    assert_array_equal(result["totals"], x.sum(axis=(1, 2)))
    launch = result.nodes["kernel"].launches[0]
    assert (launch.local, launch.groups, launch.idle) == ((8, 8, 4), (2, 1, 1), 512 - x.size)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"// café\n\n{text}".encode("latin-1"),
        lambda text: text.replace(" ", "\u00a0").rstrip().encode(),
    ],
    ids=["windows", "latin-1", "web page"],
)
def test_files_as_people_save_them(saved, tmp_path):
    (tmp_path / "saved.comp").write_bytes(saved((FORMS / "es.comp").read_text()))
    assert_array_equal(run(tmp_path / "saved.comp", {"x": PICTURE})["y"], 2 * PICTURE)
