"""What the pane knows of each language, and the tokenizer that they share.

A line is tokenized by itself, given only whether it starts inside a block comment. So an edit costs
the lines in view, however long the file is. Another language is another `Language`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, cast

from ..engine import OPERATIONS, SHADERTOY_UNIFORMS, is_hlsl
from . import glsl_words, hlsl_words

Kind: TypeAlias = Literal[
    "comment", "directive", "string", "number", "keyword", "type", "builtin", "name", "operator"
]


class Token(NamedTuple):
    column: int
    text: str
    kind: Kind


@dataclass(frozen=True, eq=False)
class Language:
    """`builtins` maps each name to its parameters or its type, which completion shows.

    `c_like` means block comments and preprocessor directives. Names that start with one of the
    `reserved` prefixes are coloured as built-ins.
    """

    line_comment: str
    c_like: bool = False
    keywords: frozenset[str] = frozenset()
    types: frozenset[str] = frozenset()
    builtins: Mapping[str, str] = field(default_factory=dict)
    reserved: tuple[str, ...] = ()

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        block = r"|/\*.*?(?:\*/|$)" if self.c_like else ""
        directive = r"|(?P<directive>#\s*\w*)" if self.c_like else ""
        return re.compile(
            rf"(?P<comment>{re.escape(self.line_comment)}.*{block}){directive}"
            r'|(?P<string>"[^"]*"?)|(?P<number>\.?\d(?:[eE][-+]\d|[\w.])*)'
            r"|(?P<name>\w+)|(?P<operator>\S)"
        )

    def kind_of(self, name: str) -> Kind:
        if name in self.keywords:
            return "keyword"
        if name in self.types:
            return "type"
        return "builtin" if name in self.builtins or name.startswith(self.reserved) else "name"


GLSL = Language(
    "//",
    c_like=True,
    keywords=glsl_words.KEYWORDS,
    types=glsl_words.TYPES,
    builtins=glsl_words.BUILTINS,
    reserved=("gl_", "kw_", "KW_"),
)
SHADERTOY = replace(
    GLSL,
    builtins={
        **GLSL.builtins,
        **SHADERTOY_UNIFORMS,
        **{f"iChannel{number}": "sampler2D" for number in range(4)},
        **dict.fromkeys(("dFdx", "dFdy", "fwidth"), "(x)"),
    },
)
HLSL = Language(
    "//",
    c_like=True,
    keywords=hlsl_words.KEYWORDS,
    types=hlsl_words.TYPES,
    builtins=hlsl_words.BUILTINS,
    reserved=("KW_",),
)
EXPRESSION = Language(
    "#",
    keywords=frozenset({"and", "or", "not", "if", "else", "True", "False"}),
    builtins={name: f"({', '.join('abcdef'[: one.arity])})" for name, one in OPERATIONS.items()},
)
SPIRV = Language(";", reserved=("Op",))


def shader_language(text: str, file: Path | None) -> Language:
    """The words to colour and complete in a shader, or in a file that it includes."""
    if (file and file.suffix.lower() in (".hlsl", ".hlsli", ".cginc", ".slang")) or is_hlsl(text):
        return HLSL
    return SHADERTOY if "mainImage" in text else GLSL


@lru_cache(maxsize=8192)
def tokenize(line: str, language: Language, in_comment: bool) -> tuple[Token, ...]:
    tokens, start = [], 0
    if in_comment:
        start = line.index("*/") + 2 if "*/" in line else len(line)
        tokens.append(Token(0, line[:start], "comment"))
    for match in language.pattern.finditer(line, start):
        kind = language.kind_of(match[0]) if match.lastgroup == "name" else match.lastgroup
        tokens.append(Token(match.start(), match[0], cast(Kind, kind)))
    return tuple(tokens)


def ends_in_comment(line: str, language: Language, in_comment: bool) -> bool:
    """Whether a block comment is open at the end of a line."""
    if ("*/" if in_comment else "/*") not in line:
        return in_comment
    column, text, kind = tokenize(line, language, in_comment)[-1]
    is_opened_here = kind == "comment" and text.startswith("/*") and (column > 0 or not in_comment)
    return is_opened_here and not text[2:].endswith("*/")
