"""Vulkan's separate textures and samplers, as the combined samplers of OpenGL.

A texture becomes a combined sampler under its own name, and a sampler becomes a number that nothing
reads. Where `sampler2D(texture, sampler)` names a global texture with a second sampler, the pair
gets a further declaration, which is bound to the same port. Pairs that are made of a function's
parameters are followed back to the globals that may be passed, and all use the texture's own.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from tree_sitter import Node

from ...glsl.source import Source
from ...glsl.syntax import (
    Edits,
    Syntax,
    arguments,
    child,
    children,
    declarators,
    functions,
    parameters,
    walk,
)
from .interface import Pairing

# In OpenGL these words are free names, or a function's. A type is known by the name that follows.
_TEXTURE = re.compile(r"\b([iu]?)texture((?:[123]D|Cube|Buffer)\w*)(?=\s+\w)")
_SAMPLER = re.compile(r"\bsampler(Shadow)?(?=\s+\w)")
_COMBINED = re.compile(r"[iu]?sampler([123]D|Cube|Buffer)\w*")


@dataclass(frozen=True)
class _Pair:
    """A `call` such as `sampler2D(a, b)`, with the globals that its arguments may stand for."""

    call: Node
    textures: frozenset[str]
    samplers: frozenset[str]
    shadow: bool
    # The identifier of the texture, if it is a global's.
    direct: Node | None


def combined(source: Source) -> tuple[Source, dict[str, Pairing]]:
    """The source with combined samplers, and what each of those was made of."""
    is_separate = _SAMPLER.search(source.text) or _TEXTURE.search(source.text)
    if not is_separate or re.search(r"\bstruct\s+(sampler|[iu]?texture\w+)\b", source.text):
        return source, {}
    combiner = _Combiner(Syntax(source))
    return replace(source, text=combiner.edits.apply()), combiner.pairings


class _Combiner:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax, self._defined = syntax, functions(syntax)
        self.edits = Edits(syntax.source.text)
        self.pairings: dict[str, Pairing] = {}
        self._shadows: set[str] = set()
        self._calls = [
            (function, node)
            for function in children(syntax.root, "function_definition")
            for node in walk(function)
            if node.type == "function_call"
        ]
        # The globals that may be passed for each parameter.
        self._passed: dict[Node, set[str]] = defaultdict(set)
        while self._follow_arguments():
            pass
        self._combine()
        for node in syntax.root.children:
            self._declaration(node)

    def _resolve(self, function: Node, argument: Node) -> tuple[Node | None, frozenset[str]]:
        """The identifier in an argument if that is a global's, and the globals that it may be."""
        while argument.type in ("parenthesized_expression", "subscript_expression"):
            argument = argument.named_children[0]
        name = self._syntax.text(argument)
        for parameter in parameters(function):
            if self._syntax.field(parameter, "name") == name:
                return None, frozenset(self._passed[parameter])
        return argument, frozenset([name])

    def _follow_arguments(self) -> bool:
        """Whether there was more to learn."""
        before = sum(map(len, self._passed.values()))
        for caller, call in self._calls:
            for callee in self._defined.get(self._syntax.field(call, "function"), []):
                for parameter, given in zip(parameters(callee), arguments(call), strict=False):
                    text = self._syntax.text(parameter)
                    if _TEXTURE.search(text) or _SAMPLER.search(text):
                        self._passed[parameter] |= self._resolve(caller, given)[1]
        return sum(map(len, self._passed.values())) > before

    def _pairs(self) -> list[_Pair]:
        pairs = []
        for function, call in self._calls:
            name, given = self._syntax.field(call, "function"), arguments(call)
            if _COMBINED.fullmatch(name) and len(given) == 2:
                (texture, textures), (_, samplers) = (self._resolve(function, a) for a in given)
                pairs.append(_Pair(call, textures, samplers, name.endswith("Shadow"), texture))
        return pairs

    def _combine(self) -> None:
        fetched = {
            name
            for function, call in self._calls
            if self._syntax.field(call, "function").startswith("texelFetch")
            for given in arguments(call)[:1]
            for name in self._resolve(function, given)[1]
        }
        for pair in sorted(self._pairs(), key=lambda pair: pair.direct is not None):
            names = [self._name_of(pair, texture, texture in fetched) for texture in pair.textures]
            first = arguments(pair.call)[0]
            self.edits.replace_span(pair.call.start_byte, first.start_byte, "(")
            self.edits.replace_span(first.end_byte, pair.call.end_byte, ")")
            if pair.direct:
                self.edits.replace(pair.direct, names[0])

    def _name_of(self, pair: _Pair, texture: str, is_fetched: bool) -> str:
        """The combined sampler that serves a pair."""
        wanted = Pairing(texture, pair.samplers)
        for name, own in self.pairings.items():
            if own == wanted and (name in self._shadows) == pair.shadow:
                return name
        name = texture
        # A shadow sampler cannot be fetched from.
        if pair.direct and (texture in self.pairings or (pair.shadow and is_fetched)):
            name = f"kw_pair{len(self.pairings)}"
        others = self.pairings.get(name, wanted).samplers
        self.pairings[name] = Pairing(texture, pair.samplers | others)
        self._shadows |= {name} if pair.shadow else set()
        return name

    def _declaration(self, node: Node) -> None:
        syntax = self._syntax
        if head := child(node, "function_declarator"):
            # A prototype has the types of its definition.
            own = parameters(node)
            models = [node, *self._defined.get(syntax.field(head, "name"), [])]
            for number, parameter in enumerate(own):
                alike = [p[number] for p in map(parameters, models) if len(p) == len(own)]
                globals_ = self._passed[parameter] or set().union(
                    *map(self._passed.__getitem__, alike)
                )
                self._parameter(parameter, not self._shadows.isdisjoint(globals_))
            return
        names, text = declarators(node), syntax.text(node)
        if not (names and re.search(r"\buniform\b", text)):
            return
        sizes = {syntax.field(d, "name"): syntax.line(child(d, "array_specifier")) for d in names}
        if _SAMPLER.search(text):
            # Without a size, an array must be indexed by constants.
            spelled = (name + size.replace("[]", "[1]") for name, size in sizes.items())
            self.edits.replace(node, f"int {', '.join(spelled)};")
        elif match := _TEXTURE.search(text):
            further = {n: p.texture for n, p in self.pairings.items() if p.texture in sizes}
            lines = [
                f"uniform {_combined_type(match, name in self._shadows)} {name}{sizes[texture]};"
                for name, texture in ({name: name for name in sizes} | further).items()
            ]
            self.edits.replace(node, " ".join(lines))

    def _parameter(self, parameter: Node, shadow: bool) -> None:
        text, span = self._syntax.source.text, (parameter.start_byte, parameter.end_byte)
        if match := _SAMPLER.search(text, *span):
            self.edits.replace_span(*match.span(), "int")
        elif match := _TEXTURE.search(text, *span):
            self.edits.replace_span(*match.span(), _combined_type(match, shadow))


def _combined_type(texture: re.Match[str], shadow: bool) -> str:
    return f"{texture[1]}sampler{texture[2]}{'Shadow' if shadow else ''}"
