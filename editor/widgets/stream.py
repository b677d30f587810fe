"""`StreamTexture`: one texture whose pixels are replaced in every frame.

Dear PyGui takes only floats and copies them one by one, which for 1280×720 costs a whole frame's
time. Where it draws with OpenGL, through GLFW, bytes can go straight into one of its textures
instead. It does not tell a texture's OpenGL name, so this one starts with a size that marks it.
"""

import ctypes
from ctypes import byref, c_int, c_void_p
from functools import cached_property
from typing import Any

import numpy as np
from dearpygui import _dearpygui

from ..engine import Array
from .thumbnails import TextureRegistry

MARK = 1, 509
# It is made before the first frame, so its name is among the first.
NAMES = range(1, 64)
TEXTURE_2D, WIDTH, HEIGHT, MAG_FILTER = 0x0DE1, 0x1000, 0x1001, 0x2800
NEAREST, LINEAR, RGBA, RGBA8, UNSIGNED_BYTE = 0x2600, 0x2601, 0x1908, 0x8058, 0x1401


class StreamTexture:
    def __init__(self, textures: TextureRegistry) -> None:
        self.item = textures.add(np.zeros((*MARK[::-1], 4), np.uint8))
        self._library = ctypes.CDLL(_dearpygui.__file__)
        self._functions: dict[str, Any] = {}
        self._pixels: Array | None = None

    def _gl(self, name: str, *arguments: object) -> int:
        if name not in self._functions:
            self._library.glfwGetProcAddress.restype = c_void_p
            address = self._library.glfwGetProcAddress(f"gl{name}".encode())
            self._functions[name] = ctypes.CFUNCTYPE(ctypes.c_ubyte)(address)
        return int(self._functions[name](*arguments))

    @cached_property
    def _name(self) -> int | None:
        if not hasattr(self._library, "glfwGetProcAddress"):
            return None
        width, height = c_int(), c_int()
        for name in NAMES:
            if self._gl("IsTexture", name):
                self._gl("BindTexture", TEXTURE_2D, name)
                self._gl("GetTexLevelParameteriv", TEXTURE_2D, 0, WIDTH, byref(width))
                self._gl("GetTexLevelParameteriv", TEXTURE_2D, 0, HEIGHT, byref(height))
                if (width.value, height.value) == MARK:
                    return name
        return None

    def show(self, pixels: Array, sharp: bool) -> bool:
        """Give `item` these H×W×4 bytes. False if this system has no such way."""
        if self._name is None:
            return False
        self._gl("BindTexture", TEXTURE_2D, self._name)
        self._gl("TexParameteri", TEXTURE_2D, MAG_FILTER, NEAREST if sharp else LINEAR)
        if pixels is not self._pixels:
            data, size = np.ascontiguousarray(pixels, np.uint8), pixels.shape[1::-1]
            source = RGBA, UNSIGNED_BYTE, c_void_p(data.ctypes.data)
            if self._pixels is not None and self._pixels.shape == pixels.shape:
                self._gl("TexSubImage2D", TEXTURE_2D, 0, 0, 0, *size, *source)
            else:
                self._gl("TexImage2D", TEXTURE_2D, 0, RGBA8, *size, 0, *source)
            self._pixels = pixels
        return True
