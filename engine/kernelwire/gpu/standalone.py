"""Runs a graph that Kernelwire exported. It needs only moderngl and NumPy.

    python run.py --input NAME=FILE.npy --output NAME=FILE.npy

This file is the same in every export. All that is particular to a graph is data in plan.json:
numbered buffers, and steps that launch the shaders in shaders/, clear, copy or loop.
"""

import argparse
import ctypes
import json
import os
import sys
from ctypes import c_ssize_t
from functools import cache
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
ATOMIC_COUNTER_BUFFER, PACK_BUFFER, UNPACK_BUFFER = 0x92C0, 0x88EB, 0x88EC
FIRST_TEXTURE_UNIT, READ_WRITE = 0x84C0, 0x88BA
PROTOTYPE = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)


class BadCall(Exception):
    """An input, an output or the device will not do."""


class Failed(Exception):
    """A node could not do its work."""


def dtype_of(form: Json, on_gpu: bool = False) -> np.dtype[Any]:
    """A type's name, or a table's fields. On the GPU a bool takes 32 bits."""
    kind = form["dtype"]
    if isinstance(kind, str):
        return np.dtype("uint32" if on_gpu and kind == "bool" else kind)
    return np.dtype([(f["name"], dtype_of(f, on_gpu), tuple(f["shape"])) for f in kind])


def converted(array: Array, dtype: np.dtype[Any], name: str) -> Array:
    """`array` as `dtype`, where that loses nothing but the precision of floats."""
    if dtype.names or array.dtype.names:
        if set(array.dtype.names or ()) != set(dtype.names or ()):
            raise BadCall(f"{name} must have the fields {dtype.names}, not {array.dtype.names}.")
        table = np.empty(array.shape, dtype)
        for field in dtype.names or ():
            if array[field].shape != table[field].shape:
                raise BadCall(f"{name}.{field} must have the shape {table[field].shape}.")
            table[field] = converted(array[field], dtype[field].base, f"{name}.{field}")
        return table
    if array.dtype.kind in "biuf" + "c" * (dtype.kind == "c"):
        with np.errstate(all="ignore"):
            result = array.astype(dtype, order="C")
        if dtype.kind in "fc" or np.array_equal(result, array):
            return result
    raise BadCall(f"{name} was exported as {dtype}, which cannot hold these {array.dtype} values.")


def levels(samples: Array) -> Array:
    """An integer type's range as 0…1. int32 and int64 count as the 8 or 16 bits that they fit."""
    is_wide = samples.dtype.kind == "i" and samples.itemsize > 2 and samples.size
    if is_wide and samples.min() >= 0 and samples.max() < 2**16:
        samples = samples.astype(np.min_scalar_type(samples.max()))
    low, high = float(np.iinfo(samples.dtype).min), float(np.iinfo(samples.dtype).max)
    return ((samples - low) / (high - low)).astype(np.float32)


