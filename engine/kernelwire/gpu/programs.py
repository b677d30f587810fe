"""Compiled shaders, kept by their text."""

from typing import Any

import moderngl

from ..errors import NodeError
from ..lru import LruCache

KEPT = 1024


class CompileError(NodeError):
    """The driver refused a shader. `log` is what it said."""

    log = ""


class CompiledProgram:
    """A compiled shader that is released once neither the cache nor a plan holds it."""

    def __init__(self, shader: Any, unused: list[Any]) -> None:
        self.shader, self._unused = shader, unused

    def __del__(self) -> None:
        self._unused.append(self.shader)


class Programs:
    def __init__(self, context: moderngl.Context) -> None:
        self.compiled = 0
        self._context = context
        self._recent = LruCache[str | bytes, CompiledProgram](KEPT)
        self._unused: list[Any] = []

    def get(self, source: str | bytes) -> CompiledProgram:
        """The program for GLSL text or a SPIR-V binary."""
        if (program := self._recent.get(source)) is None:
            program = self._recent.put(source, CompiledProgram(self._compile(source), self._unused))
            while self._unused:
                self._unused.pop().release()
        return program

    def _compile(self, source: str | bytes) -> Any:
        self.compiled += 1
        # moderngl has an #include of its own, which fires even inside comments.
        text = source.replace("#include", "# include") if isinstance(source, str) else source
        try:
            return self._context.compute_shader(text)
        except moderngl.Error as failure:
            log = str(failure).split("=\n")[-1].strip()
            error = CompileError(f"the shader does not compile:\n{log}")
            error.log = log
            raise error from None
