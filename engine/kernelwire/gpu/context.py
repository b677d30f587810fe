"""The system's devices: choosing one, and opening an OpenGL context on it with no window."""

import os
import sys
from collections.abc import Callable
from ctypes import c_char_p, c_uint
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import moderngl

from ..errors import DeviceError
from ..ir.limits import Limits
from . import egl, models, raw
from .limits import query_limits

_RENDERER, _VERSION = 0x1F01, 0x1F02

_ADVICE = {
    "linux": "Install the GPU's driver, or Mesa's software one. On Debian and Ubuntu: "
    "apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri",
    "win32": "Install the driver from the GPU's maker (Intel, AMD or NVIDIA): Windows' own display "
    "driver, which virtual machines and some remote desktops use, has only OpenGL 1.1.",
    "darwin": "macOS has no OpenGL compute shaders. To run on the processor, install Mesa with "
    "OSMesa and name its library in KERNELWIRE_OSMESA.",
}
_CHOSEN_BY_WINDOWS = (
    "Windows chooses the GPU: set python.exe to High performance under Settings > System > "
    "Display > Graphics."
)


class NativeContext(Protocol):
    """A context of the system's own kind. It serves the one thread that it is attached to."""

    def load_opengl_function(self, name: str) -> int: ...
    def attach(self) -> None: ...
    def detach(self) -> None: ...
    def release(self) -> None: ...


@dataclass(frozen=True)
class Opened:
    """A device's context, attached to the calling thread."""

    index: int
    native: NativeContext
    context: moderngl.Context


@dataclass(frozen=True)
class Listed:
    """A device, and what it `lacks`. One with no `limits` cannot be used."""

    index: int
    name: str
    lacks: tuple[str, ...]
    limits: Limits | None = None
    is_default: bool = False

    @property
    def kind(self) -> str:
        return models.kind(self.name)


class _Unusable(Exception):
    def __init__(self, name: str, lacks: str) -> None:
        self.name, self.lacks = name, lacks


@dataclass(frozen=True)
class _Candidate:
    index: int
    create: Callable[[], NativeContext]
    software: bool = False

    def open(self) -> Opened:
        try:
            native = self.create()
        except OSError as error:
            raise _Unusable("unknown", f"OpenGL 4.3: {error}") from None
        address = native.load_opengl_function("glGetString")
        text = raw.PROTOTYPE(c_char_p, c_uint)(address)
        name, version = (text(key).decode(errors="replace") for key in (_RENDERER, _VERSION))
        if version[:3] < "4.3":
            native.release()
            raise _Unusable(name, f"OpenGL 4.3: it has {version[:3]}")
        context = moderngl.create_context(standalone=True, require=430, context=native)
        return Opened(self.index, native, context)


def _candidates() -> list[_Candidate]:
    # With AVX-512, LLVM gets `c ? x : (x & m) | y` and its like wrong. This keeps llvmpipe to AVX2.
    os.environ.setdefault("GALLIUM_OVERRIDE_CPU_CAPS", "avx")
    if library := os.environ.get("KERNELWIRE_OSMESA"):
        from .osmesa import OSMesaContext

        return [_Candidate(0, partial(OSMesaContext, library), software=True)]
    if sys.platform == "win32":
        from .wgl import WglContext

        return [_Candidate(0, WglContext)]
    try:
        found = enumerate(egl.devices())
    except OSError as error:
        raise _no_device([str(error)]) from None
    return [_Candidate(at, partial(egl.EglContext, at), software) for at, software in found]


def _no_device(reasons: list[str]) -> DeviceError:
    why = f" ({'; '.join(reasons)})" if reasons else ""
    advice = _ADVICE.get(sys.platform, _ADVICE["linux"])
    if os.environ.get("KERNELWIRE_OSMESA"):
        advice = "KERNELWIRE_OSMESA must name the OSMesa library of Mesa with llvmpipe."
    return DeviceError(f"there is no device with OpenGL 4.3{why}. {advice}")


def open_context(index: int | None = None) -> Opened:
    """The device with this index, or else the best: discrete, then integrated, then software."""
    candidates = _candidates()
    if index is None:
        return _best(candidates)
    listing = "`kernelwire devices` lists those that there are."
    if not 0 <= index < len(candidates):
        advice = _CHOSEN_BY_WINDOWS if sys.platform == "win32" else listing
        raise DeviceError(f"there is no device {index}. {advice}")
    try:
        return candidates[index].open()
    except _Unusable as device:
        raise DeviceError(f"device {index} lacks {device.lacks}. {listing}") from None


def _best(candidates: list[_Candidate]) -> Opened:
    """Starting a driver takes up to half a second, so none starts that could not be the best."""
    best, best_rank, reasons = None, len(models.KINDS), []
    for candidate in sorted(candidates, key=lambda candidate: candidate.software):
        if best_rank <= models.KINDS.index("software" if candidate.software else "discrete"):
            break
        try:
            opened: Opened | None = candidate.open()
        except _Unusable as device:
            reasons.append(f"device {candidate.index} lacks {device.lacks}")
            continue
        assert opened
        rank = models.KINDS.index(models.kind(opened.context.info["GL_RENDERER"]))
        if rank < best_rank:
            best, best_rank, opened = opened, rank, best
        if opened:
            opened.native.release()
    if best is None:
        raise _no_device(reasons)
    best.native.attach()
    return best


def list_devices() -> list[Listed]:
    """Every device. It detaches any open context, so it needs a process of its own."""
    candidates, listed = _candidates(), []
    best = _best(candidates)
    for candidate in candidates:
        try:
            opened = best if candidate.index == best.index else candidate.open()
        except _Unusable as device:
            listed.append(Listed(candidate.index, device.name, (device.lacks,)))
            continue
        opened.native.attach()
        limits = query_limits(opened.context, raw.GLFunctions(opened.context))
        opened.native.release()
        listed.append(Listed(opened.index, limits.name, _lacking(limits), limits, opened is best))
    return listed


def _lacking(limits: Limits) -> tuple[str, ...]:
    """What the engine works around, or refuses, on a device that can be used."""
    has = {
        "int64": "GL_ARB_gpu_shader_int64" in limits.extensions,
        "float64 in hardware": models.has_doubles(limits.name),
        "subgroups": bool(limits.subgroup),
        "SPIR-V": "GL_ARB_gl_spirv" in limits.extensions,
    }
    return tuple(feature for feature, present in has.items() if not present)
