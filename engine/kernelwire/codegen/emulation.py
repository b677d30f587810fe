"""Rewriting a generated shader to do its 64-bit arithmetic in 32-bit words.

Some drivers have no int64, and some GPUs have no doubles, so that their drivers take seconds to
compile a stand-in. Kernels are written with `int64_t`, `uint64_t` and `double` all the same. For
those devices each of the three becomes a struct of two words, and each operator, conversion
and built-in function on them a call into shaders/emulation/, whose results are the hardware's.

It follows only which expressions are 64-bit, and leaves all other types to GLSL's overloading.
Arithmetic that it missed would not compile on a struct, where on a vector it would be wrong.
"""

import re
import struct
from collections import ChainMap, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from ..glsl import templates
from ..glsl.extensions import INT64
from ..glsl.preprocess import Preprocessor
from ..glsl.source import ShaderError
from ..glsl.syntax import Syntax, child, children, walk

_STRUCTS = {"int64_t": "KwInt64", "uint64_t": "KwUint64", "double": "KwDouble"}
# A value turns unasked into a type of a higher rank. Any other type has rank 0.
_RANKS = defaultdict(int, KwInt64=1, KwUint64=2, KwDouble=3)
_BINARY = {
    "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder",
    "&": "and", "|": "or", "^": "xor", "<<": "shift_left", ">>": "shift_right",
    "<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal",
    "==": "equal", "!=": "not_equal",
}  # fmt: skip
_UNARY = {"-": "negate", "~": "not"}
_COMPONENTS = {"": "float", "i": "int", "u": "uint", "b": "bool"}
_TITLE = re.compile(r"^// Kernel: .*", re.MULTILINE)
_WIDE_VECTOR = re.compile(r"\b(d|[iu]64)(vec|mat)[234]")


class _Unsupported(Exception):
    """The shader does something with 64 bits that the library cannot."""


class _Value(NamedTuple):
    """Rewritten code, and its type if that is known. An array has the type of its elements."""

    code: str
    type: str = ""


@dataclass(frozen=True)
class _Function:
    name: str
    result: str
    parameters: tuple[str, ...]
    supported: bool = True


@lru_cache(maxsize=256)
def emulated(text: str) -> str:
    """The shader with no 64-bit type left, or as it is if it needs more than the library has."""
    renamed = re.sub(r"\b(u?int64_t|double)\b", lambda found: _STRUCTS[found[0]], text)
    try:
        source = Preprocessor({"KW_EMULATED_64": 1}).run(renamed)
        body = _Rewriter(Syntax(source)).rewritten()
    except (_Unsupported, ShaderError):
        return text
    extensions = [name for name in source.extensions if name != INT64]
    return templates.render(
        "emulation/frame.glsl",
        version=source.version,
        title=_TITLE.findall(text),
        extensions=extensions,
        body=body,
    )


@cache
def _library() -> dict[str, list[_Function]]:
    """The overloads that stand in for each operator, constructor and built-in function."""
    functions = defaultdict(list)
    text = templates.render("emulation/types.glsl")
    for result, name, listed in re.findall(r"^(\w+) kw64_(\w+)\((.*?)\)", text, re.MULTILINE):
        parameters = tuple(parameter.split()[0] for parameter in listed.split(","))
        functions[name].append(_Function(f"kw64_{name}", result, parameters))
    return dict(functions)


def _is_wide(*values: _Value) -> bool:
    return any(_RANKS[value.type] for value in values)


def _converted(value: _Value, target: str) -> str:
    """The code for a value where GLSL expects the type `target`."""
    if not _RANKS[target] or value.type == target:
        return value.code
    if _RANKS[value.type] > _RANKS[target] or value.code.startswith("{"):
        raise _Unsupported
    checked = not _is_wide(value) and target != "KwDouble"
    return (
        f"kw64_{target}(kw64_integer({value.code}))" if checked else f"kw64_{target}({value.code})"
    )


def _call(overloads: Sequence[_Function], arguments: Sequence[_Value]) -> _Value:
    """A call of the overload that widens its arguments least."""

    def widening(function: _Function) -> list[int]:
        pairs = zip(function.parameters, arguments, strict=True)
        return [_RANKS[parameter] - _RANKS[argument.type] for parameter, argument in pairs]

    fitting = [
        function
        for function in overloads
        if len(function.parameters) == len(arguments) and min(widening(function), default=0) >= 0
    ]
    function = min(fitting, key=lambda one: sum(widening(one)), default=None)
    if function is None or not function.supported:
        raise _Unsupported
    listed = ", ".join(map(_converted, arguments, function.parameters))
    return _Value(f"{function.name}({listed})", function.result)


