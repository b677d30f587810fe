"""A graph as an SVG diagram, for notebooks. Each node shows its dispatch."""

from collections.abc import Mapping
from html import escape

from ..graph import Document, Node, layout
from ..graph.document import INPUTS
from ..graph.resolve import wiring
from ..ir.dispatch import spell
from ..result import NodeReport
from ..result.display import as_fragment

WIDTH, HEIGHT, GAP_X = 184, 72, 36
# Characters that fit in a line of a node.
LINE = 27
_PORTS = (*INPUTS, "output")


def diagram(document: Document, reports: Mapping[str, NodeReport]) -> str:
    """With the `reports` of a run, it has the launches that ran in place of the settings."""
    places = _places(document)
    wires = [
        _wire(places[source], places[id])
        for id, node in document.nodes.items()
        for source in dict.fromkeys(wire.node for _, wire in node.wires())
        if source in places
    ]
    boxes = [_box(id, node, places[id], reports) for id, node in document.nodes.items()]
    width = max((x for x, _ in places.values()), default=0) + WIDTH + 2
    height = max((y for _, y in places.values()), default=0) + HEIGHT + 2
    return as_fragment(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="-1 -1 {width} {height}" font-family="sans-serif" font-size="12" '
        f'style="max-width:none">{"".join(wires + boxes)}</svg>'
    )


def _places(document: Document) -> dict[str, tuple[int, int]]:
    """The editor's arrangement, with its columns drawn closer together."""
    readers = wiring(document).reverse()
    readers.remove_nodes_from([id for id in readers if id not in document.nodes])
    sizes = dict.fromkeys(document.nodes, (layout.WIDTH, HEIGHT))
    places = layout.layered(readers, sizes, (0, 0)) if sizes else {}
    closer = (WIDTH + GAP_X) / layout.COLUMN
    return {id: (round(x * closer), round(y)) for id, (x, y) in places.items()}


def _wire(source: tuple[int, int], reader: tuple[int, int]) -> str:
    x0, y0, x1, y1 = source[0] + WIDTH, source[1] + HEIGHT // 2, reader[0], reader[1] + HEIGHT // 2
    # One that passes a column bends into the gap below a row, so that it shows.
    dip = HEIGHT * 3 // 4 if y0 == y1 and x1 - x0 > GAP_X else 0
    curve = f"M{x0} {y0}C{x0 + GAP_X} {y0 + dip} {x1 - GAP_X} {y1 + dip} {x1} {y1}"
    return f'<path d="{curve}" fill="none" stroke="#8a94a3" stroke-width="1.5"/>'


def _box(id: str, node: Node, place: tuple[int, int], reports: Mapping[str, NodeReport]) -> str:
    report = reports.get(id)
    form = next(iter(report.outputs.values()), None) if report else None
    what = node.params.get("expression") or f"{node.type} {node.params.get('op', '')}".strip()
    lines = [id, str(what), form.describe() if form else "", _dispatch(id, node, reports)]
    styles = ['font-weight="bold"', "", 'opacity="0.7"', 'fill="#1d5fb8"']
    texts = [
        f'<text x="8" y="{17 + 16 * row}" {style}>{escape(_cut(line))}</text>'
        for row, (line, style) in enumerate(zip(lines, styles, strict=True))
    ]
    fill = "#e3f1e4" if node.type in _PORTS else "#eef1f6"
    whole = escape("\n".join(filter(None, lines)))
    return (
        f'<g transform="translate({place[0]} {place[1]})" fill="#1c2330"><title>{whole}</title>'
        f'<rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="{fill}" stroke="#8a94a3"/>'
        f"{''.join(texts)}</g>"
    )


def _cut(line: str) -> str:
    return line if len(line) <= LINE else f"{line[: LINE - 1]}…"


def _dispatch(id: str, node: Node, reports: Mapping[str, NodeReport]) -> str:
    if report := reports.get(id):
        inner = [it for name, it in reports.items() if name.startswith(f"{id}.")]
        launches = [launch for it in [report, *inner] for launch in it.launches]
        if not launches:
            return f"fused into {report.fused_into}" if report.fused_into else ""
        more = f", +{len(launches) - 1}" if len(launches) > 1 else ""
        return f"{spell(launches[0].groups)} groups of {spell(launches[0].local)}{more}"
    if node.type in _PORTS:
        return ""
    settings = [
        f"{name} {'×'.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in (node.dispatch or {}).items()
    ]
    return ", ".join(settings).removeprefix("mode ") or "auto dispatch"
