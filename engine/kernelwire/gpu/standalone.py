"""Runs a graph that Kernelwire exported. It needs only moderngl and NumPy.

    python run.py --input NAME=FILE.npy --output NAME=FILE.npy

This file is the same in every export. All that is particular to a graph is data in plan.json:
numbered buffers, and commands that bind them, run the shaders in shaders/, clear, copy or loop.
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
BUFFER_TARGETS = {"storage": 0x90D2, "uniform": 0x8A11, "counter": 0x92C0}
PACK_BUFFER, UNPACK_BUFFER = 0x88EB, 0x88EC
FIRST_TEXTURE_UNIT, READ_WRITE = 0x84C0, 0x88BA
MAX_DEVICES = 16
# After a reset OpenGL raises nothing and reads give zeros, so a launch must show that it ran.
RECEIPT = """#version 430
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Receipt { uint launches; };
void main() { launches++; }
"""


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
    if array.dtype.kind in ("biufc" if dtype.kind == "c" else "biuf"):
        with np.errstate(all="ignore"):
            result = array.astype(dtype, order="C")
        if dtype.kind in "fc" or np.array_equal(result, array):
            return result
    raise BadCall(f"{name} was exported as {dtype}, which cannot hold these {array.dtype} values.")


def levels(samples: Array) -> Array:
    """Integer samples as 0…1, by their type. A 32-bit or 64-bit type says little, so samples that
    fit 8 or 16 bits count as that, and others that are small for their type are stretched.
    """
    ends = np.iinfo(samples.dtype)
    black, white = ends.min, ends.max
    if samples.itemsize > 2 and samples.size:
        low, high = int(samples.min()), int(samples.max())
        if low >= 0 and high < 2**16:
            black, white = 0, np.iinfo(np.min_scalar_type(high)).max
        elif max(-low, high) < 2 ** (ends.bits - 8):
            black, white = low, max(high, low + 1)
            warn(f"{samples.dtype} samples from {low:,} to {high:,} were stretched to 0…1.")
    scaled: Array = (samples.astype(np.float64) - black) / (white - black)
    return scaled.astype(np.float32)


def open_context() -> Any:
    """A context on the first device that has OpenGL 4.3."""
    # With AVX-512, llvmpipe gets some bit operations wrong. This keeps it to AVX2.
    os.environ.setdefault("GALLIUM_OVERRIDE_CPU_CAPS", "avx")
    devices = [{"backend": "egl", "device_index": index} for index in range(MAX_DEVICES)]
    reasons = []
    for options in devices if sys.platform == "linux" else [{}]:
        try:
            return moderngl.create_context(standalone=True, require=430, **options)
        except Exception as error:
            reasons.append(error)
    raise BadCall(f"there is no device with OpenGL 4.3 ({reasons[0]}).")


class Graph:
    """The exported graph, with its programs and buffers. `run` may be called many times."""

    def __init__(self, spirv: bool = False) -> None:
        self.plan: Json = json.loads((HERE / "plan.json").read_text(encoding="utf-8"))
        self.context = open_context()
        if "llvmpipe" in self.context.info["GL_RENDERER"] and not self.plan["software"]:
            warn("llvmpipe cuts long loops short, and these shaders were made for a GPU.")
        self.programs = [self._compile(shader, spirv) for shader in self.plan["shaders"]]
        # moderngl looks blocks up by name, which SPIR-V lacks, and leaves that error behind.
        self._gl("GetError")
        self.buffers = [self.context.buffer(reserve=size) for size in self.plan["buffers"]]
        for constant in self.plan["constants"]:
            self.buffers[constant["buffer"]].write(np.load(HERE / constant["file"]))
        self._receipt = self.context.compute_shader(RECEIPT), self.context.buffer(bytes(4))
        self._receipts = 0
        # The memory of each loop's own slots, and (as slot −1) of each segment's uniform blocks.
        self._own: dict[tuple[int, int], Any] = {}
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
            if current["step"]:
                self._write(current["step"], np.array([number], np.int32))
            for stage in current["stages"]:
                self._stage(stage)
            self._judge(current["alarms"])
            for source, target, nbytes in current["feeds"] if number < steps - 1 else ():
                self.context.memory_barrier()
                self.context.copy_buffer(self.buffers[target], self.buffers[source], nbytes)
        return {name: self._read(form) for name, form in current["outputs"].items()}

    def _write(self, form: Json, array: Array) -> None:
        self.context.memory_barrier()
        if array.size:
            self.buffers[form["buffer"]].write(array.tobytes())

    def _read(self, form: Json) -> Array:
        array = np.empty(form["shape"], dtype_of(form, on_gpu=True))
        self._finish()
        if array.size:
            self.buffers[form["buffer"]].read_into(array.reshape(-1).view(np.uint8), array.nbytes)
        return array.astype(form.get("narrow") or dtype_of(form), copy=False)

    def _finish(self) -> None:
        """Wait for all the work so far, with proof that it was done."""
        program, buffer = self._receipt
        buffer.bind_to_storage_buffer(0)
        program.run()
        self.context.memory_barrier()
        self._receipts += 1
        if np.frombuffer(buffer.read(), np.uint32)[0] != self._receipts:
            raise Failed("the GPU did not run its work: it was reset, or its driver is broken.")

    def _stage(self, stage: Json) -> None:
        """A segment of commands, or a value that the later ones depend on."""
        if "tasks" not in stage:
            if self._read(stage).tobytes().hex() != stage["value"]:
                raise Failed(f"{stage['node']}: a value that was fixed at export has changed.")
            return
        if (id(stage), -1) not in self._own:
            self._own[id(stage), -1] = self.context.buffer(bytes.fromhex(stage["uniforms"] or "00"))
        slots = [None if number is None else self.buffers[number] for number in stage["slots"]]
        self._tasks(stage["tasks"], slots, self._own[id(stage), -1])

    def _tasks(self, tasks: list[Json], slots: list[Any], uniforms: Any) -> None:
        for task in tasks:
            for command in task["commands"]:
                self._command(command, slots, uniforms)
            self._check(task["node"])

    def _command(self, command: Json, slots: list[Any], uniforms: Any) -> None:
        match command:
            case {"do": "Barrier"}:
                self.context.memory_barrier()
            case {"do": "Flush"}:
                self._gl("Flush")
            case {"do": "BindBuffer", "kind": kind, "index": index, "slot": slot, "nbytes": nbytes}:
                where = slots[slot].glo, c_ssize_t(0), c_ssize_t(nbytes)
                self._gl("BindBufferRange", BUFFER_TARGETS[kind], index, *where)
            case {"do": "BindUniforms", "index": index, "offset": offset, "nbytes": nbytes}:
                uniforms.bind_to_uniform_block(index, offset=offset, size=nbytes)
            case {"do": "BindTexture", "texture": texture}:
                self._bind_texture(texture, 0, texture["image_unit"])
            case {"do": "BindLevel", "texture": texture, "level": level, "unit": unit}:
                self._bind_texture(texture, level, unit)
            case {"do": "AttachBuffer", "texture": texture, "slot": slot, "nbytes": nbytes}:
                self._select(texture)
                where = 0 if slot is None else slots[slot].glo, c_ssize_t(0), c_ssize_t(nbytes)
                self._gl("TexBufferRange", texture["target"], texture["internal"], *where)
            case {"do": "MoveTexels", "slot": slot}:
                self._move_texels(command, slots[slot])
            case {"do": "SetUniform", "source": source, "location": location, "data": data}:
                values = location, *command["arguments"], bytes.fromhex(data)
                self._gl(command["function"], self.programs[source].glo, *values)
                # The driver drops a uniform that the shader does not use, and refuses its value.
                self._gl("GetError")
            case {"do": "RunShader", "source": source, "groups": groups, "indirect": None}:
                self.programs[source].run(*groups)
            case {"do": "RunShader", "source": source, "indirect": slot}:
                self.programs[source].run_indirect(slots[slot])
            case {"do": "ClearSlot", "slot": slot, "nbytes": nbytes}:
                self.context.memory_barrier()
                slots[slot].clear(nbytes)
            case {"do": "CopySlot", "slot": slot, "target": target, "nbytes": nbytes}:
                self.context.memory_barrier()
                self.context.copy_buffer(slots[target], slots[slot], nbytes)
            case {"do": "RunLoop"}:
                self._loop(command, list(slots), uniforms)
            case _:
                raise BadCall(f"plan.json has a command that this run.py lacks: {command['do']}.")

    def _loop(self, loop: Json, slots: list[Any], uniforms: Any) -> None:
        for slot, nbytes in loop["scratch"]:
            if (id(loop), slot) not in self._own:
                self._own[id(loop), slot] = self.context.buffer(reserve=nbytes)
            slots[slot] = self._own[id(loop), slot]
        for copy in loop["start"]:
            self._command(copy, slots, uniforms)
        for number in range(loop["count"]):
            before = list(slots)
            for slot, source in loop["swaps"] if number else ():
                slots[slot] = before[source]
            self._tasks(loop["body"], slots, uniforms)
            if loop["until"] is not None:
                self._finish()
                if any(slots[loop["until"]].read(4)):
                    break
        for copy in loop["end"]:
            self._command(copy, slots, uniforms)
        self.context.memory_barrier()
        slots[loop["passes"]].write(np.array([number + 1], np.int32))

    def _select(self, texture: Json) -> ctypes.c_uint:
        """Bind a texture to its sampler's unit, or else to one that no sampler uses."""
        sampler, key = texture["sampler"], repr(texture)
        unit = self.context.default_texture_unit if sampler is None else sampler
        self._gl("ActiveTexture", FIRST_TEXTURE_UNIT + unit)
        if is_new := key not in self._textures:
            self._textures[key] = ctypes.c_uint()
            self._gl("GenTextures", 1, ctypes.byref(self._textures[key]))
        self._gl("BindTexture", texture["target"], self._textures[key])
        if is_new and texture["levels"]:
            size = [max(side, 1) for side in texture["size"]]
            form = texture["target"], texture["levels"], texture["internal"]
            self._gl(f"TexStorage{len(size)}D", *form, *size)
            for setting, value in texture["settings"]:
                self._gl("TexParameteri", texture["target"], setting, value)
        return self._textures[key]

    def _bind_texture(self, texture: Json, level: int, image_unit: int | None) -> None:
        name, all_layers = self._select(texture), (1, 0, READ_WRITE, texture["internal"])
        if image_unit is not None:
            self._gl("BindImageTexture", image_unit, name, level, *all_layers)

    def _move_texels(self, move: Json, buffer: Any) -> None:
        texture, target, fills = move["texture"], move["target"], move["fills"]
        self._select(texture)
        size = texture["size"]
        layout = texture["pixels"], texture["numbers"], c_ssize_t(move["offset"])
        point = UNPACK_BUFFER if fills else PACK_BUFFER
        self._gl("BindBuffer", point, buffer.glo)
        if fills:
            region = *[0] * len(size), *size
            self._gl(f"TexSubImage{len(size)}D", target, 0, *region, *layout)
        else:
            self._gl("GetTexImage", target, 0, *layout)
        self._gl("BindBuffer", point, 0)

    def _gl(self, name: str, *arguments: Any) -> None:
        """A call that moderngl lacks."""
        address = self.context.mglo._context.load_opengl_function(f"gl{name}")
        # WINFUNCTYPE refuses undeclared arguments, and 64-bit Windows has only one convention.
        ctypes.CFUNCTYPE(None)(address)(*arguments)

    def _check(self, where: str) -> None:
        if (error := self.context.error) != "GL_NO_ERROR":
            raise Failed(f"{where}: OpenGL gave {error}.")

    def _judge(self, alarms: list[Json]) -> None:
        for alarm in alarms:
            values = self._read(alarm).reshape(-1)[alarm["start"] : alarm["stop"]].astype(float)
            if ((values >= alarm["low"]) & (values <= alarm["high"])).all():
                continue
            if alarm["fatal"]:
                raise Failed(f"{alarm['node']}: {alarm['message']}")
            warn(f"{alarm['node']}: {alarm['message']}")


@cache
def warn(message: str) -> None:
    """Each message is said once."""
    print(f"warning: {message}", file=sys.stderr)


def check_names(kind: str, given: Json, known: Json) -> None:
    if unknown := given.keys() - known.keys():
        name = min(unknown)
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
