"""A user's shader, read once: its interface, and its text as the driver must have it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from tree_sitter import Node

from ...dtypes import Shape
from ...errors import suggest
from ...glsl.names import escaped
from ...glsl.source import Place, ShaderError, Source, ask_for, fault
from ...glsl.syntax import Syntax, child, walk
from ...glsl.templates import render
from ...glsl.types import core_name
from .checks import Checks, Ignored, Instrumenter
from .declarations import Declarations
from .editing import Editing, Fitting, Framing
from .interface import FORMATS, Interface, ShaderPort
from .levels import mipmapped
from .narrow import HELPERS, NARROW
from .uses import Functions, Use
from .vulkan import for_opengl

# These mean nothing once includes are expanded and small numbers are widened, or on a desktop.
_SETTLED = re.compile(
    r"GL_(OES_|ANDROID_|GOOGLE_|ARB_shading_language_include|ARB_compute_variable_group_size"
    r"|EXT_scalar_block_layout"
    r"|EXT_shader_(explicit_arithmetic_types|8bit_storage|16bit_storage))"
)
# What 4.60 added came from extensions that drivers without it have, under longer names.
_FROM_460 = re.compile(
    r"\b(atomicCounter(Add|Subtract|Min|Max|And|Or|Xor|Exchange|CompSwap)"
    r"|anyInvocation|allInvocations(Equal)?)\b"
)
_EXPLICIT = re.compile(r"\b((u?int32|float32|float64)_t|([iuf]32|f64)(vec|mat)[234](x[234])?)\b")
_WIDE_INTEGER = re.compile(r"\b(u?int64_t|[iu]64vec[234])\b")
# A launch past the device's limit is split, and each part must see the ids of the whole.
_IDS = re.compile(r"\bgl_(WorkGroupID|GlobalInvocationID|NumWorkGroups)\b")
# Guards call these functions, so a variable must not hide them.
_HIDING = re.compile(r"\b(imageSize|textureSize|max)\b(?!\s*\()")


@dataclass(frozen=True)
class Rewritten:
    """The text for the driver, which has `lines_before` lines ahead of the user's."""

    text: str
    source: Source
    lines_before: int
    checks: Checks | None
    # The binding of the uniform block that `arguments` fills.
    launch_block: int
    storage_blocks: int
    # What a `Fitting` made.
    instrument: Any = None

    def arguments(self, lengths: list[int], bits: list[int], print_thread: Shape) -> bytes:
        """The launch's own block, after the part that the engine fills when it splits one.

        `lengths` are those of the ports with unsized arrays, and `bits` is from `Checks.bit_words`.
        """
        rows = [(*print_thread, 2), *((value, 0, 0, 0) for value in lengths + bits)]
        return np.array(rows, np.uint32).tobytes()

    def blamed(self, log: str) -> frozenset[Place]:
        """The lines that a driver's log finds fault with."""
        return frozenset(place for place, _ in self.source.messages(log, self.lines_before))

    def explain(self, log: str) -> ShaderError:
        return self.source.explain(log.replace("kw_main", "main"), self.lines_before)


