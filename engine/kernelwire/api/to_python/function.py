"""One statement for each node, in a function whose arguments are the graph's inputs.

A node is `kw.call`, or NumPy code if it is plain arithmetic. An input is just an argument, unless
it has settings that decide how its data comes in; a `kw.call` then declares those.
"""

import keyword
import re
import textwrap
import unicodedata
from typing import Any

from ...graph import Bound, Document, Wire
from ...graph.document import CONTROL_PARAMS, INPUTS, with_entry
from ...graph.relocate import relocated
from ...trace.bodies import NESTING, resolve_deeply, resolve_valid
from .arithmetic import as_numpy
from .literals import INDENT, WIDTH, PythonCall, Verbatim, lines, one_line, quoted


def to_python(document: Document) -> str:
    """The source of a module. A graph that is not valid raises its first problem."""
    resolve_valid(document)
    return _SourceWriter(document).module()


class _SourceWriter:
    def __init__(self, document: Document) -> None:
        self._resolved = resolve_deeply(relocated(document, None)).resolved
        self._nodes, self._folder = self._resolved.nodes, document.folder.resolve().as_posix()
        self._names: dict[str, str] = {}
        self._uses_folder = False
        taken = {"np", "kw", "FOLDER", "__debug__"}
        # Inputs first, and of those the ones whose ids can stay as they are.
        order = sorted(
            self._nodes.values(), key=lambda n: (n.type.name not in INPUTS, not n.id.isidentifier())
        )
        for node in order:
            name = _identifier(node.id)
            while name in taken or keyword.iskeyword(name):
                name += "_"
            taken.add(name)
            self._names[node.id] = name
        self._read_ports = {
            wire.node
            for node in self._nodes.values()
            for wire in node.wires.values()
            if not self._needs_no_port(wire)
        }

    def module(self) -> str:
        required, optional, body, outputs = [], [], list[str](), {}
        for id, node in self._nodes.items():
            name = self._names[id]
            value: Verbatim | PythonCall | None
            if node.type.name == "output":
                x = self._parts(node)["inputs"]["x"]
                outputs[id] = x if isinstance(x, Verbatim) else _call("input", {"default": x}, {})
                continue
            if node.type.name in INPUTS and not node.node.bypass:
                default, value = self._input(node)
                if default is None:
                    required.append(Verbatim(name))
                else:
                    optional.append(Verbatim(f"{name}={default}"))
            else:
                value = self._value(node)
            if value is not None:
                body += lines(value, f"{name} = " if node.ports.outputs else "")
        arguments = [*sorted(required, key=one_line), *sorted(optional, key=one_line)]
        function = [
            "@kw.jit",
            *lines(PythonCall("main", [*arguments], {}), "def ", ":", ""),
            *self._docstring(),
            *body,
            *lines(dict(sorted(outputs.items())), "return "),
        ]
        head = ["import numpy as np", ""] if any("np." in line for line in function) else []
        head.append("import kernelwire as kw")
        if self._uses_folder:
            head += ["", f"FOLDER = {quoted(self._folder)}"]
        return "\n".join([*head, "", "", *function, ""])

    def _input(self, node: Bound) -> tuple[str | None, PythonCall | None]:
        """The argument's default if it may be left out, and the call that declares it if any."""
        parts = self._parts(node)
        inputs, params = parts["inputs"], parts["params"]
        if node.exact and not params.get("dtype"):
            params["dtype"] = "float64"
        number, slides = inputs.get("default"), bool(params.get("range"))
        settings = {k: v for k, v in params.items() if k not in CONTROL_PARAMS and v is not None}
        is_plain = node.type.name == "input" and node.id not in self._read_ports
        if is_plain and type(number) in (int, float) and abs(number) < 2**24:
            own = "float32" if slides or type(number) is float else "int32"
            if settings in ({}, {"dtype": "float32"}, {"dtype": "int32"}):
                is_whole = settings.get("dtype", own) == "int32"
                return one_line(int(number) if is_whole else float(number)), None
        if is_plain and not (inputs or settings):
            return None, None
        given = {"given": Verbatim(self._names[node.id]), **inputs}
        default = "None" if inputs or "path" in settings else None
        return default, _call(node.type.name, given, params if slides else settings)

    def _value(self, node: Bound) -> Verbatim | PythonCall | None:
        parts = self._parts(node)
        inputs, dispatch = parts["inputs"], parts["dispatch"]
        if node.node.bypass:
            wires = [inputs.get(port.name) for port in node.ports.inputs]
            first = next((wire for wire in wires if isinstance(wire, Verbatim)), None)
            return first if node.ports.outputs else None
        if not dispatch and (code := as_numpy(node.type.name, inputs, node.params)):
            return code
        return _call(node.type.name, inputs, parts["params"], dispatch)

    def _parts(self, node: Bound) -> dict[str, Any]:
        """Its inputs, parameters and dispatch as written, with the code of each wire in place."""
        written = node.node
        parts: dict[str, Any] = {
            "inputs": dict(written.inputs),
            "params": self._in_folder(written.params),
            "dispatch": written.dispatch,
        }
        for socket, wire in node.wires.items():
            name = self._names[wire.node]
            code = name if self._needs_no_port(wire) else f"{name}[{quoted(str(wire.port))}]"
            path = ("dispatch", "from") if socket == ("dispatch",) else socket
            parts = with_entry(parts, path, Verbatim(code))
        return parts

    def _needs_no_port(self, wire: Wire) -> bool:
        source = self._nodes[wire.node]
        first, *others = source.ports.outputs
        is_ambiguous = others and source.type.name in NESTING
        return source.node.bypass or (wire.port == first.name and not is_ambiguous)

    def _in_folder(self, value: Any) -> Any:
        """With the graph's folder, where a file's name starts with it, as one constant."""
        if isinstance(value, dict):
            return {key: self._in_folder(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._in_folder(item) for item in value]
        if isinstance(value, str) and value.startswith(f"{self._folder}/"):
            self._uses_folder = True
            return Verbatim(f"FOLDER + {quoted(value.removeprefix(self._folder))}")
        return value

    def _docstring(self) -> list[str]:
        document = self._resolved.document
        feeds = [
            f"{output} as {self._names[name]}" for name, output in self._resolved.feeds.items()
        ]
        following = f"A call is one pass. For the next, give {', '.join(feeds)}." if feeds else ""
        paragraphs = [
            text for text in (document.title, document.description, following) if text.strip()
        ]
        # Whatever the text holds, it cannot end the string.
        escaped = [quoted(" ".join(text.split()))[1:-1] for text in paragraphs]
        escaped = [re.sub(r'(\\.)|"', lambda it: it[1] or r"\"", text) for text in escaped]
        wrapped = [textwrap.fill(text, WIDTH - 10, break_long_words=False) for text in escaped]
        text = "\n\n".join(wrapped)
        whole = f'"""{text}\n"""' if "\n" in text else f'"""{text}"""'
        return textwrap.indent(whole, INDENT).split("\n") if text else []


def _call(kind: str, inputs: Any, params: Any, dispatch: Any = None) -> PythonCall:
    arguments = [kind, inputs, params] if params else [kind, inputs] if inputs else [kind]
    return PythonCall("kw.call", arguments, {"dispatch": dispatch} if dispatch else {})


def _identifier(id: str) -> str:
    # Python takes names that differ only in their Unicode form for the same.
    letters = [c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", id)]
    name = "".join(letters)
    return name if name.isidentifier() else f"_{name}"
