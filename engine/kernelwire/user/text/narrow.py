"""8-bit and 16-bit numbers, computed in 32 bits so that every driver has them.

Buffers hold no smaller numbers than that, and in the end the driver is given `uint` for `uint8_t`
and `float` for `float16_t`. This pass keeps the meaning: an integer wraps around after each
operation that can overflow, and a float16 is rounded wherever one is made or stored. To know where,
it works out the type of each expression, but only as far as the kind of its numbers: a narrow type,
a struct's name, or "" for all else. Shapes are left to overloads in shaders/user/narrow.glsl.

Uniforms count as 32 bits wide. Their range is checked on the way in.
"""

import re
from collections import defaultdict
from dataclasses import replace

from tree_sitter import Node

from ...glsl.source import Source
from ...glsl.syntax import Syntax, arguments, child, functions, parameters, walk
from ...glsl.types import builtin
from .reader import fields
from .uses import SCOPES, changes_anything

NARROW = re.compile(r"\b((u?int(8|16)|float16)_t|([iu]8|[iuf]16)(vec|mat)[234](x[234])?)\b")

_HALF = "float16"
# The result of float16 arithmetic, and a narrow integer whose sign and width are not known.
_UNROUNDED, _SMALL = "unrounded float16", "small integer"
# An operand takes the type of the other if that comes later here.
_RANKS = ["int8", "uint8", "int16", "uint16", _HALF, _UNROUNDED]
_FITTED = {
    "int8": "(({}) << 24 >> 24)", "uint8": "(({}) & 0xffu)", "int16": "(({}) << 16 >> 16)",
    "uint16": "(({}) & 0xffffu)", _HALF: "kw_half({})",
}  # fmt: skip
_OVERFLOWING = ("+", "-", "*", "<<", "~")
_LOGICAL = ("<", "<=", ">", ">=", "==", "!=", "&&", "||", "^^")
_KEEPING_TYPE = ("min", "max", "clamp", "abs", "sign", "mix")
# The extension's functions, with their stand-ins and the types of their results.
_FUNCTIONS = {
    "packFloat2x16": ("kw_packFloat2x16", ""), "unpackFloat2x16": ("kw_unpackFloat2x16", _HALF),
    "packUint2x16": ("kw_pack32", ""), "unpackUint2x16": ("kw_unpack16", "uint16"),
    "packInt2x16": ("kw_pack32", ""), "unpackInt2x16": ("kw_unpack16", "int16"),
    "pack16": ("kw_pack16", _SMALL), "unpack8": ("kw_unpack8", _SMALL),
    "pack32": ("kw_pack32", ""), "unpack16": ("kw_unpack16", _SMALL),
    "float16BitsToUint16": ("kw_float16BitsToUint", "uint16"),
    "halfBitsToUint16": ("kw_float16BitsToUint", "uint16"),
    **dict.fromkeys(
        ("uint16BitsToFloat16", "uint16BitsToHalf", "int16BitsToFloat16", "int16BitsToHalf"),
        ("kw_float16BitsToFloat", _HALF),
    ),
}  # fmt: skip
HELPERS = re.compile(r"\bkw_(half|signed|(un)?pack\w+|float16BitsTo\w+)\(")

_HALF_LITERAL = re.compile(r"(?<![\w.])((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)hf\b", re.IGNORECASE)
_SHORT_LITERAL = re.compile(r"(?<![\w.])(0x[\da-f]+|\d+)(u?)s\b", re.IGNORECASE)
_CALLED = re.compile(rf"\b({'|'.join(_FUNCTIONS)})\s*\(")
_DECLARATORS = ("declarator", "parameter_declaration")


def widened(source: Source) -> Source:
    text = _HALF_LITERAL.sub(r"float16_t(\1)", source.text)
    text = _SHORT_LITERAL.sub(lambda m: f"{m[2].lower()}int16_t({m[1]}{m[2]})", text)
    if not (NARROW.search(text) or _CALLED.search(text)):
        return source
    return replace(source, text=_Widener(Syntax(replace(source, text=text))).text)