def _binary(operator: str, left: _Value, right: _Value) -> _Value:
    if operator in ("<<", ">>"):
        right = _Value(f"{'kw64_int' if _is_wide(right) else 'int'}({right.code})")
        if not _is_wide(left):
            return _Value(f"{left.code} {operator} {right.code}")
    return _call(_library()[_BINARY[operator]], [left, right])


def _literal(text: str) -> _Value:
    lower = text.lower()
    if lower.endswith("lf"):
        kind, data = "KwDouble", struct.pack("<d", float(lower[:-2]))
    elif lower.endswith("l"):
        digits = lower.rstrip("ul")
        number = int(digits, 16 if "x" in digits else 8 if digits.startswith("0") else 10)
        kind, data = "KwUint64" if "u" in lower else "KwInt64", struct.pack("<Q", number)
    else:
        return _Value(text)
    return _Value("{}(uvec2({:#x}u, {:#x}u))".format(kind, *struct.unpack("<2I", data)), kind)


class _Rewriter:
    """Rewrites a shader in order, learning each declaration before its uses."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._variables: ChainMap[str, _Value] = ChainMap()
        self._fields: dict[str, dict[str, str]] = {}
        self._functions: dict[str, list[_Function]] = defaultdict(list)
        self._result = ""

    def rewritten(self) -> str:
        root = self._syntax.root
        if root.has_error or _WIDE_VECTOR.search(self._syntax.source.text):
            raise _Unsupported
        return self._visit(root).code

    def _visit(self, node: Node) -> _Value:
        text = self._syntax.text(node)
        match node.type:
            case "identifier":
                return self._variables.get(text, _Value(text))
            case "number_literal":
                return _literal(text)
            case "function_definition":
                return self._function(node)
            case "compound_statement" | "for_statement":
                self._variables = self._variables.new_child()
                code = self._spliced(node)
                self._variables = self._variables.parents
                return _Value(code)
            case "declaration" if child(node, "function_declarator"):
                self._declare_function(node)
                return _Value(text)
            case "declaration" if child(node, "field_declaration_list"):
                return self._block(node)
            case "declarator_list":
                return self._declarators(node)
            case "function_call":
                return self._function_call(node)
            case "return_statement" if node.named_children:
                return _Value(
                    f"return {_converted(self._visit(node.named_children[0]), self._result)};"
                )
        if node.type.endswith("_expression"):
            return self._expression(node)
        return _Value(self._spliced(node))

    def _spliced(self, node: Node, given: dict[Node, str] | None = None) -> str:
        """The node's text with each child rewritten, or as `given`."""
        text, parts, done = self._syntax.source.text, [], node.start_byte
        for part in node.named_children:
            code = given[part] if given and part in given else self._visit(part).code
            parts += [text[done : part.start_byte], code]
            done = part.end_byte
        return "".join([*parts, text[done : node.end_byte]])

    def _type(self, node: Node) -> str:
        """The name of the first type under a node."""
        specifier = next(part for part in walk(node) if part.type == "type_specifier")
        if defined := child(specifier, "struct_specifier"):
            name = self._syntax.field(defined, "name")
            fields = self._fields[name] = self._members(defined)
            self._functions[name] = [_Function(name, name, tuple(fields.values()))]
            return name
        return self._syntax.text(specifier).split("[")[0].strip()

    def _members(self, node: Node) -> dict[str, str]:
        return {
            self._syntax.field(declarator, "name"): self._type(field)
            for field in children(child(node, "field_declaration_list"), "field_declaration")
            for declarator in children(child(field, "field_declarator_list"), "field_declarator")
        }

    def _block(self, node: Node) -> _Value:
        text = self._syntax.text(node)
        # std140 would move a struct to a multiple of 16 bytes, so a uniform is its bare words.
        uniform = "uniform" in self._syntax.text(child(node, "type_qualifier"))
        for name, kind in self._members(node).items():
            code = f"{kind}({name})" if uniform and _RANKS[kind] else name
            self._variables[name] = _Value(code, kind)
        return _Value(re.sub(r"\bKw(Int64|Uint64|Double)\b", "uvec2", text) if uniform else text)

    def _declarators(self, node: Node) -> _Value:
        kind, given = self._type(node), {}
        for declarator in node.named_children:
            given[declarator] = self._syntax.text(declarator)
            if initial := declarator.child_by_field_name("value"):
                head = self._syntax.source.text[declarator.start_byte : initial.start_byte]
                given[declarator] = head + _converted(self._visit(initial), kind)
            name = self._syntax.field(declarator, "name")
            self._variables[name] = _Value(name, kind)
        code = self._spliced(node, given)
        # A call is no constant, and words need no protection from a compiler's algebra.
        code = re.sub(r"^const ", "", code) if "kw64_" in code else code
        return _Value(re.sub(r"^precise ", "", code) if _RANKS[kind] else code)

    def _declare_function(self, node: Node) -> dict[str, _Value]:
        """Note the function's signature, and give its parameters."""
        head = child(node, "function_declarator")
        assert head
        listed = children(child(head, "parameter_list"), "parameter_declaration")
        parameters = [_Value(self._syntax.field(one, "name"), self._type(one)) for one in listed]
        kinds = tuple(parameter.type for parameter in parameters if parameter.type != "void")
        name, self._result = self._syntax.field(head, "name"), self._type(head)
        self._functions[name].append(_Function(name, self._result, kinds))
        return {parameter.code: parameter for parameter in parameters}

    def _function(self, node: Node) -> _Value:
        outer, name = self._variables, self._syntax.field(node.named_children[0], "name")
        self._variables = outer.new_child(self._declare_function(node))
        try:
            head, body = node.named_children
            return _Value(f"{self._syntax.text(head)} {self._visit(body).code}")
        except _Unsupported:
            if name == "main":
                raise
            # Included files bring functions that nothing calls.
            self._functions[name][-1] = replace(self._functions[name][-1], supported=False)
            return _Value("")
        finally:
            self._variables = outer

    def _function_call(self, node: Node) -> _Value:
        name = self._syntax.field(node, "function")
        listed = child(node, "argument_list")
        arguments = [self._visit(part) for part in listed.named_children] if listed else []
        if name in self._functions:
            return _call(self._functions[name], arguments)
        if name.endswith("]"):
            kind = name.split("[")[0].strip()
            return _call([_Function(name, kind, (kind,) * len(arguments))], arguments)
        if vector := re.fullmatch(r"([iub]?)vec[234]", name):
            narrowing = _library()[_COMPONENTS[vector[1]]]
            arguments = [_call(narrowing, [one]) if _is_wide(one) else one for one in arguments]
        elif _is_wide(*arguments) or name.startswith("Kw") or re.fullmatch(r"pack\w+2x32", name):
            return _call(_library().get(name, ()), arguments)
        return _Value(f"{name}({', '.join(argument.code for argument in arguments)})")

    def _expression(self, node: Node) -> _Value:
        parts = [part for part in node.named_children if part.type != "assignment_operator"]
        values = [self._visit(part) for part in parts]
        operator = self._syntax.field(node, "operator")
        plain = self._spliced(node, {p: v.code for p, v in zip(parts, values, strict=True)})
        match node.type.removesuffix("_expression"), values:
            case "parenthesized" | "subscript", [value, *_]:
                return _Value(plain, value.type)
            case "field", [value, field]:
                return _Value(plain, self._fields.get(value.type, {}).get(field.code, ""))
            case "conditional", [test, yes, no]:
                kind = max(yes.type, no.type, key=_RANKS.__getitem__)
                return _Value(
                    f"{test.code} ? {_converted(yes, kind)} : {_converted(no, kind)}", kind
                )
            case _ if not _is_wide(*values):
                return _Value(plain)
            case "binary", [left, right]:
                return _binary(operator, left, right)
            case "unary", [value]:
                return _call(_library()[_UNARY[operator]], [value]) if operator in _UNARY else value
            case "assignment", [target, value] if not re.search(r"\+\+|--", target.code):
                value = value if operator == "=" else _binary(operator[:-1], target, value)
                return _Value(f"{target.code} = {_converted(value, target.type)}", target.type)
        raise _Unsupported
