"""SPIR-V from GLSL, to and from assembly text, and validated, by Khronos' own tools."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import KernelwireError, NodeError

# OpenGL takes SPIR-V 1.0, and 1.3 only for the subgroup operations that came with it.
_TARGETS = {False: ("--target-env", "opengl4.5"), True: ("--target-env", "spv1.3")}
# OpCapability GroupNonUniform, and the capabilities that imply it.
_SUBGROUPS = re.compile(rb"\x11\0\x02\0[\x3d-\x44]\0\0\0")
# OpCapability Int64.
_INT64 = b"\x11\0\x02\0\x0b\0\0\0"
# Far past any real shader. A damaged module must not hold a run for ever.
_SECONDS = 60


def compile(glsl: str) -> bytes:
    """The binary for a compute shader, with OpenGL's semantics."""
    # glslang knows the functions of 64-bit integers only from 4.50.
    glsl = re.sub(r"#version 4[34]0", "#version 450", glsl, count=1)
    # OpenGL's SPIR-V wants a location on each loose uniform and a binding on each block.
    options = ["-G", "-S", "comp", "--auto-map-locations", "--auto-map-bindings", "--quiet"]
    if re.search(r"#\s*extension\s+GL_KHR_shader_subgroup", glsl):
        options += ["--target-env", "spirv1.3"]
    return _run("glslangValidator", options, glsl.encode(), "the shader does not compile to SPIR-V")


def disassemble(binary: bytes) -> str:
    """The assembly text of a binary."""
    return _run("spirv-dis", (), binary, "the SPIR-V cannot be disassembled").decode(
        errors="replace"
    )


def assemble(text: str) -> bytes:
    """The binary for assembly text."""
    target = _TARGETS["OpCapability GroupNonUniform" in text]
    return _run("spirv-as", target, text.encode(), "the SPIR-V text cannot be assembled")


def validate(binary: bytes) -> None:
    """Refuse a module that OpenGL may not be given: drivers crash on those."""
    target = _TARGETS[uses_subgroups(binary)]
    _run("spirv-val", target, binary, "the SPIR-V is not valid for OpenGL", writes=False)


def uses_subgroups(binary: bytes) -> bool:
    # Capabilities come first, 8 bytes each.
    return bool(_SUBGROUPS.search(binary, 20, 532))


def uses_int64(binary: bytes) -> bool:
    return _INT64 in binary[20:532]


def _find(tool: str) -> str:
    # A virtual environment's tools lie beside its Python even when it is not activated.
    folders = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    if found := shutil.which(tool, path=folders):
        return found
    raise KernelwireError(
        f"SPIR-V needs Khronos' {tool}, which is not on PATH. Install it with "
        "`pip install 'kernelwire[spirv]'` on Linux, or with the Vulkan SDK."
    )


def _run(
    tool: str, options: Sequence[str], given: bytes, failure: str, writes: bool = True
) -> bytes:
    command = [_find(tool), *options, "shader", *(("-o", "result") if writes else ())]
    try:
        with TemporaryDirectory(prefix="kernelwire-") as folder:
            Path(folder, "shader").write_bytes(given)
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_SECONDS)
            if done.returncode:
                said = (done.stdout + done.stderr).decode(errors="replace").strip()
                raise NodeError(f"{failure}: {said[:2000] or f'{tool} crashed on it.'}")
            return Path(folder, "result").read_bytes() if writes else b""
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NodeError(f"{failure}: {error}") from None
