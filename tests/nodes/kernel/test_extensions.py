"""A shader that needs what the driver lacks is told its name."""

from dataclasses import replace

import pytest

import kernelwire as kw
from kernelwire.glsl import spirv
from kernelwire.gpu.device import device
from kernelwire.kernel import Buffer, Kernel, New, each, node
from tests.nodes.kernel.conftest import HEAD

BLOCK = "layout(std430, binding = 0) buffer X { float x[]; };"
ASKING = HEAD + "#extension GL_VENDOR_magic : require\n"


def test_your_shader_is_told(run):
    with pytest.raises(kw.KernelwireError, match=r"(?s)GL_VENDOR_magic, which.*line 6: "):
        run(BLOCK, "x[i] = magic(x[i]);", {"x": [1.0]}, head=ASKING)


def test_an_extension_that_is_not_used_is_not_needed(run):
    assert run(BLOCK, "x[i] += 1.0;", {"x": [1.0]}, head=ASKING)["x"].tolist() == [2]


def test_a_node_packs_shader_is_told(tmp_path):
    (path := tmp_path / "magic.comp").write_text(
        "#extension GL_VENDOR_magic : require\nvoid main() { KW_EACH(i) y[i] = magic(x[i]); }"
    )

    @node("extension_test.magic")
    def magic(x: Buffer) -> Buffer:
        """Needs what no driver has."""
        return Kernel(path)(each(x), x=x, y=New(x))[0]

    with pytest.raises(kw.KernelwireError, match="needs the extension GL_VENDOR_magic"):
        kw.run_node("extension_test.magic", {"x": [1.0, 2.0]})


@pytest.mark.parametrize("hidden", ["GL_ARB_gl_spirv", "GL_ARB_gpu_shader_int64"])
def test_a_module_is_told(hidden, tmp_path, monkeypatch):
    main = "void main() { x[0] = float(int64_t(x[0]) << 40); }"
    text = f"{HEAD}#extension GL_ARB_gpu_shader_int64 : require\n{BLOCK}\n{main}"
    (path := tmp_path / "wide.spv").write_bytes(spirv.compile(text))
    limits = device().limits
    monkeypatch.setattr(
        device(), "limits", replace(limits, extensions=limits.extensions - {hidden})
    )
    with pytest.raises(kw.KernelwireError, match=f"needs the extension.* {hidden}"):
        kw.run_node("kernel", {"x": [1.0]}, {"file": str(path)})
