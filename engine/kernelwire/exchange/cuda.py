"""CUDA's driver API, through ctypes. The library comes with NVIDIA's display driver.

All work is in a card's primary context, which PyTorch, CuPy and JAX use too, and on the legacy
default stream.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache
from typing import Any

from ..dtypes import Array
from ..errors import DeviceError

# DLPack and the driver have the same number for the legacy default stream.
STREAM = 1
_ALL_GL_DEVICES = 1


@cache
def library() -> Any:
    """The driver, started."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError as error:
        raise DeviceError(f"NVIDIA's CUDA driver cannot be loaded: {error}.") from None
    _check(driver, "cuInit", driver.cuInit(c_uint(0)))
    return driver


def is_usable() -> bool:
    """It is not without the library, or when CUDA_VISIBLE_DEVICES hides every card."""
    try:
        library()
    except DeviceError:
        return False
    return True


def _check(driver: Any, function: str, status: int) -> None:
    if status:
        text = c_char_p()
        driver.cuGetErrorString(c_int(status), byref(text))
        reason = (text.value or b"unknown error").decode()
        raise DeviceError(
            f"CUDA's {function} failed: {reason} ({status}). To go through the host instead, give "
            "a NumPy array, or take one with `Buffer.numpy()`."
        )


def call(function: str, *arguments: object) -> None:
    """The arguments are ctypes objects, since a bare int would be cut to 32 bits."""
    _check(library(), function, getattr(library(), function)(*arguments))


@cache
def _handle(ordinal: int) -> int:
    handle = c_int()
    call("cuDeviceGet", byref(handle), c_int(ordinal))
    return handle.value


@cache
def _primary_context(ordinal: int) -> c_void_p:
    context = c_void_p()
    call("cuDevicePrimaryCtxRetain", byref(context), c_int(_handle(ordinal)))
    return context


@contextmanager
def current(ordinal: int) -> Iterator[None]:
    """Use this card on the calling thread, and then put back the one that the thread had."""
    call("cuCtxPushCurrent_v2", _primary_context(ordinal))
    try:
        yield
    finally:
        call("cuCtxPopCurrent_v2", byref(c_void_p()))


def card_of_opengl() -> int:
    """The ordinal of the card that has the calling thread's OpenGL context."""
    count, found, handle = c_int(), c_uint(), c_int()
    call("cuDeviceGetCount", byref(count))
    if count.value == 1:
        return 0
    call("cuGLGetDevices_v2", byref(found), byref(handle), c_uint(1), c_int(_ALL_GL_DEVICES))
    return [_handle(ordinal) for ordinal in range(count.value)].index(handle.value)


def wait() -> None:
    """Until the stream has done its work."""
    call("cuStreamSynchronize", c_void_p(STREAM))


def copy(target: int, source: int, nbytes: int) -> None:
    """Queue a copy between two addresses on the card."""
    addresses = c_uint64(target), c_uint64(source)
    call("cuMemcpyDtoDAsync_v2", *addresses, c_size_t(nbytes), c_void_p(STREAM))


def download(into: Array, source: int) -> None:
    """Fill a contiguous array, after the stream's work so far."""
    call("cuMemcpyDtoH_v2", c_void_p(into.ctypes.data), c_uint64(source), c_size_t(into.nbytes))


def allocate(nbytes: int) -> int:
    address = c_uint64()
    call("cuMemAlloc_v2", byref(address), c_size_t(nbytes))
    return address.value


def free(address: int) -> None:
    call("cuMemFree_v2", c_uint64(address))


class SharedBuffer:
    """An OpenGL buffer that CUDA may use. Both contexts must be current at each call."""

    def __init__(self, name: int) -> None:
        self._resource = c_void_p()
        call("cuGraphicsGLRegisterBuffer", byref(self._resource), c_uint(name), c_uint(0))

    @contextmanager
    def mapped(self) -> Iterator[int]:
        """Its address. The stream's work in here follows OpenGL's so far, and precedes the rest."""
        resources = c_uint(1), byref(self._resource), c_void_p(STREAM)
        call("cuGraphicsMapResources", *resources)
        try:
            address = c_uint64()
            size = byref(c_size_t())
            call("cuGraphicsResourceGetMappedPointer_v2", byref(address), size, self._resource)
            yield address.value
        finally:
            call("cuGraphicsUnmapResources", *resources)

    def release(self) -> None:
        call("cuGraphicsUnregisterResource", self._resource)
