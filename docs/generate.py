"""Write the pages that come from the source: the node reference and the file's JSON Schema.

A node's entry is its signature and docstring, with its cell of node_examples.py and what that gives
when it is run. Numbers are rounded and pictures compared loosely, so every device writes one page.
"""

import ast
import json
import re
from pathlib import Path

import numpy as np
from cmap import Colormap
from PIL import Image, ImageDraw

from kernelwire import KernelwireError
from kernelwire.api.reference import describe_type, families, schema
from kernelwire.graph.file import load
from kernelwire.graph.library import PREFIX, library_graphs

DOCS = Path(__file__).parent
PICTURES = "images/nodes"
# An array with more values than this is drawn, so many pixels high.
MOST_PRINTED, HEIGHT = 64, 128

INTRODUCTION = """# Node reference

This page has every node, with an example and what it gave when it was run. The examples share
[some data](#the-examples-data). `kernelwire nodes TYPE` prints one node's ports and parameters.

A node's output is `out` unless others are listed. [The file format](format.md#values) has the rules
for types and shapes. `make docs` writes this page from the nodes' signatures."""


def cells():
    """The code of each example, and the outputs to show if not all, by its node."""
    text = (DOCS / "node_examples.py").read_text("utf-8")
    found = re.findall(r"^# %% (\S+?)(?:: ([\w ]+))?\n(.*?)(?=^# %%|\Z)", text, re.M | re.S)
    return {name: (code.strip(), ports.split()) for name, ports, code in found}


def printed(value):
    if value.dtype.names:
        return ", ".join(f"{name} {printed(value[name])}" for name in value.dtype.names)
    if value.dtype.kind in "fc":
        # Adding zero takes the sign off a zero.
        value = value.astype(np.promote_types(value.dtype, float)).round(3) + 0
    return str(value.tolist())


def outlines(shapes):
    """Segments of a picture as they lie, or triangles seen from above and aslant."""
    if shapes.shape[-1] == 3:
        shapes = shapes @ np.array([[-0.8, 0, 0.6], [0.6, 0, 0.8], [0, 1, 0]])
        shapes = shapes[np.argsort(shapes[..., 2].mean(axis=1), kind="stable")]
    low, high = shapes.min(axis=(0, 1)), shapes.max(axis=(0, 1))
    places = ((shapes - (low + high) / 2) / (high - low).max() + 0.5) * 4 * HEIGHT
    draw = ImageDraw.Draw(picture := Image.new("L", (4 * HEIGHT, 4 * HEIGHT)))
    for corners in places[..., 1::-1].tolist():
        draw.polygon(corners, fill=40)
        draw.line([*corners, corners[0]], fill=255, width=6 - len(corners))
    return picture.reduce(4)


def drawn(value):
    """Shapes as outlines, small whole numbers as labels, and two planes side by side."""
    if value.shape[1:] in ((2, 2), (3, 3)):
        return outlines(value)
    if value.ndim == 3 and len(value) == 2:
        value = np.hstack(value)
    if value.dtype.kind == "i" and value.max() < 10:
        value = Colormap("tab10")(value)[..., :3] * (value > 0)[..., None]
    elif value.ndim == 2 and (np.mean((value < 0) | (value > 1)) > 0.2 or value.max() < 0.3):
        # Shades of gray stay as they are, even with some overshoot. Other numbers are stretched.
        value = (value - value.min()) / np.ptp(value)
    picture = Image.fromarray((np.clip(value, 0, 1) * 255).round().astype(np.uint8))
    size = round(HEIGHT * picture.width / picture.height), HEIGHT
    return picture.resize(size, Image.NEAREST if picture.height < HEIGHT else Image.BOX)


def run_cell(code, data):
    """The arrays that a cell passes to its node, by name, and its result or its error."""
    *first, last = ast.parse(code).body
    names = dict(data)
    exec(compile(ast.Module(first, []), "example", "exec"), names)
    passed = [
        value.id
        for inputs in ast.walk(last)
        if isinstance(inputs, ast.Dict)
        for value in inputs.values
        if isinstance(value, ast.Name)
    ]
    arrays = {name: names[name] for name in passed if isinstance(names[name], np.ndarray)}
    try:
        return arrays, eval(ast.unparse(last), names)
    except KernelwireError as error:
        return arrays, error


