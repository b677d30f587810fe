"""Opening an OpenGL context with no window, and asking what its device can do."""

import os
import re
import sys
from typing import Any

import moderngl

from ..errors import DeviceError
from ..kernel.limits import Limits
from . import models, raw

# Past 2 GiB, writes vanish on NVIDIA. llvmpipe reports 128 MiB, and works well past that.
LARGEST_BUFFER = 2**31 - 2**20
MAX_DEVICES = 16


def open_context(index: int | None = None) -> moderngl.Context:
    """A context on the device with this index, or on the system's first."""
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    if index is not None and sys.platform == "linux":
        options["device_index"] = index
    elif index:
        raise DeviceError("choosing a device needs EGL, which only Linux has.")
    # With AVX-512, LLVM gets `c ? x : (x & m) | y` and its like wrong. This keeps llvmpipe to AVX2.
    os.environ.setdefault("GALLIUM_OVERRIDE_CPU_CAPS", "avx")
    try:
        return moderngl.create_context(standalone=True, require=430, **options)
    except Exception as error:
        # moderngl raises plain Exception.
        if sys.platform == "darwin":
            advice = "macOS has no OpenGL compute shaders."
        elif index:
            advice = "`kernelwire devices` lists those that there are."
        else:
            advice = (
                "Install the GPU's driver, or Mesa's software one. On Debian and Ubuntu: "
                "apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
            )
        which = "device" if index is None else f"device {index}"
        raise DeviceError(f"there is no {which} with OpenGL 4.3 ({error}). {advice}") from None


def query_limits(context: moderngl.Context, gl: raw.Functions) -> Limits:
    """KERNELWIRE_PORTABLE=1 hides what goes beyond core OpenGL 4.3 from the built-in kernels."""
    name, version = context.info["GL_RENDERER"], context.info["GL_VERSION"]
    software = "llvmpipe" in name
    extensions = frozenset(context.extensions)
    if os.environ.get("KERNELWIRE_PORTABLE") == "1":
        extensions = frozenset(e for e in extensions if e.startswith("GL_ARB_"))
    if software:
        # glslang cannot turn these atomics into SPIR-V, and a processor does well without.
        extensions -= {"GL_NV_shader_atomic_float"}
    subgroups = "GL_KHR_shader_subgroup" in extensions and not software
    reported = gl.integer(raw.MAX_SHADER_STORAGE_BLOCK_SIZE)
    return Limits(
        name=name,
        driver=version,
        software=software,
        local=gl.triple(raw.MAX_COMPUTE_WORK_GROUP_SIZE),
        threads=gl.integer(raw.MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        groups=gl.triple(raw.MAX_COMPUTE_WORK_GROUP_COUNT),
        shared_bytes=gl.integer(raw.MAX_COMPUTE_SHARED_MEMORY_SIZE),
        storage_blocks=gl.integer(raw.MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
        buffer_bytes=LARGEST_BUFFER if software else min(reported, LARGEST_BUFFER),
        subgroup=gl.integer(raw.SUBGROUP_SIZE) if subgroups else 0,
        loop_budget=65535 if software and _mesa_release(version) < 26 else None,
        extensions=extensions,
        emulate_64_bits=not ("GL_ARB_gpu_shader_int64" in extensions and models.has_doubles(name)),
        dispatch_steps=models.dispatch_steps(name),
    )


def _mesa_release(version: str) -> int:
    release = re.search(r"Mesa (\d+)", version)
    return int(release[1]) if release else 0


def list_devices() -> dict[int, Limits]:
    """Every device by its index. It spoils any open context, so it needs a process of its own."""
    found = {}
    for index in range(MAX_DEVICES):
        try:
            context = open_context(index)
        except DeviceError:
            continue
        found[index] = query_limits(context, raw.Functions(context))
        context.release()
    if not found:
        open_context()
    return found
