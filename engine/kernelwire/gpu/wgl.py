"""An OpenGL context with no visible window, on the GPU that Windows gives the program."""

import ctypes
import threading
from concurrent.futures import Future
from typing import Any

from glcontext import default_backend


class WglContext:
    """The newest OpenGL that the GPU has, current on the calling thread. Failure is an OSError."""

    def __init__(self) -> None:
        self._wgl: Any = getattr(ctypes, "WinDLL")("opengl32")  # noqa: B009 (Only Windows has it.)
        self._wgl.wglGetCurrentDC.restype = self._wgl.wglGetCurrentContext.restype = ctypes.c_void_p
        self._wgl.wglMakeCurrent.argtypes = ctypes.c_void_p, ctypes.c_void_p
        self._released, made = threading.Event(), Future[tuple[Any, int, int]]()
        threading.Thread(target=self._own_window, args=(made,), daemon=True).start()
        self._context, *self._handles = made.result()
        self.attach()

    def _own_window(self, made: Future[tuple[Any, int, int]]) -> None:
        """The context's hidden window lasts only as long as the thread that made it."""
        try:
            context = default_backend()(mode="standalone", glversion=430)
        except Exception as error:
            # glcontext raises plain Exception.
            made.set_exception(OSError(f"its driver gives no OpenGL 4.3 context ({error})"))
            return
        handles = self._wgl.wglGetCurrentDC(), self._wgl.wglGetCurrentContext()
        self.detach()
        made.set_result((context, *handles))
        self._released.wait()
        context.release()

    def load_opengl_function(self, name: str) -> int:
        return int(self._context.load_opengl_function(name))

    def attach(self) -> None:
        if not self._wgl.wglMakeCurrent(*self._handles):
            raise OSError("its context cannot be made current")

    def detach(self) -> None:
        self._wgl.wglMakeCurrent(None, None)

    def release(self) -> None:
        self.detach()
        self._released.set()
