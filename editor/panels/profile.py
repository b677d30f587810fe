"""Time and memory by node."""

from .. import colors
from ..model.formatting import counted, format_bytes, format_percent, format_time
from ..snapshot import Snapshot
from ..widgets.listing import Cell, Column, ListRow

COLUMNS = (
    Column("Node", 140),
    Column("Type", 100),
    Column("Launches", 72, "right"),
    Column("GPU time", 80, "right"),
    Column("", 52, "right"),
    Column(),
    Column("Memory", 84, "right"),
    Column("", 60),
)


def profile(snapshot: Snapshot, prefix: str) -> tuple[list[ListRow], str]:
    """A row for each node of one graph or body, the slowest first, and their sum in words."""
    ids = [id for id in snapshot.nodes if id.startswith(prefix) and "." not in id[len(prefix) :]]
    times = {id: snapshot.gpu_ms(id) or 0 for id in ids}
    sizes = {id: sum(form.nbytes for form in snapshot.nodes[id].outputs.values()) for id in ids}
    launches = {id: sum(launch.runs for launch in snapshot.launches(id)) for id in ids}
    total, slowest = sum(times.values()), max(times.values(), default=0)
    largest = max(sizes.values(), default=0)
    rows = []
    for id in sorted(ids, key=lambda id: (-times[id], -sizes[id], id)):
        time, size = times[id], sizes[id]
        cells = (
            Cell(id[len(prefix) :], colors.FAINT if id in snapshot.stale else colors.TEXT),
            Cell(snapshot.nodes[id].type, colors.FAINT),
            Cell(f"{launches[id]:,}" if launches[id] else "", colors.MUTED),
            Cell(format_time(time or None)),
            Cell(format_percent(time / total) if time else "", colors.FAINT),
            Cell("", colors.ACCENT, time / slowest if time else None),
            Cell(format_bytes(size) if size else "", colors.MUTED),
            Cell("", colors.FAINT, size / largest if size else None),
        )
        rows.append(ListRow(id, cells))
    words = f"{counted(sum(launches.values()), 'launch')}, {format_time(total)}" if total else ""
    if snapshot.fusion and not prefix:
        fused, ms = snapshot.fusion
        words += f"  →  fused: {counted(fused, 'launch')}, {format_time(ms)}"
    return rows, words