class _Widener:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._heads = {
            name: [head for node in nodes if (head := child(node, "function_declarator"))]
            for name, nodes in functions(syntax).items()
        }
        self._members: dict[str, dict[str, str]] = {}
        # The declarations of each name, with the stretch of text in which they hold.
        self._variables: dict[str, list[tuple[range, str]]] = defaultdict(list)
        self._types: dict[Node, str] = {}
        self._texts: dict[Node, str] = {}
        self._function: Node | None = None
        for top in syntax.root.children:
            has_body = top.type == "function_definition"
            self._function = child(top, "function_declarator") if has_body else None
            nodes = list(walk(top))
            for node in nodes:
                self._declare(node)
            # Each node after all that are below it.
            for node in reversed(nodes):
                self._rewrite(node)
        text, root = syntax.source.text, syntax.root
        self.text = text[: root.start_byte] + self._joined(root) + text[root.end_byte :]

    def _named(self, specifier: Node | None) -> str:
        if struct := child(specifier, "struct_specifier"):
            return self._struct_name(struct)
        name = self._syntax.text(specifier).partition("[")[0].strip()
        if kind := builtin(name):
            return str(kind.scalar) if kind.is_narrow else ""
        return name if name in self._members else ""

    def _struct_name(self, node: Node) -> str:
        return self._syntax.field(node, "name") or f"struct at {node.start_byte}"

    def _declared(self, node: Node) -> str:
        """The type in a declarator, or the one that a function returns."""
        if node.type == "parameter_declaration":
            return self._named(child(node, "type_specifier"))
        typed = child(node, "type") or child(node.parent, "declarator", "type")
        is_uniform = "uniform" in self._syntax.text(child(typed, "type_qualifier"))
        return "" if is_uniform else self._named(child(typed, "type_specifier"))

    def _declare(self, node: Node) -> None:
        syntax, found = self._syntax, {}
        if child(node, "field_declaration_list"):
            name = self._struct_name(node)
            if "uniform" in syntax.text(child(node, "type_qualifier")):
                return
            self._members[name] = {
                syntax.field(own, "name"): self._named(child(declared, "type_specifier"))
                for declared, own in fields(node)
            }
            if node.type == "declaration":
                instance = syntax.field(node, "instance_name")
                found = {instance: name} if instance else self._members[name]
        elif node.type in _DECLARATORS and (self._function or node.type == "declarator"):
            found = {syntax.field(node, "name"): self._declared(node)}
        scope = node
        while found and scope.parent and scope.type not in SCOPES:
            scope = scope.parent
        for name, kind in found.items():
            self._variables[name].append((range(node.end_byte, scope.end_byte), kind))

    def _joined(self, node: Node) -> str:
        """A node's text, with that of its children as it has become."""
        text, parts, done = self._syntax.source.text, [], node.start_byte
        for part in node.children:
            if part in self._texts:
                parts += [text[done : part.start_byte], self._texts[part]]
                done = part.end_byte
        return "".join([*parts, text[done : node.end_byte]])

    def _text(self, node: Node) -> str:
        return self._texts.get(node) or self._syntax.text(node)

    def _type(self, node: Node | None) -> str:
        return self._types.get(node, "") if node else ""

    def _fitted(self, text: str, kind: str) -> str:
        # A global's value must stay a constant expression, which can call no function.
        is_possible = kind in _FITTED and (kind != _HALF or self._function)
        return _FITTED[kind].format(text) if is_possible else text

    def _convert(self, node: Node | None, target: str) -> None:
        """Make a value fit where GLSL converts it without being asked."""
        if node is None or node.type == "initializer" or self._type(node) == target:
            return
        text = self._text(node)
        # A narrow unsigned number may stand for an int, and a uint may not.
        if self._type(node) in ("uint8", "uint16", _SMALL) and self._function:
            text = f"kw_signed({text})"
        self._texts[node] = self._fitted(text, target)

    def _rewrite(self, node: Node) -> None:
        syntax, parts, kind, text = self._syntax, node.named_children, "", None
        match "" if node.has_error else node.type:
            case "identifier":
                known = reversed(self._variables.get(syntax.text(node), []))
                kind = next((own for span, own in known if node.start_byte in span), "")
            case "parenthesized_expression" | "subscript_expression":
                kind = self._type(parts[0])
            case "field_expression":
                kind = self._type(parts[0])
                kind = self._members.get(kind, {}).get(syntax.text(parts[1]), kind)
            case "conditional_expression":
                kind = self._common(parts[1:])
            case "unary_expression" | "binary_expression":
                kind, text = self._operation(node, parts)
            case "assignment_expression" | "update_expression":
                kind, text = self._type(parts[0]), self._assignment(node, parts[0])
            case "function_call":
                kind, text = self._call(node)
            case "declarator":
                self._convert(node.child_by_field_name("value"), self._declared(node))
            case "return_statement" if parts and self._function:
                self._convert(parts[0], self._declared(self._function))
            case "function_declarator" if name := node.child_by_field_name("name"):
                self._texts[name] = self._overload(syntax.text(name), self._signature(node))
        self._types[node] = kind
        if text or any(part in self._texts for part in node.children):
            self._texts[node] = text or self._joined(node)

    def _common(self, operands: list[Node]) -> str:
        """The type that operands are converted to."""
        kinds = [self._type(operand) for operand in operands]
        if len(set(kinds)) == 1:
            return kinds[0]
        kind = max(kinds, key=_RANKS.index) if set(kinds) <= set(_RANKS) else ""
        for operand in operands if kind in ("", "int16") else ():
            self._convert(operand, "")
        return kind

    def _operation(self, node: Node, operands: list[Node]) -> tuple[str, str | None]:
        operator = self._syntax.text(node.children[len(operands) - 1])
        kind = self._common(operands[:1] if operator in ("<<", ">>") else operands)
        if operator in _LOGICAL or kind not in (*_RANKS, _SMALL):
            return "", None
        if kind in (_HALF, _UNROUNDED):
            return _UNROUNDED, None
        overflows = operator in _OVERFLOWING and kind in _FITTED
        return kind, self._fitted(self._joined(node), kind) if overflows else None

    def _assignment(self, node: Node, target: Node) -> str | None:
        syntax, kind = self._syntax, self._type(target)
        operator, value = syntax.field(node, "operator"), node.child_by_field_name("right")
        if value and (operator == "=" or kind not in _FITTED):
            self._convert(value, kind)
        if operator == "=" or kind not in _FITTED:
            return None
        if changes_anything(target):
            reason = f"{syntax.line(target)} is {kind}, so compute its index on a line before."
            raise syntax.fault(node, reason)
        if value and kind == "int16":
            self._convert(value, "")
        place = " ".join(self._text(target).split())
        sign = operator[:-1] if value else "+" if child(node, "++") else "-"
        step = f"({self._text(value)})" if value else "1"
        text = f"({place} = {self._fitted(f'{place} {sign} {step}', kind)})"
        if not value and node.children[0] == target:
            text = self._fitted(f"{text} - ({sign}1)", kind)
        return text + "\n" * (syntax.text(node).count("\n") - text.count("\n"))

    def _call(self, call: Node) -> tuple[str, str | None]:
        function, given = call.children[0], arguments(call)
        name, kinds = self._syntax.text(function), [self._type(part) for part in given]
        if heads := self._heads.get(name):
            wanted = tuple(kind.replace(_UNROUNDED, _HALF) for kind in kinds)
            head = next((head for head in heads if self._signature(head) == wanted), None)
            if head is None and len(heads) == 1:
                for part, kind in zip(given, self._signature(heads[0]), strict=False):
                    self._convert(part, kind)
                self._texts[call.children[1]] = self._joined(call.children[1])
            head = head or min(heads, key=lambda own: any(self._signature(own)))
            self._texts[function] = self._overload(name, self._signature(head))
            return self._declared(head), None
        if name in _FUNCTIONS:
            self._texts[function], kind = _FUNCTIONS[name]
            if name == "unpack8" and kinds in (["uint16"], ["int16"]):
                self._texts[function] += "_of_16"
            return kind, None
        if name in _KEEPING_TYPE and len(set(kinds)) == 1:
            return _UNROUNDED if kinds[0] == _HALF else kinds[0], None
        kind = self._named(function)
        is_number = kind in _FITTED and "[" not in name
        return kind, self._fitted(self._joined(call), kind) if is_number else None

    def _signature(self, head: Node) -> tuple[str, ...]:
        return tuple(map(self._declared, parameters(head)))

    def _overload(self, name: str, signature: tuple[str, ...]) -> str:
        """Overloads for `uint8_t` and for `uint` would become the same, so one is renamed."""
        narrow = [kind if kind in _FITTED else "x" for kind in signature]
        has_others = len({self._signature(head) for head in self._heads.get(name, [])}) > 1
        return "_".join([name, *narrow]) if has_others and set(narrow) - {"x"} else name
