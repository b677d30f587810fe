"""Asking a device what it can do."""

import os
import re

import moderngl

from ..ir.limits import Limits
from . import models, raw

# Past 2 GiB, writes vanish on NVIDIA. llvmpipe reports 128 MiB, and works well past that.
LARGEST_BUFFER = 2**31 - 2**20


def query_limits(context: moderngl.Context, gl: raw.GLFunctions) -> Limits:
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
        buffer_texels=gl.integer(raw.MAX_TEXTURE_BUFFER_SIZE),
        subgroup=gl.integer(raw.SUBGROUP_SIZE) if subgroups else 0,
        loop_budget=65535 if software and _mesa_release(version) < 26 else None,
        extensions=extensions,
        emulate_64_bits=not ("GL_ARB_gpu_shader_int64" in extensions and models.has_doubles(name)),
        dispatch_steps=models.dispatch_steps(name),
    )


def _mesa_release(version: str) -> int:
    release = re.search(r"Mesa (\d+)", version)
    return int(release[1]) if release else 0


def dedicated_memory(limits: Limits, gl: raw.GLFunctions) -> int:
    """Bytes of memory that are the GPU's own: 0 if it shares the system's, or does not say."""
    says = "GL_NVX_gpu_memory_info" in limits.extensions
    if limits.software or not says or models.kind(limits.name) != "discrete":
        return 0
    return 1024 * gl.integer(raw.DEDICATED_VIDEO_MEMORY)
