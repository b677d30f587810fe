"""An OpenGL context from Mesa's off-screen library, which needs no window system and no GPU.

It is the route for macOS, whose own OpenGL has no compute shaders.
"""

from ctypes import CDLL, c_char_p, c_int, c_ubyte, c_uint, c_void_p

_PROFILE, _CORE_PROFILE, _MAJOR_VERSION, _MINOR_VERSION = 0x33, 0x34, 0x36, 0x37
_UNSIGNED_BYTE = 0x1401


class OSMesaContext:
    """A context from this library, current on the calling thread. Failure is an OSError."""

    def __init__(self, library: str) -> None:
        self._mesa = mesa = CDLL(library)
        if not hasattr(mesa, "OSMesaCreateContextAttribs"):
            raise OSError(f"{library} is not OSMesa")
        mesa.OSMesaCreateContextAttribs.restype = mesa.OSMesaGetProcAddress.restype = c_void_p
        mesa.OSMesaGetProcAddress.argtypes = [c_char_p]
        mesa.OSMesaMakeCurrent.argtypes = [c_void_p, c_void_p, c_uint, c_int, c_int]
        mesa.OSMesaMakeCurrent.restype = c_ubyte
        wishes = _PROFILE, _CORE_PROFILE, _MAJOR_VERSION, 4, _MINOR_VERSION, 3, 0
        self._context = mesa.OSMesaCreateContextAttribs((c_int * len(wishes))(*wishes), None)
        if not self._context:
            raise OSError(f"{library} gives no OpenGL 4.3 context")
        # A context must have something to draw on.
        self._pixel = (c_ubyte * 4)()
        self.attach()

    def load_opengl_function(self, name: str) -> int:
        return self._mesa.OSMesaGetProcAddress(name.encode()) or 0

    def attach(self) -> None:
        if not self._mesa.OSMesaMakeCurrent(self._context, self._pixel, _UNSIGNED_BYTE, 1, 1):
            raise OSError("its context cannot be made current")

    def detach(self) -> None:
        self._mesa.OSMesaMakeCurrent(None, None, _UNSIGNED_BYTE, 0, 0)

    def release(self) -> None:
        self.detach()
        self._mesa.OSMesaDestroyContext(c_void_p(self._context))
