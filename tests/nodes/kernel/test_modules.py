"""SPIR-V files."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelwire as kw
from kernelwire.glsl import spirv

SOURCE = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float BIAS = 0.0;
layout(std140, binding = 0) buffer X { vec3 x[]; };
layout(std430, binding = 0) writeonly buffer Y { vec2 y[]; };
layout(std140, binding = 3) uniform Settings { float gain; mat3x2 m; };
layout(location = 2) uniform mat2 turn;
layout(location = 7) uniform float taps[2];
layout(location = 11) uniform uint passes = 1u;
layout(location = 12) uniform int unused = 0;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= x.length()) return;
    vec2 sum = vec2(0.0);
    for (uint k = 0u; k < passes; k++) sum = 0.5 * sum + turn * (gain * m * x[i]);
    y[i] = sum + taps[1] + BIAS;
}
"""
X = np.arange(15, dtype=np.float32).reshape(5, 3)
M, TURN = np.arange(6).reshape(2, 3), np.array([[1, 2], [3, 4]])
UNIFORMS = {"gain": 2, "m": M, "turn": TURN, "taps": [0, 0.5]}


@pytest.fixture(scope="module")
def binary():
    return spirv.compile(SOURCE)


@pytest.fixture
def module(tmp_path, binary):
    def run(binary=binary, inputs=None, dispatch=None, check=False, **params):
        (tmp_path / "k.spv").write_bytes(binary)
        params = {"file": str(tmp_path / "k.spv"), "uniforms": UNIFORMS, **params}
        return kw.run_node("kernel", inputs or {"x": X}, params, dispatch=dispatch, check=check)

    return run


def test_ports_uniforms_and_constants_are_read_from_the_module(module):
    result = module(defines={"BIAS": 100, "constant0": 4})
    assert list(result) == ["y", "x"]
    assert_array_equal(result["y"], 2 * X @ (TURN @ M).T + 100.5)
    launch = result.nodes["kernel"].launches[0]
    assert (launch.local, launch.groups, result.warnings) == ((4, 1, 1), (2, 1, 1), [])


def test_a_module_without_names_has_numbered_ports(module):
    source = "#version 430\nlayout(binding = 5) buffer B { int b[]; }; void main() { b[0] += 1; }"
    lines = spirv.disassemble(spirv.compile(source)).replace('"main"', '"start"').splitlines()
    bare = spirv.assemble("\n".join(line for line in lines if "Name" not in line))
    assert module(bare, {"binding5": [4]}, uniforms={})["binding5"] == 5


def test_what_a_module_cannot_do_is_said(module, binary):
    assert "unchecked" in module(check=True).warnings[0]
    with pytest.raises(kw.KernelwireError, match="compiled for its own local size"):
        module(dispatch={"local": 2})
    with pytest.raises(kw.KernelwireError, match="cannot be split"):
        module(dispatch={"mode": "manual", "groups": [1, 70_000]})
    with pytest.raises(kw.KernelwireError, match=r"k\.spv: the SPIR-V is not valid"):
        module(binary[:-8])


def test_a_loop_that_was_cut_short_is_an_error_and_not_a_result(module, device):
    assert module(uniforms=UNIFORMS | {"passes": 60_000})["y"].all()
    if device.loop_budget:
        with pytest.raises(kw.KernelwireError, match="cut this kernel's loops short"):
            module(uniforms=UNIFORMS | {"passes": 90_000})


def test_a_module_gets_cubes_shadows_and_mipmaps(module):
    source = """#version 450
    layout(local_size_x = 1) in;
    layout(binding = 0) uniform samplerCube sky; layout(binding = 1) uniform sampler2DShadow depth;
    layout(binding = 0) writeonly buffer Y { vec2 y; };
    void main() { y = vec2(textureLod(sky, vec3(0, 1, 0), 1.0).x, texture(depth, vec3(0.25))); }"""
    inputs = {"sky": np.arange(24, dtype="f4").reshape(6, 2, 2), "depth": [[0.5]]}
    nearest = {"sky": {"filter": "nearest"}}
    result = module(spirv.compile(source), inputs, uniforms={}, samplers=nearest)
    assert result["y"].tolist() == [9.5, 1]