class Graph:
    """The exported graph, with its programs and buffers. `run` may be called many times."""

    def __init__(self, spirv: bool = False) -> None:
        self.plan: Json = json.loads((HERE / "plan.json").read_text(encoding="utf-8"))
        options = {"backend": "egl"} if sys.platform == "linux" else {}
        # With AVX-512, llvmpipe gets some bit operations wrong. This keeps it to AVX2.
        os.environ.setdefault("GALLIUM_OVERRIDE_CPU_CAPS", "avx")
        try:
            self.context = moderngl.create_context(standalone=True, require=430, **options)
        except Exception as error:
            raise BadCall(f"there is no device with OpenGL 4.3 ({error}).") from None
        if "llvmpipe" in self.context.info["GL_RENDERER"] and not self.plan["software"]:
            warn("llvmpipe cuts long loops short, and these shaders were made for a GPU.")
        self.programs = [self._compile(shader, spirv) for shader in self.plan["shaders"]]
        # moderngl looks blocks up by name, which SPIR-V lacks, and leaves that error behind.
        self._gl("GetError")
        self.buffers = [self.context.buffer(reserve=size) for size in self.plan["buffers"]]
        for constant in self.plan["constants"]:
            self.buffers[constant["buffer"]].write(np.load(HERE / constant["file"]))
        self._uniforms: dict[str, Any] = {}
        self._textures: dict[str, ctypes.c_uint] = {}
        self._check("making the buffers")

    def _compile(self, shader: Json, spirv: bool) -> Any:
        source: str | bytes
        if spirv and "spirv" not in shader:
            raise BadCall("this export has no SPIR-V. Export it again with --spirv.")
        if spirv or "glsl" not in shader:
            source = (HERE / shader["spirv"]).read_bytes()
        else:
            # moderngl has an #include of its own, which fires even inside comments.
            source = (HERE / shader["glsl"]).read_text("utf-8").replace("#include", "# include")
        try:
            return self.context.compute_shader(source)
        except moderngl.Error as error:
            made_for = self.plan["device"]
            raise BadCall(f"{shader} was made for {made_for}, and fails here: {error}") from None

    def run(self, inputs: dict[str, Array], steps: int = 1) -> dict[str, Array]:
        """The outputs after so many passes. An input that is left out has its exported value."""
        check_names("input", inputs, self.plan["inputs"])
        for name, form in self.plan["inputs"].items():
            array = np.asarray(inputs[name]) if name in inputs else np.load(HERE / form["file"])
            if array.shape != tuple(form["shape"]):
                shape = tuple(form["shape"])
                raise BadCall(f"{name} was exported with the shape {shape}, not {array.shape}.")
            if form["picture"] and array.dtype.kind in "iu":
                array = levels(array)
            elif form["casts"] and not array.dtype.names:
                array = array.astype(dtype_of(form))
            self._write(form, converted(array, dtype_of(form), name).astype(dtype_of(form, True)))
        passes = self.plan["passes"]
        for number in range(steps):
            current = passes[min(number, len(passes) - 1)]
            self._write(self.plan["step"], np.array([number], np.int32))
            self._steps(current["steps"])
            self._judge(current["checks"])
            if number < steps - 1:
                self._steps(current["feeds"])
        return {name: self._read(form) for name, form in current["outputs"].items()}

    def _write(self, form: Json, array: Array) -> None:
        self.context.memory_barrier()
        if array.size:
            self.buffers[form["buffer"]].write(array.tobytes())

    def _read(self, form: Json) -> Array:
        array = np.empty(form["shape"], dtype_of(form, on_gpu=True))
        self.context.memory_barrier()
        if array.size:
            self.buffers[form["buffer"]].read_into(array.reshape(-1).view(np.uint8), array.nbytes)
        return array.astype(dtype_of(form), copy=False)

    def _steps(self, steps: list[Json]) -> None:
        for step in steps:
            if step["do"] != "launch" or step["barrier"]:
                self.context.memory_barrier()
            if step["do"] == "launch":
                self._launch(step)
            elif step["do"] == "loop":
                self._loop(step)
            elif step["do"] == "clear":
                self.buffers[step["buffer"]].clear(step["bytes"])
            elif step["do"] == "copy":
                target, source = self.buffers[step["to"]], self.buffers[step["from"]]
                self.context.copy_buffer(target, source, step["bytes"])
            elif self._read(step).tobytes().hex() != step["value"]:
                raise Failed(f"{step['node']}: a value that was fixed at export has changed.")
            self._check(step["node"])

    def _loop(self, loop: Json) -> None:
        self._steps(loop["start"])
        for number in range(loop["count"]):
            if number:
                # What one pass wrote becomes what the next one reads, without a copy.
                moved = {target: self.buffers[source] for target, source in loop["swaps"]}
                for target, buffer in moved.items():
                    self.buffers[target] = buffer
            self._steps(loop["body"])
            if loop["until"] and self._read(loop["until"]):
                break
        self._steps(loop["end"])
        self._write(loop["passes"], np.array([number + 1], np.int32))

    def _launch(self, launch: Json) -> None:
        program = self.programs[launch["shader"]]
        for binding in launch["bindings"]:
            buffer, index = self.buffers[binding["buffer"]], binding["index"]
            size = binding["bytes"]
            if binding["kind"] == "storage":
                buffer.bind_to_storage_buffer(index, size=size)
            elif binding["kind"] == "uniform":
                buffer.bind_to_uniform_block(index, size=size)
            elif binding["kind"] == "counter":
                where = buffer.glo, c_ssize_t(0), c_ssize_t(size)
                self._gl("BindBufferRange", ATOMIC_COUNTER_BUFFER, index, *where)
            else:
                self._fill_texture(binding)
        for call in launch.get("loose", ()):
            self._gl(call["function"], program.glo, *call["arguments"], bytes.fromhex(call["data"]))
            # The driver drops a uniform that the shader does not use, and refuses its value.
            self._gl("GetError")
        for dispatch in launch["dispatches"]:
            for index, data in dispatch["uniforms"].items():
                if data not in self._uniforms:
                    self._uniforms[data] = self.context.buffer(bytes.fromhex(data))
                self._uniforms[data].bind_to_uniform_block(int(index))
            if "indirect" in launch:
                program.run_indirect(self.buffers[launch["indirect"]])
            else:
                program.run(*dispatch["groups"])
        for binding in launch["bindings"]:
            if "texture" in binding and binding["writes"]:
                self.context.memory_barrier()
                self._select_texture(binding)
                self._transfer(binding, "read", PACK_BUFFER, "GetTexImage")

    def _select_texture(self, binding: Json) -> ctypes.c_uint:
        texture, sampled = binding["texture"], binding["kind"] == "sampler"
        unit = binding["index"] if sampled else self.context.default_texture_unit
        self._gl("ActiveTexture", FIRST_TEXTURE_UNIT + unit)
        key = repr([binding["kind"], binding["index"], texture])
        if is_new := key not in self._textures:
            self._textures[key] = ctypes.c_uint()
            self._gl("GenTextures", 1, ctypes.byref(self._textures[key]))
        self._gl("BindTexture", texture["target"], self._textures[key])
        if is_new:
            size = [max(side, 1) for side in texture["size"]]
            self._gl(f"TexStorage{len(size)}D", texture["target"], 1, texture["internal"], *size)
            for setting, value in texture["settings"].items():
                self._gl("TexParameteri", texture["target"], int(setting), value)
        return self._textures[key]

    def _fill_texture(self, binding: Json) -> None:
        name, size = self._select_texture(binding), binding["texture"]["size"]
        # Samplers come before any image, so they may borrow the first one's unit.
        unit = binding["index"] if binding["kind"] == "image" else 0
        self._gl(
            "BindImageTexture", unit, name, 0, 1, 0, READ_WRITE, binding["texture"]["internal"]
        )
        region = *[0] * len(size), *size
        self._transfer(binding, "fill", UNPACK_BUFFER, f"TexSubImage{len(size)}D", *region)

    def _transfer(self, binding: Json, way: str, point: int, function: str, *region: int) -> None:
        """Moves texels between the selected texture and its buffer, by a shader if there is one."""
        texture, buffer = binding["texture"], self.buffers[binding["buffer"]]
        if not all(texture["size"]):
            return
        if launch := binding.get(way):
            buffer.bind_to_storage_buffer(launch["point"])
            self.programs[launch["shader"]].run(*launch["groups"])
            self.context.memory_barrier()
        else:
            layout = texture["pixels"], texture["numbers"], None
            self._gl("BindBuffer", point, buffer.glo)
            self._gl(function, texture["target"], 0, *region, *layout)
            self._gl("BindBuffer", point, 0)

    def _gl(self, name: str, *arguments: Any) -> None:
        """A call that moderngl lacks."""
        PROTOTYPE(None)(self.context.mglo._context.load_opengl_function(f"gl{name}"))(*arguments)

    def _check(self, where: str) -> None:
        if (error := self.context.error) != "GL_NO_ERROR":
            raise Failed(f"{where}: OpenGL gave {error}.")

    def _judge(self, checks: list[Json]) -> None:
        for check in checks:
            words = self._read(check).reshape(-1)[check["words"]]
            if words.any() != check["expected"]:
                if check["fatal"]:
                    raise Failed(f"{check['node']}: {check['message']}")
                warn(f"{check['node']}: {check['message']}")


