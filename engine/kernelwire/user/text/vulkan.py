"""Vulkan's GLSL as OpenGL takes it, whether a person or Slang's compiler wrote it."""

import re
from dataclasses import replace

from ...glsl.source import Source
from ...glsl.syntax import Edits, Syntax, arguments, child, children, walk
from .interface import Pairing
from .narrow import widened
from .reader import fields
from .samplers import combined
from .unused import without_unused
from .zeroing import with_empty_initializers_filled

_SETTLED = re.compile(
    r"GL_(EXT_(control_flow_attributes2?|samplerless_texture_functions|nonuniform_qualifier"
    r"|null_initializer|subgroup_uniform_control_flow|maximal_reconvergence)"
    r"|KHR_memory_scope_semantics|AMD_gpu_shader_(half_float|int16))$"
)
_ATTRIBUTE = re.compile(r"\[\s*\[[^][]*\]\s*\]")
_SCOPED_BARRIER = re.compile(r"\b(controlBarrier\s*\(|memoryBarrier\s*\(\s*\w)")
_SCOPED_COHERENCE = re.compile(r"\b(device|queuefamily|workgroup|subgroup)coherent\b")
# With an atomic operation that changes nothing, and one whose result is not used.
_ATOMICS = {
    "atomicLoad": "atomicOr", "imageAtomicLoad": "imageAtomicOr",
    "atomicStore": "atomicExchange", "imageAtomicStore": "imageAtomicExchange",
}  # fmt: skip


def for_opengl(source: Source, entry: str) -> tuple[Source, dict[str, Pairing]]:
    """The adapted source, and what each of its combined samplers was made of."""
    text = re.sub(r"\bnonuniformEXT\b", "", without_attributes(source).text)
    if "GL_KHR_memory_scope_semantics" in source.extensions:
        text = re.sub(r"\bnonprivate\b", "", _SCOPED_COHERENCE.sub("coherent", text))
    extensions = tuple(name for name in source.extensions if not _SETTLED.match(name))
    source = replace(source, text=text, extensions=extensions)
    source = without_unused(with_empty_initializers_filled(source, entry), entry)
    source, pairings = combined(source)
    if "gl_Scope" in source.text:
        source = _without_scopes(Syntax(source))
    if re.search(r"\}\s*\w+\s*\[", source.text):
        source = _without_arrays_of_uniform_blocks(Syntax(source))
    return widened(source), pairings


def without_attributes(source: Source) -> Source:
    """`[[unroll]]` and its kin are only hints."""
    text = _ATTRIBUTE.sub(lambda hint: " " + "\n" * hint[0].count("\n"), source.text)
    return replace(source, text=text)


def _without_scopes(syntax: Syntax) -> Source:
    """Barriers and relaxed atomics with scopes, as those of OpenGL that order as much."""
    edits = Edits(syntax.source.text)
    for node in walk(syntax.root):
        if node.type == "expression_statement" and _SCOPED_BARRIER.match(text := syntax.text(node)):
            is_shared = set(re.findall(r"gl_StorageSemantics(\w+)", text)) <= {"Shared", "None"}
            fence = "memoryBarrierShared();" if is_shared else "memoryBarrier();"
            waits = text.startswith("control")
            edits.replace(node, f"{{ {fence} barrier(); }}" if waits else fence)
        elif node.type == "function_call" and "tomic" in (name := syntax.field(node, "function")):
            given = arguments(node)
            scopes = [n for n, part in enumerate(given) if syntax.text(part).startswith("gl_Scope")]
            # One that orders other accesses too is left for the driver to refuse.
            if not scopes or not scopes[0] or re.search("Acquire|Release", syntax.text(node)):
                continue
            edits.replace(node.children[0], _ATOMICS.get(name, name))
            end = ", 0)" if name.endswith("Load") else ")"
            edits.replace_span(given[scopes[0] - 1].end_byte, node.end_byte, end)
    return replace(syntax.source, text=edits.apply())


def _without_arrays_of_uniform_blocks(syntax: Syntax) -> Source:
    """Each becomes an array of structs, which needs one binding and takes any index."""
    edits = Edits(syntax.source.text)
    for node in children(syntax.root, "declaration"):
        qualifiers, instance = (
            child(node, "type_qualifier"),
            node.child_by_field_name("instance_name"),
        )
        is_array = instance and child(node, "array_specifier")
        if not (is_array and instance and qualifiers and "uniform" in syntax.text(qualifiers)):
            continue
        edits.replace(qualifiers, "struct")
        edits.wrap(instance, f"; uniform {syntax.field(node, 'name')} ")
        for member in dict.fromkeys(declared for declared, _ in fields(node)):
            if own := child(member, "type_qualifier"):
                edits.replace(own, "")
    return replace(syntax.source, text=edits.apply())
