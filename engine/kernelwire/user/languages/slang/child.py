"""Calls Slang's compiler. This file is a program: JSON in, JSON out, and only the standard library.

The `sp` functions need no device. They are deprecated, which is why the extra pins its version.
"""

import ctypes
import json
import sys
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import Any

_SLANG_LANGUAGE = 1
_COMPUTE_STAGE = 6
_NO_CODEGEN = 1 << 4


class Compiler:
    def __init__(self, job: dict[str, Any]) -> None:
        self._job, self._library = job, ctypes.CDLL(job["library"])
        self._session = self._pointer("spCreateSession", None)

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(self._library, name)
        function.restype = result
        return function(*(a.encode() if isinstance(a, str) else a for a in arguments))

    def _pointer(self, name: str, *arguments: Any) -> c_void_p:
        return c_void_p(self._call(name, c_void_p, *arguments))

    def _text(self, name: str, *arguments: Any) -> str:
        return bytes(self._call(name, c_char_p, *arguments) or b"").decode(errors="replace")

    def _compiled(self, entry: str | None) -> c_void_p:
        """With no entry point, the shader is only checked."""
        job, request = self._job, self._pointer("spCreateCompileRequest", self._session)
        flags = (c_char_p * len(job["flags"]))(*(flag.encode() for flag in job["flags"]))
        self._call("spProcessCommandLineArguments", c_int, request, flags, len(flags))
        for folder in job["folders"]:
            self._call("spAddSearchPath", None, request, folder)
        # Slang's own dialect takes HLSL too, and scopes a loop's variable as today's HLSL does.
        unit = self._call("spAddTranslationUnit", c_int, request, _SLANG_LANGUAGE, "kw_shader")
        source = job["path"], job["text"]
        self._call("spAddTranslationUnitSourceString", None, request, unit, *source)
        if entry is None:
            self._call("spSetCompileFlags", None, request, _NO_CODEGEN)
        else:
            self._call("spAddEntryPoint", c_int, request, unit, entry, _COMPUTE_STAGE)
        if self._call("spCompile", c_int, request) < 0:
            raise ValueError(self._text("spGetDiagnosticOutput", request))
        return request

    def _entries(self) -> list[str]:
        layout = self._pointer("spGetReflection", self._compiled(None))
        count = self._call("spReflection_getEntryPointCount", c_size_t, layout)
        found = [
            self._pointer("spReflection_getEntryPointByIndex", layout, c_size_t(index))
            for index in range(count)
        ]
        return [
            self._text("spReflectionEntryPoint_getName", entry)
            for entry in found
            if self._call("spReflectionEntryPoint_getStage", c_int, entry) == _COMPUTE_STAGE
        ]

    def run(self) -> dict[str, Any]:
        entries, entry = self._entries(), self._job["entry"]
        if entry == "main" and entries and entry not in entries:
            entry = entries[0]
        if entry not in entries:
            return {"entries": entries}
        request = self._compiled(entry)
        count = self._call("spGetDependencyFileCount", c_int, request)
        files = [self._text("spGetDependencyFilePath", request, index) for index in range(count)]
        return {"glsl": self._text("spGetEntryPointSource", request, 0), "files": files}


if __name__ == "__main__":
    try:
        print(json.dumps(Compiler(json.load(sys.stdin)).run()))
    except ValueError as error:
        print(json.dumps({"log": str(error)}))
