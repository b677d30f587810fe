"""Runs Slang's compiler, in a process of its own.

Some shaders crash it or keep it busy for ever, and the editor's window reads ports from them too.
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ....errors import suggest
from ....glsl.source import Place, ShaderError, fault, faults
from ....kernel.trace import Stamp, stamp
from ....lru import LruCache

MAX_SECONDS = 60

_FLAGS = ("-target", "glsl", "-matrix-layout-row-major", "-line-directive-mode", "standard")
# A title, perhaps a place, and perhaps the line itself with more words beside the marks under it.
_ERROR = re.compile(
    r"^(?:fatal |internal )?error\[?\w*\]?: (?P<title>.*)"
    r"(?:\n *--> (?P<file>.*):(?P<line>\d+):\d+(?:\n.*\|.*\n.*\n *\| *\^+ (?P<detail>.*))?)?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class CompileRequest:
    """`text` is compiled as if it were the file `path`. The entry `main` stands for the first."""

    text: str
    path: str
    entry: str
    folders: tuple[str, ...]
    # Not for the compiler, which reads them itself: a change in one makes another job.
    includes: tuple[str, ...]


# Failures are kept too, or the editor would wait for each of them again and again.
_answers: LruCache[CompileRequest, dict[str, Any]] = LruCache(64)


def library() -> Path:
    """The compiler inside slangpy, which is slow to import and is not needed itself."""
    spec = find_spec("slangpy")
    found = [*Path(spec.origin).parent.glob("*slang-compiler*")] if spec and spec.origin else []
    if not found:
        raise fault(None, "HLSL and Slang need an extra: pip install 'kernelwire[slang]'.")
    return max(found, key=lambda path: path.stat().st_size)


def compile_to_glsl(
    job: CompileRequest, place: Callable[[str, int], Place]
) -> tuple[str, list[Path]]:
    """Vulkan's GLSL, and the files that were read. `place` reads the compiler's places."""
    answer = _answers.get(job)
    # An include whose name a macro gives is known only from the answer.
    if answer is None or answer["stamps"] != _stamps(answer):
        answer = _ask(job, library())
        _answers.put(job, answer | {"stamps": _stamps(answer)})
    if "failure" in answer:
        raise fault(None, answer["failure"])
    if "log" in answer:
        raise _explained(answer["log"], place)
    if "glsl" in answer:
        return answer["glsl"], [Path(name) for name in answer["files"] if name != job.path]
    if not answer["entries"]:
        raise fault(None, "the shader has no entry point: put [numthreads(x, y, z)] before one.")
    advice = suggest(job.entry, answer["entries"])
    raise fault(None, f"the shader has no function {job.entry} with [numthreads]. {advice}")


def _stamps(answer: dict[str, Any]) -> list[Stamp]:
    return [stamp(Path(name)) for name in answer.get("files", ())]


def _ask(job: CompileRequest, compiler: Path) -> dict[str, Any]:
    request = asdict(job) | {"library": str(compiler), "flags": _FLAGS, "includes": ()}
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("child.py"))],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=MAX_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        return {"failure": f"Slang's compiler was stopped after {MAX_SECONDS} s."}
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return {"failure": f"Slang's compiler crashed on this shader. {said}".strip()}
    answer: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return answer


def _explained(log: str, place: Callable[[str, int], Place]) -> ShaderError:
    errors = [(error, error["detail"] or error["title"]) for error in _ERROR.finditer(log)]
    found = [(place(own["file"], int(own["line"])), said) for own, said in errors if own["file"]]
    if placed := [one for one in found if not one[0].in_library]:
        return faults(placed)
    return fault(None, f"the shader does not compile: {errors[0][1] if errors else log.strip()}")
