"""Reading a kernel's inputs as buffer textures, on a software renderer.

llvmpipe reads a storage block one word of one thread at a time, but fetches texels for eight
threads at once: negating 2²² floats took 32 ms of processor time one way and 6 ms the other. So the
generator writes a second text, in which such a block is a sampler on the unit of its binding point.
GLSL cannot overload `[]`, so each `x[i]` of the template becomes a call of a macro.
"""

import re
from collections.abc import Collection, Sequence

from ..ir.limits import Limits
from ..ir.shader import BindPoint

# In a launch whose buffers are all smaller, binding a buffer texture costs more than it saves.
LEAST_BYTES = 2**14
# The types that a texel can hold, with their words.
TEXEL_WORDS = {"float": 1, "int": 1, "uint": 1, "vec4": 4, "ivec4": 4, "uvec4": 4}

_COMMENT = re.compile(r"//[^\n]*")


def worth_fetching(bindings: Sequence[BindPoint], limits: Limits) -> frozenset[int]:
    """The binding points that are quicker to read as textures, and small enough."""
    pays = limits.software and any(b.nbytes >= LEAST_BYTES for b in bindings)
    if not pays or not limits.buffer_texels or any(b.texture for b in bindings):
        return frozenset()
    most = 4 * limits.buffer_texels
    return frozenset(b.index for b in bindings if not b.writes and b.nbytes <= most)


def is_only_indexed(name: str, text: str) -> bool:
    """Whether the name stands for nothing but a block's elements, as a variable's would."""
    other = rf"(?<![\w.]){name}\b(?!\[)|\b(?!return\b)\w+ +{name}\[(?!\])"
    return not re.search(other, _COMMENT.sub("", text))


def with_fetches(text: str, names: Collection[str]) -> str:
    """The text with `name[i]` as `kw_fetch_name((i))`, for each of these names."""
    is_fetch: list[bool] = []

    def bracket(found: re.Match[str]) -> str:
        if found[0] == "]":
            return "))" if is_fetch.pop() else "]"
        is_fetch.append(found[1] in names)
        return f"kw_fetch_{found[1]}((" if is_fetch[-1] else found[0]

    return re.sub(r"(?<![\w.])(\w+)\[|\[|\]", bracket, _COMMENT.sub("", text))
