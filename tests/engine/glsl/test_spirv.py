import sys

import pytest

from kernelwire.errors import KernelwireError
from kernelwire.glsl import spirv

DOUBLE = """#version 430
layout(local_size_x = 8) in;
layout(binding = 0) buffer X { float x[]; };
uniform float gain;
void main() { x[gl_GlobalInvocationID.x] *= gain; }
"""


def test_text_assembles_to_a_valid_module_that_says_the_same():
    text = spirv.disassemble(spirv.compile(DOUBLE))
    assert "LocalSize 8 1 1" in text
    again = spirv.assemble(text)
    spirv.validate(again)
    assert spirv.disassemble(again).count("Op") == text.count("Op")


@pytest.mark.parametrize(
    ("tool", "given", "cause"),
    [
        (spirv.compile, DOUBLE.replace("*= gain", "*= lost"), "lost"),
        (spirv.assemble, "OpNonsense", "OpNonsense"),
        (spirv.validate, b"not a module", "not valid"),
        (spirv.validate, b"", "not valid"),
        (spirv.disassemble, b"not a module", "cannot be disassembled"),
    ],
)
def test_bad_input_names_the_cause(tool, given, cause):
    with pytest.raises(KernelwireError, match=cause):
        tool(given)


def test_missing_tools_say_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(KernelwireError, match=r"kernelwire\[spirv\]"):
        spirv.compile(DOUBLE)


def test_subgroup_operations_get_the_later_version_that_they_need():
    text = DOUBLE.replace("430", "450\n#extension GL_KHR_shader_subgroup_arithmetic : require")
    binary = spirv.assemble(
        spirv.disassemble(spirv.compile(text.replace("= gain", "= subgroupAdd(gain)")))
    )
    spirv.validate(binary)
    assert spirv.uses_subgroups(binary)
    assert not spirv.uses_subgroups(spirv.compile(DOUBLE))