class ParsedShader:
    """Expanded text, seen from the function `entry`, with `local` in place of its own size."""

    def __init__(
        self, source: Source, entry: str = "main", local: tuple[int, int, int] | None = None
    ) -> None:
        self.source, self.entry, self.local = source, entry, local
        source, pairings = for_opengl(source, entry)
        self._syntax = Syntax(source)
        _ask_for_host_macros(self._syntax)
        self._declared = Declarations(self._syntax, local, pairings)
        self._functions = Functions(self._syntax, self._declared.variables, entry)
        self._check_entry()
        self.interface: Interface = self._declared.interface
        code = self._functions.words(self._functions.reached + self._functions.unreadable)
        self.interface.has_loops = bool(code & {"for", "while"})
        self.interface.written = self._written()
        plain = (use.ports for use in self._functions.uses if use.mode in ("write", "update"))
        self.interface.accumulated = self.interface.written.difference(*plain)
        self.interface.ids = _ids(source)
        self.interface.mipmapped = mipmapped(self._functions)

    def _check_entry(self) -> None:
        defined = self._functions.defined
        entries = [name for name, nodes in defined.items() if any(map(self._takes_nothing, nodes))]
        if self.entry in entries:
            return
        if self._functions.unreadable:
            raise self._syntax.syntax_error(self._functions.unreadable[0])
        choices = f" Name another in `entry`. {suggest(self.entry, entries)}" if entries else ""
        raise fault(None, f"the shader has no function `void {self.entry}()`.{choices}")

    def _takes_nothing(self, function: Node) -> bool:
        head = self._syntax.text(child(function, "function_declarator"))
        return bool(re.fullmatch(r"void\s+\w+\s*\(\s*(void)?\s*\)", head))

    def _written(self) -> set[ShaderPort]:
        uses = (use for use in self._functions.uses if use.mode not in ("read", "length"))
        written = {port for use in uses for port in use.ports}
        for word in self._functions.words(self._functions.unreadable):
            if word in self._declared.variables:
                written.update(self._declared.variables[word].ports)
        return {port for port in written if port.is_output}

    @lru_cache(maxsize=256)  # noqa: B019 (Shaders are few, and cached for as long themselves.)
    def rewrite(
        self,
        check: bool = False,
        loop_budget: bool = False,
        fresh: Collection[str] = (),
        indirect: bool = False,
        ignore: Collection[Ignored] = (),
        refused: Collection[Place] = (),
        fitting: Fitting | None = None,
    ) -> Rewritten:
        """The finished text.

        `fresh` names the outputs that start as zeros. `loop_budget` is for a driver that may cut
        loops short. `ignore` and `refused` are the `Instrumenter`'s.
        """
        edits = self._declared.edits.copy()
        for use in self._functions.uses:
            # A bound range is padded and never empty, so the driver's answer could be too large.
            if use.mode == "length" and use.port and use.type and use.type.is_unsized:
                edits.replace(use.context, self._length(use))
        instrumenter = Instrumenter(
            self._declared, self._functions, edits, self._length, ignore, refused
        )
        instrumenter.run(check, fresh)
        watch_loops = loop_budget and self.interface.has_loops
        checks = instrumenter.finish(watch_loops)
        launch_block = self.interface.next_binding("uniform")
        blocks = self.interface.next_binding("storage") + bool(checks)
        instrument, framing = None, Framing()
        if fitting:
            editing = Editing(
                self._declared,
                self._functions,
                edits,
                entry=self.entry,
                refused=refused,
                loop_budget=loop_budget,
                side_binding=blocks,
                side_block=launch_block + 1,
            )
            instrument = fitting.instrument(editing, *fitting.arguments)
            framing, blocks = instrument.framing, blocks + instrument.blocks
        body = re.sub(r"\bmain\b", "kw_main", _IDS.sub(r"kw_\1", edits.apply()))
        body = NARROW.sub(core_name, _EXPLICIT.sub(core_name, body))
        body = body.replace("gl_LocalGroupSizeARB", "gl_WorkGroupSize")
        extensions = [name for name in self._syntax.source.extensions if not _SETTLED.match(name)]
        if self._syntax.source.version >= 460 and _FROM_460.search(body):
            body = _FROM_460.sub(r"\1ARB", body)
            extensions += ["GL_ARB_shader_atomic_counter_ops", "GL_ARB_shader_group_vote"]
        if wide := bool(_WIDE_INTEGER.search(self._syntax.source.text)):
            extensions.append("GL_ARB_gpu_shader_int64")
        if re.search(r"\b(offset|align) *=", body):
            extensions.append("GL_ARB_enhanced_layouts")
        before, after = render(
            "user/kernel.comp",
            version=min(self._syntax.source.version, 450),
            extensions=list(dict.fromkeys(extensions)),
            local=self.local or self.interface.local or (1, 1, 1),
            lengths=[p.resource.binding for p in self.interface.ports if p.type.is_unsized],
            indirect=indirect,
            launch_block=launch_block,
            loose_block=self._declared.loose_block,
            checks=checks,
            framing=framing,
            is_marked=bool(self._syntax.source.marks),
            wide=wide,
            narrow=bool(HELPERS.search(body)),
            doubles=bool(
                re.search(
                    r"\b(double|f(loat)?64|d(vec|mat)[234])|[\d.](lf|LF)\b",
                    self._syntax.source.text,
                )
            ),
            entry="kw_main" if self.entry == "main" else self.entry,
            body="\0",
        ).split("\0")
        text = _HIDING.sub(lambda name: escaped(name[0]), before + body + after)
        source, lines_before = self._syntax.source, before.count("\n")
        return Rewritten(text, source, lines_before, checks, launch_block, blocks, instrument)

    def _length(self, use: Use) -> str:
        """The length of the unsized array that a use leads to, from the launch's uniforms."""
        lengths = [f"kw_length{port.resource.binding}.x" for port in use.ports]
        if use.element and len(lengths) > 1:
            return f"int[]({', '.join(lengths)})[{self._syntax.line(use.element)}]"
        return lengths[0]


def _ids(source: Source) -> Literal["x", "xy", "any"]:
    lines = zip(source.places, source.text.split("\n"), strict=True)
    own = "\n".join(line for place, line in lines if not place.in_library)
    axes = re.findall(r"\bgl_(?:GlobalInvocationID|WorkGroupID)\b\s*\.?\s*(\w*)", own)
    if any(set(named) & {"y", "z"} for named in axes):
        return "xy"
    return "x" if set(axes) == {"x"} else "any"


def _ask_for_host_macros(syntax: Syntax) -> None:
    """A name in capitals that nothing declares is a macro that the shader's host defined."""
    if syntax.root.has_error:
        return
    declared = {"KW_ASSERT", "KW_PRINT", *(name.upper() for name in FORMATS)}
    used: dict[str, Node] = {}
    for node in walk(syntax.root):
        if node.type in ("identifier", "type_identifier"):
            if re.fullmatch(r"_*[A-Z][A-Z\d_]*", syntax.text(node)):
                used.setdefault(syntax.text(node), node)
        elif node.child_count and node.type != "layout_argument":
            declared |= {syntax.field(node, "name"), syntax.field(node, "instance_name")}
    if missing := [name for name in used if name not in declared]:
        raise ask_for(missing[:10], syntax.place(used[missing[0]]))
