"""Checked mode: guards written into a user's shader, and what they leave in its report buffer.

The buffer's words are: whether a loop was cut short; the number of prints; a count of failures for
each site; a record for each site's first failure, and then for each print; and a bit for each
element of the outputs that must be written whole. shaders/user/checks.glsl fills it.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import ClassVar, Literal

from tree_sitter import Node

from ...glsl.names import shown
from ...glsl.source import Place
from ...glsl.syntax import Edits, arguments, walk
from ...ir.findings import SiteKind
from ...ir.texels import Texels
from .declarations import Declarations
from .interface import ShaderPort
from .uses import Functions, Use

# The findings that a user can leave out.
Ignored = Literal["races", "edge_reads", "unwritten"]


@dataclass(frozen=True)
class Site:
    """One guard. `subject` is an array's name or a condition, and `labels` name the values."""

    kind: SiteKind
    place: Place
    subject: str
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checks:
    binding: int
    sites: tuple[Site, ...]
    covered: tuple[ShaderPort, ...]
    unchecked: tuple[str, ...]
    watch_loops: bool

    MAX_PRINTS: ClassVar = 64
    MAX_VALUES: ClassVar = 24
    # A site, a thread and a count of values, then a kind and 64 bits for each.
    RECORD: ClassVar = 5 + 3 * MAX_VALUES

    def has(self, *kinds: SiteKind) -> bool:
        return any(site.kind in kinds for site in self.sites)

    @property
    def records_start(self) -> int:
        return 2 + len(self.sites)

    @property
    def bits_start(self) -> int:
        records = len(self.sites) + self.MAX_PRINTS * self.has("print")
        return self.records_start + records * self.RECORD

    def bit_words(self, counts: list[int]) -> list[int]:
        """The first word of each covered port's bits, and the size of the whole buffer."""
        starts = [self.bits_start]
        for count in counts:
            starts.append(starts[-1] + count // 32 + 1)
        return starts


class Instrumenter:
    """Adds guards to `edits`. Outside checked mode it only removes KW_ASSERT and KW_PRINT.

    It adds none for the findings in `ignore`, and none on the lines whose guards the driver has
    `refused`.
    """

    def __init__(
        self,
        declared: Declarations,
        functions: Functions,
        edits: Edits,
        length: Callable[[Use], str],
        ignore: Collection[Ignored] = (),
        refused: Collection[Place] = (),
    ) -> None:
        self._declared, self._functions, self._syntax = declared, functions, functions.syntax
        self._edits, self._length = edits, length
        self._ignore, self._refused = ignore, refused
        self._sites: list[Site] = []
        self._covered: list[ShaderPort] = []
        self._unchecked: list[str] = []

    def run(self, check: bool, fresh: Collection[str]) -> None:
        if "KW_" in self._syntax.source.text:
            for node in walk(self._syntax.root):
                if node.type == "expression_statement" and node.children[0].type == "function_call":
                    self._statement(node, node.children[0], check)
        if not check:
            return
        for node in self._functions.unreadable:
            self._skip(node, "this code, which could not be parsed")
        for node in self._declared.unsized_shared:
            self._skip(node, "this shared memory, whose size could not be worked out")
        outputs = [] if "unwritten" in self._ignore else self._declared.interface.outputs
        self._covered = [port for port in outputs if port.name in fresh and self._must_fill(port)]
        for use in self._functions.uses:
            # What stands before `.length()` is not evaluated, and may have to stay a constant.
            if use.mode == "length" or self._is_refused(use.context):
                continue
            self._subscripts(use)
            if use.port and use.port.resource.texels:
                self._texel(use, use.port, use.port.resource.texels)
            elif use.port and use.context.type == "assignment_expression" and use.mode != "read":
                kind = use.type
                if kind and kind.dtype.kind == "f" and not kind.dims and len(kind.cell) < 2:
                    self._finite(use.context, use.port)

    def finish(self, watch_loops: bool) -> Checks | None:
        if not (self._sites or self._covered or self._unchecked or watch_loops):
            return None
        binding = self._declared.interface.next_binding("storage")
        unchecked = tuple(dict.fromkeys(self._unchecked))
        return Checks(binding, tuple(self._sites), tuple(self._covered), unchecked, watch_loops)

    def _skip(self, node: Node, what: str) -> None:
        self._unchecked.append(f"{self._syntax.place(node)}: unchecked: {what}.")

    def _is_refused(self, node: Node) -> bool:
        rows = range(node.start_point[0], node.end_point[0] + 1)
        if refused := any(self._syntax.source.place(row) in self._refused for row in rows):
            self._skip(node, "this line, which the driver does not take with guards")
        return refused

    def _site(self, kind: SiteKind, node: Node, subject: str, *labels: str) -> str:
        place = self._syntax.place(node)
        self._sites.append(Site(kind, place, shown(subject), tuple(map(shown, labels))))
        return f"{len(self._sites) - 1}u"

    def _must_fill(self, port: ShaderPort) -> bool:
        """Whether an element that is left at zero is a likely fault, and can be seen."""
        uses = [use for use in self._functions.uses if port in use.ports]
        modes = {use.mode for use in uses}
        # An accumulator, such as a histogram, may well leave some elements alone.
        if "atomic" in modes or port.is_queue or (port.is_input and "write" not in modes):
            return False
        if any(len(use.ports) > 1 or self._is_refused(use.context) for use in uses):
            return False
        if not (port.resource.texels or port.type.dims) or self._functions.unreadable:
            return False
        for use in uses:
            whole = use.mode in ("write", "update") and not (use.subscripts or port.resource.texels)
            if whole or use.mode == "passed":
                self._skip(use.node, f"whether all of {port.name} is written")
                return False
        return True

    def _marks(self, use: Use) -> str:
        """The argument that makes a guard mark its element as written."""
        if use.port in self._covered and use.mode in ("write", "update"):
            return f", kw_bits[{self._covered.index(use.port)}].x"
        return ""

    def _subscripts(self, use: Use) -> None:
        for number, subscript in enumerate(use.subscripts):
            if not subscript.size and len(use.ports) > 1 and not self._repeats(use.element):
                continue
            size = subscript.size or (self._length(use) if use.port else 0)
            site = self._site("index", subscript.index, subscript.array)
            marks = self._marks(use) if number == bool(use.element) else ""
            self._edits.wrap(subscript.index, f"kw_index({site}, (", f"), {size}{marks})")

    def _texel(self, use: Use, port: ShaderPort, texels: Texels) -> None:
        if use.mode == "passed":
            self._skip(use.node, f"{port.name}, inside the function that it is passed to")
        if use.context.type != "function_call" or len(given := arguments(use.context)) < 2:
            return
        function, name = self._syntax.field(use.context, "function"), self._syntax.line(use.node)
        kind: SiteKind
        if function in ("imageLoad", "imageStore") or function.startswith("imageAtomic"):
            kind, size = "load" if function == "imageLoad" else "texel", image_size(name, texels)
        elif function == "texelFetch" and all(map(self._repeats, given[2:])):
            level = "".join(map(self._syntax.line, given[2:]))
            kind, size = "fetch", _level_size(name, texels, level)
        else:
            return
        if (kind != "texel" and "edge_reads" in self._ignore) or not self._repeats(use.element):
            return
        site = self._site(kind, given[1], name if use.element else port.name)
        self._edits.wrap(given[1], f"kw_texel({site}, ", f", {size}{self._marks(use)})")
        if function == "imageStore" and port.type.dtype.kind == "f" and len(given) == 3:
            self._finite(given[2], port)

    def _repeats(self, node: Node | None) -> bool:
        """Whether a guard may evaluate an expression a second time."""
        if node and self._functions.has_effects(node):
            self._skip(node, f"an access that depends on {self._syntax.line(node)}")
            return False
        return True

    def _finite(self, value: Node, port: ShaderPort) -> None:
        self._edits.wrap(value, f"kw_finite({self._site('finite', value, port.name)}, ", ")")

    def _statement(self, statement: Node, call: Node, check: bool) -> None:
        name, given = self._syntax.field(call, "function"), arguments(call)
        if name not in ("KW_ASSERT", "KW_PRINT") or name in self._functions.defined:
            return
        if not check or self._is_refused(statement):
            self._edits.replace(statement, "{}")
            return
        labels = [self._syntax.line(argument) for argument in given]
        if name == "KW_PRINT":
            glue = [f"{{ if (kw_print({self._site('print', call, '', *labels)})) {{"]
        elif given:
            glue = ["{ if (!(", f") && kw_fail({self._site('assert', call, *labels)})) {{"]
        else:
            raise self._syntax.fault(call, "KW_ASSERT needs a condition.")
        for _ in range(len(given) + 1 - len(glue)):
            glue[-1] += " kw_put("
            glue.append(");")
        glue[-1] += " } }"
        # Only the text between the arguments is replaced, so the guards inside them stay.
        starts = [statement.start_byte, *(argument.end_byte for argument in given)]
        ends = [*(argument.start_byte for argument in given), statement.end_byte]
        for start, end, text in zip(starts, ends, glue, strict=True):
            self._edits.replace_span(start, end, text)


def image_size(image: str, texels: Texels) -> str:
    size = f"imageSize({image})"
    if texels.form != "Cube":
        return size
    # A cube's size leaves out the faces, which its coordinates count.
    return f"{size} * ivec3(1, 1, 6)" if texels.layered else f"ivec3({size}, 6)"


def _level_size(sampler: str, texels: Texels, level: str) -> str:
    if not level:
        return f"textureSize({sampler})"
    # llvmpipe's textureSize takes one level for neighbouring threads, so it is not asked.
    sides = f"ivec{texels.axes}({'1, ' * (texels.axes - 1)}0)" if texels.layered else "1"
    return f"max(textureSize({sampler}, 0) >> ({level}) * {sides}, 1)"
