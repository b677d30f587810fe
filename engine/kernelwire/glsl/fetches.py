"""Rewriting a generated shader to read some of its storage blocks as buffer textures."""

import re
from functools import lru_cache

_BLOCK = re.compile(
    r"^layout\(std430, binding = (\d+)\) readonly restrict buffer \w+ "
    r"\{ (float|int|uint|vec4|ivec4|uvec4) (\w+)\[\]; \};$",
    re.MULTILINE,
)
_COMMENT = re.compile(r"//[^\n]*")
_FROM_BITS = {"float": "uintBitsToFloat", "vec4": "uintBitsToFloat"}


@lru_cache(maxsize=1024)
def fetching(text: str, points: frozenset[int]) -> tuple[str, dict[int, int]]:
    """The text with those of these read-only blocks that can be, and the words in a texel of each.

    A block's texture has the unit of its binding point.
    """
    words, names = {}, {}
    code = _COMMENT.sub("", text)

    def declaration(block: re.Match[str]) -> str:
        point, kind, name = int(block[1]), block[2], block[3]
        # Anything but an element of the block, such as a variable of that name, leaves it alone.
        other = rf"(?<![\w.]){name}\b(?!\[)|\b(?!return\b)\w+ +{name}\[(?!\])"
        if point not in points or re.search(other, code):
            return block[0]
        words[point], names[name] = (4, "") if kind.endswith("4") else (1, ".x")
        texel = f"texelFetch(kw_texels_{name}, int(i)){names[name]}"
        return (
            f"layout(binding = {point}) uniform usamplerBuffer kw_texels_{name};\n"
            f"#define kw_fetch_{name}(i) {_FROM_BITS.get(kind, kind)}({texel})"
        )

    declared = _BLOCK.sub(declaration, code)
    fetches: list[bool] = []

    def bracket(found: re.Match[str]) -> str:
        if found[0] == "]":
            return "))" if fetches.pop() else "]"
        fetches.append(found[1] in names)
        return f"kw_fetch_{found[1]}((" if fetches[-1] else found[0]

    return re.sub(r"(?<![\w.])(\w+)\[|\[|\]", bracket, declared), words
