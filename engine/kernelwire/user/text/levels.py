"""Which samplers need mipmaps: those of which a shader may ask for another level than the first."""

import re

from tree_sitter import Node

from ...glsl.syntax import Syntax, arguments, walk
from .interface import ShaderPort
from .uses import Functions

# The functions that take a level, and which of their arguments it is.
_LEVEL_AT = {
    "textureLod": 2, "textureLodOffset": 2, "textureProjLod": 2, "textureProjLodOffset": 2,
    "texelFetch": 2, "texelFetchOffset": 2, "textureSize": 1,
}  # fmt: skip
_ANY_LEVEL = re.compile(r"texture(Proj)?Grad(Offset)?|textureQueryLevels")
_ZERO = re.compile(r"((float|u?int)?\s*\(\s*)*[0.]+[fFuU]?[\s)]*")


def mipmapped(functions: Functions) -> set[ShaderPort]:
    """A sampler that is passed to a function gets them if any parameter is asked for a level."""
    uses = [use for use in functions.uses if use.port and use.port.resource.kind == "sampler"]
    nodes = (node for function in functions.reached for node in walk(function)) if uses else ()
    asking = {node for node in nodes if _asks_for_a_level(functions.syntax, node)}
    of_parameters = asking - {use.context for use in uses}
    chosen = (
        use for use in uses if use.context in asking or (use.mode == "passed" and of_parameters)
    )
    return {port for use in chosen for port in use.ports}


def _asks_for_a_level(syntax: Syntax, node: Node) -> bool:
    if node.type != "function_call":
        return False
    name, given = syntax.field(node, "function"), arguments(node)
    levels = given[_LEVEL_AT.get(name, len(given)) :][:1]
    return bool(
        _ANY_LEVEL.fullmatch(name) or (levels and not _ZERO.fullmatch(syntax.text(levels[0])))
    )
