"""OpenGL contexts with no window on Linux, one for each device that EGL lists."""

import os
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_int, c_uint, c_void_p
from functools import cache
from typing import Any

MAX_DEVICES = 16

_NONE, _EXTENSIONS = 0x3038, 0x3055
_PLATFORM_DEVICE, _OPENGL_API = 0x313F, 0x30A2
_SURFACE_TYPE, _PBUFFER_BIT, _RENDERABLE_TYPE, _OPENGL_BIT = 0x3033, 0x0001, 0x3040, 0x0008
_MAJOR_VERSION, _MINOR_VERSION, _PROFILE_MASK, _CORE_PROFILE = 0x3098, 0x30FB, 0x30FD, 0x0001
_RESET_STRATEGY, _LOSE_CONTEXT_ON_RESET = 0x31BD, 0x31BF

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "BindAPI": (c_uint, c_uint),
    "ChooseConfig": (c_uint, c_void_p, c_void_p, c_void_p, c_int, c_void_p),
    "CreateContext": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "DestroyContext": (c_uint, c_void_p, c_void_p),
    "GetPlatformDisplayEXT": (c_void_p, c_uint, c_void_p, c_void_p),
    "Initialize": (c_uint, c_void_p, c_void_p, c_void_p),
    "MakeCurrent": (c_uint, c_void_p, c_void_p, c_void_p, c_void_p),
    "QueryDeviceStringEXT": (c_char_p, c_void_p, c_int),
    "QueryDevicesEXT": (c_uint, c_int, c_void_p, c_void_p),
}


@cache
def _lookup() -> Any:
    # The variable is the one by which moderngl's users name another Mesa.
    lookup = CDLL(os.environ.get("GLCONTEXT_LINUX_LIBEGL") or "libEGL.so.1").eglGetProcAddress
    lookup.restype, lookup.argtypes = c_void_p, [c_char_p]
    return lookup


@cache
def _egl(name: str) -> Any:
    if not (address := _lookup()(f"egl{name}".encode())):
        raise OSError(f"EGL has no driver with egl{name}")
    return CFUNCTYPE(*_SIGNATURES[name])(address)


@cache
def _devices() -> list[int]:
    found, count = (c_void_p * MAX_DEVICES)(), c_int()
    _egl("QueryDevicesEXT")(MAX_DEVICES, found, byref(count))
    return [handle or 0 for handle in found[: count.value]]


def devices() -> list[bool]:
    """For each device in order, whether it is a software renderer. This opens none of them."""
    extensions = [_egl("QueryDeviceStringEXT")(one, _EXTENSIONS) or b"" for one in _devices()]
    return [b"EGL_MESA_device_software" in names for names in extensions]


def _attributes(pairs: dict[int, int]) -> Any:
    flat = [*(number for pair in pairs.items() for number in pair), _NONE]
    return (c_int * len(flat))(*flat)


class EglContext:
    """The newest OpenGL that a device has, current on the calling thread. Failure is an OSError."""

    def __init__(self, index: int) -> None:
        self._display = _egl("GetPlatformDisplayEXT")(_PLATFORM_DEVICE, _devices()[index], None)
        if not _egl("Initialize")(self._display, None, None) or not _egl("BindAPI")(_OPENGL_API):
            raise OSError("its driver does not start")
        config, count = c_void_p(), c_int()
        needs = _attributes({_SURFACE_TYPE: _PBUFFER_BIT, _RENDERABLE_TYPE: _OPENGL_BIT})
        _egl("ChooseConfig")(self._display, needs, byref(config), 1, byref(count))
        core = {_MAJOR_VERSION: 4, _MINOR_VERSION: 3, _PROFILE_MASK: _CORE_PROFILE}
        # One that is told of resets; else a plain one; else an old one, to say what it lacks.
        for wishes in (core | {_RESET_STRATEGY: _LOSE_CONTEXT_ON_RESET}, core, {}):
            self._context = _egl("CreateContext")(self._display, config, None, _attributes(wishes))
            if self._context:
                break
        else:
            raise OSError("its driver has no desktop OpenGL")
        self._make_current = _egl("MakeCurrent")
        self.attach()

    def load_opengl_function(self, name: str) -> int:
        return _lookup()(name.encode()) or 0

    def attach(self) -> None:
        if not self._make_current(self._display, None, None, self._context):
            raise OSError("its context cannot be made current")

    def detach(self) -> None:
        self._make_current(self._display, None, None, None)

    def release(self) -> None:
        self.detach()
        _egl("DestroyContext")(self._display, self._context)