@cache
def warn(message: str) -> None:
    """Each message is said once."""
    print(f"warning: {message}", file=sys.stderr)


def check_names(kind: str, given: Json, known: Json) -> None:
    for name in given.keys() - known.keys():
        raise BadCall(f"there is no {kind} {name!r}. There are: {', '.join(known) or 'none'}.")


def named_file(text: str) -> tuple[str, Path]:
    name, _, file = text.partition("=")
    if not file.lower().endswith(".npy"):
        raise argparse.ArgumentTypeError(f"write NAME=FILE.npy, not {text!r}")
    return name, Path(file)


def load(path: Path) -> Array:
    try:
        with path.open("rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except Exception as error:
        raise BadCall(f"cannot read {path}: {error}") from None


def save(path: Path, array: Array) -> None:
    """A kill or a full disk leaves the old file whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            # Given only a `write`, NumPy leaves the writing to Python, which misses no failure.
            np.lib.format.write_array(argparse.Namespace(write=file.write), array)
        draft.replace(path)
    except OSError as error:
        raise BadCall(f"cannot write {path}: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def main() -> int:
    # On Windows a pipe has an old code page, which may lack the letters of an output's name.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    parser = argparse.ArgumentParser(description="Run the graph that this folder holds.")
    for option in ("--input", "--output"):
        parser.add_argument(option, type=named_file, action="append", metavar="NAME=FILE.npy")
    parser.add_argument("--steps", type=int, default=1, help="run the whole graph so many times")
    parser.add_argument("--spirv", action="store_true", help="load the SPIR-V, not the GLSL")
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps is a whole number from 1")
    try:
        graph, outputs = Graph(options.spirv), dict(options.output or ())
        check_names("output", outputs, graph.plan["passes"][0]["outputs"])
        results = graph.run({name: load(path) for name, path in options.input or ()}, options.steps)
        for name, array in results.items():
            print(
                f"{name} = {array!s}" if array.size <= 8 else f"{name}: {array.shape} {array.dtype}"
            )
            if name in outputs:
                save(outputs[name], array)
    except (BadCall, Failed, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, Failed) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
