"""Each node type's reference entry and the file's JSON Schema, from the signatures and models."""

import json
from collections import defaultdict
from typing import Any

from ..dtypes import to_json
from ..graph.file import GraphFile
from ..ir.dispatch import Dispatch
from ..kernel.node import NodeType, node_type, node_types
from ..kernel.signature import REQUIRED, Param


def families() -> dict[str, list[NodeType]]:
    """Every node type by its family, the graph's own forms first."""
    found = defaultdict(list)
    for kind in node_types().values():
        found[kind.family].append(kind)
    return dict(sorted(found.items(), key=lambda item: (item[0] != "graph", item[0])))


def _param(param: Param) -> str:
    notes = [param.help]
    if param.choices:
        notes.append(f"One of {', '.join(map(str, param.choices))}.")
    if param.default is REQUIRED:
        notes.append("Required.")
    elif param.default is not None:
        notes.append(f"Default `{json.dumps(to_json(param.default), ensure_ascii=False)}`.")
    return f"- Parameter `{param.name}`: {' '.join(filter(None, notes))}"


def describe_type(name: str) -> str:
    kind = node_type(name)
    ports, signature = kind.fixed_ports, kind.signature
    lines = [
        f"- Input `{port.name}`{' (optional)' if port.optional else ''}: {port.help}".rstrip(": ")
        for port in ports.inputs
    ]
    if signature.rest and signature.help.get(signature.rest):
        lines.append(f"- Inputs: {signature.help[signature.rest]}")
    lines += map(_param, kind.params.values())
    lines += [
        f"- Output `{port.name}`: {port.help}".rstrip(": ")
        for port in ports.outputs
        if port.help or len(ports.outputs) > 1
    ]
    parts = [f"### {kind.name}", kind.summary, signature.description, "\n".join(lines)]
    return "\n\n".join(filter(None, parts))


def schema() -> dict[str, Any]:
    """The form of a graph file. What each type's parameters allow is for `validate` to say."""
    whole = GraphFile.model_json_schema()
    node = whole["$defs"]["Node"]["properties"]
    node["type"]["examples"] = [name for name in node_types() if "." not in name]
    node["dispatch"] = {"anyOf": [{"$ref": "#/$defs/Dispatch"}, {"type": "null"}]}
    whole["$defs"]["Dispatch"] = Dispatch.model_json_schema()
    whole["properties"]["nodes"]["propertyNames"] = {"pattern": "^[^.]+$"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole}