def example(name, cell, data, pictures):
    """A node's example in Markdown. Its pictures go into `pictures`, by their paths."""
    code, ports = cell
    inputs, result = run_cell(code, data)
    if isinstance(result, KernelwireError):
        assert name == "expect", result
        return f"```python\n{code}\n# {type(result).__name__}: {result}\n```"
    values = {
        key: value for key, value in inputs.items() if value.ndim > 1 and len(value) <= 2 * HEIGHT
    }
    lines, shown = [code, *(f"# Warning: {warning}" for warning in result.warnings)], {}
    for key, value in (values | {port: result[port] for port in ports or result}).items():
        if value.size > MOST_PRINTED:
            stem = key if key in data else f"{name.removeprefix(PREFIX)}-{key}"
            shown[key] = f"{PICTURES}/{stem}.png"
            pictures[shown[key]] = drawn(value)
        elif key not in values:
            lines.append(f"# {key}: {printed(value)}")
    rows = [
        [f"`{key}`" for key in shown],
        [":-:"] * len(shown),
        [f"![{key}]({path})" for key, path in shown.items()],
    ]
    table = "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows) if shown else ""
    return "```python\n" + "\n".join(lines) + "\n```" + table


def describe_graph(name):
    document = load(library_graphs()[name])
    lines = []
    for id in document.of_type("input", "image"):
        default = document.nodes[id].inputs.get("default")
        # A default that is text is a wire inside the graph.
        note = " (optional)" if isinstance(default, str) else f": Default `{json.dumps(default)}`."
        lines.append(f"- Input `{id}`" + ("" if default is None else note))
    lines += [f"- Output `{id}`" for id in document.of_type("output")]
    return f"### {PREFIX}{name}\n\n{document.description}\n\n" + "\n".join(lines)


def reference():
    """The text of nodes.md, and its pictures by their paths."""
    sections = {
        family.capitalize(): {it.name: describe_type(it.name) for it in kinds if "." not in it.name}
        for family, kinds in families().items()
    }
    sections["Library"] = {PREFIX + name: describe_graph(name) for name in library_graphs()}
    examples, data, pictures = cells(), {}, {}
    exec(setup := examples["data"][0], data)
    index, parts = ["| Family | Nodes |", "|---|---|"], []
    for title, entries in filter(lambda section: section[1], sections.items()):
        links = (f"[{name.removeprefix(PREFIX)}](#{name.replace(':', '')})" for name in entries)
        index.append(f"| {title} | {', '.join(links)} |")
        parts.append(f"## {title}")
        if title == "Library":
            parts.append("These graphs serve as nodes. Name one as the `graph` of a `subgraph`.")
        for name, text in entries.items():
            heading, summary, *rest = text.split("\n\n", 2)
            parts += [heading, summary, example(name, examples[name], data, pictures), *rest]
    parts += ["## The examples' data", f"```python\n{setup}\n```"]
    return "\n\n".join([INTRODUCTION, "\n".join(index), *parts]) + "\n", pictures


def is_current(path, picture):
    if not path.exists():
        return False
    old, new = np.asarray(Image.open(path), int), np.asarray(picture, int)
    return old.shape == new.shape and abs(old - new).mean() < 1


def outdated():
    """The text or the picture that each file should have, for those that lack it."""
    text, pictures = reference()
    schema_text = json.dumps(schema(), indent=1, ensure_ascii=False) + "\n"
    pages = {DOCS / "nodes.md": text, DOCS / "graph.schema.json": schema_text}
    return {path: text for path, text in pages.items() if path.read_text("utf-8") != text} | {
        DOCS / path: it for path, it in pictures.items() if not is_current(DOCS / path, it)
    }


if __name__ == "__main__":
    for path, content in outdated().items():
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            content.save(path, optimize=True)
