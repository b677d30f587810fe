"""The kernel generator: a template's body and a launch's arguments become one shader.

The body is written against names. The generator declares each buffer and uniform, writes the
`load_` and `store_` functions that the body calls, and includes the library files that all of
this needs. It writes only what the body mentions.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from ..dtypes import FLOAT32, GLSL_QUADS, GLSL_TYPES, UINT32, DType
from ..errors import DispatchError, NodeError
from ..glsl import extensions, templates
from ..ir.buffer import Buffer, Storage
from ..ir.limits import Limits
from ..ir.ops import Launch, Store
from ..ir.packing import room
from ..ir.shader import BindPoint, Fetching, Shader, Texture
from ..ir.terms import Term
from ..lru import LruCache
from .fetches import TEXEL_WORDS, is_only_indexed, with_fetches, worth_fetching
from .shared import shared_bytes
from .terms import LANES, Body, Position, Surroundings
from .uniforms import Uniforms

# From here on, sizes are written into the text: a division by a literal is a multiplication.
# Below it they are uniforms, so that trying many small shapes compiles one program.
LITERAL_SIZE = 2**17

_WORD = re.compile(r"[A-Za-z_]\w*")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_EXTENSION = re.compile(r"^[ \t]*#extension[^\n]*\n", re.MULTILINE)
_INT64 = {"int64_t", "uint64_t", "kw_to_int64", "kw_to_uint64"}
_64_BITS = {*_INT64, "double", "packDouble2x32"}


@dataclass(frozen=True)
class Declaration:
    binding: int
    qualifiers: str
    type: str
    name: str


@dataclass(frozen=True)
class Function:
    signature: str
    lines: list[str]


def generate(body: str, launch: Launch, limits: Limits) -> Shader:
    """The shader for a launch whose template has been filled in as `body`."""
    code, words, included = _expanded(body)
    kernel = _Declarations(launch, limits, words)
    functions = kernel.functions()
    if len(kernel.blocks) > limits.storage_blocks:
        raise NodeError(
            f"one launch needs {len(kernel.blocks)} buffers, and this device binds at most "
            f"{limits.storage_blocks}."
        )
    generated = [line for function in functions for line in [function.signature, *function.lines]]
    generated += [*kernel.uniforms.members, *(block.type for block in kernel.blocks)]
    words = words | set(_WORD.findall(" ".join(generated)))
    files = sorted({_library()[word] for word in words & _library().keys()})
    if not included.isdisjoint(_library().values()):
        # What the body includes itself must come before the functions that also call it.
        code, _, _ = _expanded(body, frozenset(_library().values()))
        files = sorted({*files, *(included & set(_library().values()))})
    if "Mesa" in limits.driver and ("isnan" in words or "isnan" in _included(tuple(files))):
        files.insert(0, "lib/nan.glsl")
    if launch.packed:
        files.append("packing/elements.glsl")
    frame = partial(
        templates.render,
        "frame.glsl",
        name=launch.kernel.name,
        geometry=launch.geometry,
        limits=limits,
        extensions=dict.fromkeys(line.strip() for line in _EXTENSION.findall(code)),
        int64=not words.isdisjoint(_INT64),
        uniforms=kernel.uniforms,
        blocks=kernel.blocks,
        images=kernel.images,
        library=_included(("lib/launch.glsl", *files)),
        functions=functions,
        body=_EXTENSION.sub("", code),
    )
    text = frame(fetched=())
    shared = shared_bytes(text) if "shared" in words else 0
    if shared > limits.shared_bytes:
        raise DispatchError(
            f"a group would need {shared:,} bytes of shared memory, and this device has "
            f"{limits.shared_bytes:,}. Try a smaller local size or per_thread."
        )
    fetching = None
    if limits.emulate_64_bits and not words.isdisjoint(_64_BITS):
        from .emulation import emulated

        text = emulated(text)
    elif points := worth_fetching(kernel.bindings, limits):
        fetching = _fetching(frame, text, [b for b in kernel.blocks if b.binding in points])
    shader = Shader(
        text,
        tuple(kernel.bindings),
        blocks={0: kernel.uniforms.packed()},
        split_block=0,
        shared_bytes=shared,
        fetching=fetching,
        patches=tuple(kernel.uniforms.patches),
    )
    if "#extension" in text and (lacking := extensions.lacking(text, limits.extensions)):
        return replace(shader, explain=lambda _: NodeError(extensions.needs(lacking)))
    return shader


_FETCHING: LruCache[tuple[str, tuple[Declaration, ...]], Fetching] = LruCache(1024)


def _fetching(frame: Callable[..., str], text: str, blocks: Sequence[Declaration]) -> Fetching:
    """The shader `text` again, with those of these blocks as textures that can be."""
    if known := _FETCHING.get(key := (text, tuple(blocks))):
        return known
    blocks = [b for b in blocks if b.type in TEXEL_WORDS and is_only_indexed(b.name, text)]
    names = {block.name for block in blocks}
    words = {block.binding: TEXEL_WORDS[block.type] for block in blocks}
    return _FETCHING.put(key, Fetching(with_fetches(frame(fetched=names), names), words))


@lru_cache(maxsize=512)
def _expanded(
    body: str, skipped: frozenset[str] = frozenset()
) -> tuple[str, frozenset[str], frozenset[str]]:
    """The body with its includes, the words in that, and the files that were included."""
    included = {"lib/launch.glsl", *skipped}
    code = templates.expand(body, included)
    return code, frozenset(_WORD.findall(_COMMENT.sub(" ", code))), frozenset(included)


@lru_cache(maxsize=512)
def _included(files: tuple[str, ...]) -> str:
    return templates.expand("\n".join(f'#include "{file}"' for file in files), set())


@cache
def _library() -> dict[str, str]:
    """The file of each function that a kernel may call without including it."""
    paths = [*(templates.SHADERS / "lib/math").glob("*.glsl"), templates.SHADERS / "lib/edge.glsl"]
    files = sorted(path.relative_to(templates.SHADERS).as_posix() for path in paths)
    definition = re.compile(r"^\w+ (kw_\w+)\(", re.MULTILINE)
    return {name: file for file in files for name in definition.findall(templates.library(file))}


class _Declarations:
    """The blocks, uniforms and functions of one launch."""

    def __init__(self, launch: Launch, limits: Limits, words: frozenset[str]) -> None:
        self.blocks: list[Declaration] = []
        self.images: list[Declaration] = []
        self.bindings: list[BindPoint] = []
        self.uniforms = Uniforms()
        self._launch, self._words = launch, words
        self._arrays: dict[tuple[Storage, DType, bool], str] = {}
        # Seeing a storage both by ones and by fours takes two blocks.
        self._wide = 2 * len({*launch.inputs, *launch.outputs}) <= limits.storage_blocks
        self.uniforms.add("kw_extent", launch.geometry.extent)
        for name, value in launch.uniforms.items():
            self.uniforms.add(name, value)
        for name, buffer in launch.reads.items():
            self._named(name, buffer, "readonly restrict")
        for name, buffer in launch.writes.items():
            self._named(name, buffer, "")
        for name, change in launch.changes.items():
            self._named(name, change.after, "coherent" if change.coherent else "")
        for name, buffer in launch.scratch.items():
            self._named(name, buffer, "coherent")

    def _declare(self, name: str, storage: Storage, kind: str, qualifiers: str) -> None:
        # Two views of a storage cannot share a point: in SPIR-V, Mesa takes them for one block.
        point = len(self.blocks)
        reads, writes = "writeonly" not in qualifiers, "readonly" not in qualifiers
        nbytes = room(storage, self._launch.packed.get(storage))
        self.bindings.append(BindPoint("storage", point, storage, nbytes, reads, writes))
        self.blocks.append(Declaration(point, qualifiers, kind, name))

    def _named(self, name: str, buffer: Buffer, qualifiers: str) -> None:
        if name in self._launch.images:
            self._image(name, buffer, self._launch.images[name])
            return
        dtype = UINT32 if buffer.dtype.names else buffer.dtype
        if name in self._words:
            self._declare(name, buffer.storage, GLSL_TYPES[dtype], qualifiers)
        if f"{name}4" in self._words and dtype in GLSL_QUADS:
            self._declare(f"{name}4", buffer.storage, GLSL_QUADS[dtype], qualifiers)

    def _image(self, name: str, buffer: Buffer, format: str) -> None:
        reads, writes = name not in self._launch.writes, name not in self._launch.reads
        access = "" if reads and writes else " readonly" if reads else " writeonly"
        kind = GLSL_QUADS[buffer.dtype].replace("vec4", "image2D")
        unit, texture = len(self.images), Texture(format, (buffer.shape[1], buffer.shape[0], 1))
        self.images.append(Declaration(unit, format, f"uniform{access} {kind}", name))
        storage = buffer.storage
        self.bindings.append(
            BindPoint(
                "image", unit, storage, buffer.nbytes, reads=reads, writes=writes, texture=texture
            )
        )

    def _array(
        self, storage: Storage, dtype: DType, wide: bool, output: bool = False
    ) -> str | None:
        if storage in self._launch.packed:
            # Four bytes are one word, so one block serves by ones and by fours.
            wide = wide and dtype.itemsize == 2
            kind = "uint" if not wide else "uvec2" if self._wide or output else None
        elif wide:
            kind = GLSL_QUADS.get(dtype) if self._wide else None
        else:
            kind = GLSL_TYPES[dtype]
        if kind is None:
            return None
        if (storage, dtype, wide) not in self._arrays:
            name = f"kw_{'output' if output else 'input'}{len(self._arrays)}"
            self._declare(name, storage, kind, "writeonly" if output else "readonly restrict")
            self._arrays[storage, dtype, wide] = name
        return self._arrays[storage, dtype, wide]

    def _body(self, size: int, given: Mapping[Storage, list[str]]) -> Body:
        launch, literal = self._launch, size >= LITERAL_SIZE
        around = Surroundings(self.uniforms, self._array, launch.inlined, literal, launch.packed)
        return Body(around, given)

    def functions(self) -> list[Function]:
        found = []
        for wide in (False, True):
            four = "4" if wide else ""
            for name, term in self._launch.loads.items():
                if f"load{four}_{name}" in self._words:
                    found.append(self._load(f"load{four}_{name}", term, wide))
            for name, store in self._launch.stores.items():
                if f"store{four}_{name}" in self._words:
                    found.append(self._store(f"store{four}_{name}", store, wide))
        for name, store in self._launch.stores.items():
            if f"store16_{name}" in self._words:
                found.append(self._batch(f"store16_{name}", store, wide=True))
            if f"store_each_{name}" in self._words:
                found.append(self._batch(f"store_each_{name}", store, wide=False))
        return found

    def _load(self, name: str, term: Term, wide: bool) -> Function:
        body = self._body(term.size, {})
        values = [body.value(term, at) for at in _positions(wide)]
        kind = (GLSL_QUADS if wide else GLSL_TYPES)[term.dtype]
        result = f"{kind}({', '.join(values)})" if wide else values[0]
        if wide and len(set(values)) == 1:
            # Mesa 22 crashes on an index into a vector that it sees is made of one scalar.
            body.lines.append(f"precise {kind} four = {result};")
            result = "four"
        return Function(f"{kind} {name}(int i)", [*body.lines, f"return {result};"])

    def _store(self, name: str, store: Store, wide: bool) -> Function:
        given: dict[Storage, list[str]] = {}
        parameters = "int i"
        if store.value is not None:
            parameters += f", {(GLSL_QUADS if wide else GLSL_TYPES)[store.value.dtype]} value"
            given[store.value.storage] = [f"value.{lane}" for lane in LANES] if wide else ["value"]
        body = self._body(store.size, given)
        writes = self._writes(store, body, given, _positions(wide))
        return Function(f"void {name}({parameters})", [*body.lines, *writes])

    def _batch(self, name: str, store: Store, wide: bool) -> Function:
        """The results at four places. NVIDIA moves no load above a store, so stores come last."""
        given: dict[Storage, list[str]] = {}
        body, writes = self._body(store.size, given), []
        for lane in LANES:
            writes += self._writes(store, body, given, _positions(wide, f"i.{lane}"))
        return Function(f"void {name}(ivec4 i)", [*body.lines, *writes])

    def _writes(
        self, store: Store, body: Body, given: dict[Storage, list[str]], places: list[Position]
    ) -> list[str]:
        """Add a store's results at one place or four to the body, and give the lines that write."""
        for buffer, term in store.results:
            given[buffer.storage] = [body.value(term, at) for at in places]
        writes, wide = [], len(places) > 1
        for buffer in store.buffers:
            if buffer.storage in self._launch.unwritten:
                continue
            values, packing = given[buffer.storage], self._launch.packed.get(buffer.storage)
            dtype = buffer.dtype if packing is None else packing
            if wide and (quads := self._array(buffer.storage, dtype, True, output=True)):
                four = f"{GLSL_QUADS[buffer.dtype]}({', '.join(values)})"
                if packing is not None:
                    bits = "floatBitsToUint" if buffer.dtype == FLOAT32 else "uvec4"
                    four = f"kw_pack_{packing.name}({bits}({four}))"
                writes.append(f"{quads}[{places[0]} >> 2] = {four};")
            else:
                array = self._array(buffer.storage, buffer.dtype, False, output=True)
                pairs = zip(places, values, strict=True)
                writes += [f"{array}[{at}] = {value};" for at, value in pairs]
        return writes


def _positions(wide: bool, base: str = "i") -> list[Position]:
    return [Position(base, lane, True) for lane in range(4)] if wide else [Position(base)]
