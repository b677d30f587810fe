"""Vulkan's GLSL as OpenGL takes it, whether a person or Slang's compiler wrote it."""

import re
from dataclasses import replace

from tree_sitter import Node

from ...glsl.source import Source
from ...glsl.syntax import Edits, Syntax, walk
from .uses import arguments

_SETTLED = re.compile(
    r"GL_(EXT_control_flow_attributes2?|EXT_samplerless_texture_functions"
    r"|KHR_memory_scope_semantics)"
)
_ATTRIBUTE = re.compile(r"\[\s*\[[^][]*\]\s*\]")
# In OpenGL these words are free names, or a function's. A type is known by the name that follows.
_TEXTURE = re.compile(r"\b([iu]?)texture((?:[123]D|Cube|Buffer)\w*)(?=\s+(\w+))")
_SAMPLER = re.compile(r"\bsampler(Shadow)?(?=\s+\w)")
_COMBINED = re.compile(r"[iu]?sampler([123]D|Cube|Buffer)\w*")
_OF_INTEREST = re.compile(r"\b(controlBarrier\s*\(|memoryBarrier\s*\(\s*\w)")


def for_opengl(source: Source) -> Source:
    extensions = tuple(name for name in source.extensions if not _SETTLED.match(name))
    source = replace(without_attributes(source), extensions=extensions)
    is_separate = _SAMPLER.search(source.text) or _TEXTURE.search(source.text)
    if is_separate and not re.search(r"\bstruct\s+(sampler|[iu]?texture\w+)\b", source.text):
        source = _combined(Syntax(source))
    if "gl_Scope" in source.text and _OF_INTEREST.search(source.text):
        source = _plain_barriers(Syntax(source))
    return source


def without_attributes(source: Source) -> Source:
    """`[[unroll]]` and its kin are only hints."""
    text = _ATTRIBUTE.sub(lambda hint: " " + "\n" * hint[0].count("\n"), source.text)
    return replace(source, text=text)


def _combined(syntax: Syntax) -> Source:
    """Each texture becomes a sampler of its own, and each sampler a number that nothing reads."""
    text = syntax.source.text
    edits, compared = Edits(text), set()
    for node in walk(syntax.root):
        if node.type == "function_call" and _COMBINED.fullmatch(syntax.field(node, "function")):
            if len(given := arguments(node)) == 2:
                edits.replace_span(node.start_byte, given[0].start_byte, "(")
                edits.replace_span(given[0].end_byte, node.end_byte, ")")
                if syntax.field(node, "function").endswith("Shadow"):
                    compared.add(syntax.text(given[0]).strip("() "))
        elif node.type == "declaration" and _is_sampler(syntax, node):
            names = _SAMPLER.split(syntax.text(node))[-1].rstrip("; ").split(",")
            edits.replace(node, f"int {', '.join(' '.join(name.split()) for name in names)};")
    for match in _SAMPLER.finditer(text):
        edits.replace_span(*match.span(), "int")
    for match in _TEXTURE.finditer(text):
        shadow = "Shadow" if match[3] in compared else ""
        edits.replace_span(*match.span(), f"{match[1]}sampler{match[2]}{shadow}")
    return replace(syntax.source, text=edits.apply())


def _is_sampler(syntax: Syntax, declaration: Node) -> bool:
    text = syntax.text(declaration)
    return bool(re.search(r"\buniform\b", text) and _SAMPLER.search(text))


def _plain_barriers(syntax: Syntax) -> Source:
    """Barriers with scopes, as those of OpenGL that order at least as much."""
    edits = Edits(syntax.source.text)
    for node in walk(syntax.root):
        if node.type != "expression_statement" or not _OF_INTEREST.match(text := syntax.text(node)):
            continue
        is_shared = set(re.findall(r"gl_StorageSemantics(\w+)", text)) <= {"Shared", "None"}
        fence = "memoryBarrierShared();" if is_shared else "memoryBarrier();"
        waits = text.startswith("control")
        edits.replace(node, f"{{ {fence} barrier(); }}" if waits else fence)
    return replace(syntax.source, text=edits.apply())
