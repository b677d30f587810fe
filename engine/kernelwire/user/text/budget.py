"""A SPIR-V module made to report that llvmpipe has cut its loops short, as GLSL is."""

import re
from functools import lru_cache, partial

from ...glsl import spirv
from ...glsl.source import fault
from ...glsl.templates import render


@lru_cache(maxsize=64)
def watching_loops(binary: bytes, binding: int) -> bytes:
    """The module with a new main, which calls the old one and sets word 0 of a report buffer."""
    text = spirv.disassemble(binary)

    def find(pattern: str) -> re.Match[str] | None:
        return re.search(rf"^ *{pattern}", text, re.MULTILINE)

    def id_of(pattern: str) -> str:
        return found[1] if (found := find(pattern)) else ""

    entry = id_of(r'OpEntryPoint GLCompute (%\w+) "main"')
    head = find(rf"{entry} = OpFunction (%\w+) \S+ (%\w+)")
    types, functions = find(r"%\w+ = OpType"), find(r"%\w+ = OpFunction ")
    if not (head and types and functions):
        raise fault(None, "the SPIR-V module has no main function.")
    part = partial(
        render,
        "user/budget.spvasm",
        binding=binding,
        entry=entry,
        void=head[1],
        signature=head[2],
        uint=id_of(r"(%\w+) = OpTypeInt 32 0"),
        bool=id_of(r"(%\w+) = OpTypeBool"),
    )
    names_entry = rf"(OpEntryPoint GLCompute|OpExecutionMode) {entry} "
    sections = [
        re.sub(names_entry, r"\1 %kw_main ", text[: types.start()]),
        part(part="decorations"),
        text[types.start() : functions.start()],
        part(part="globals"),
        text[functions.start() :],
        part(part="function"),
    ]
    spirv.validate(watched := spirv.assemble("".join(sections)))
    return watched
