"""The last run's results for one node, as the few words and numbers that its card shows."""

from typing import NamedTuple

from kernelwire.errors import DispatchError

from ..colors import ColorKey
from ..engine import Form, LaunchReport
from ..model import dispatch
from ..model.formatting import format_time
from ..model.ports import NodeInfo
from ..snapshot import Preview, Snapshot

_KEYS: dict[str, ColorKey] = {"f": "float", "i": "int", "u": "int", "b": "bool", "c": "complex"}


class RunSummary(NamedTuple):
    """`bad_dispatch` says that the error lies in the dispatch setting."""

    preview: Preview | None = None
    forms: tuple[tuple[str, Form], ...] = ()
    stale: bool = False
    error: str = ""
    bad_dispatch: bool = False
    warning: str = ""
    launch: LaunchReport | None = None
    launches: int = 0
    time: str = ""
    remark: str = ""


def color_key_of(kind: str, form: Form | None) -> ColorKey:
    """The colour of a port of this kind, holding a value of this form."""
    if kind in ("queue", "table"):
        return "queue" if kind == "queue" else "table"
    if form is None:
        return "picture" if kind == "image" else "unknown"
    return "picture" if form.channels else _KEYS.get(form.dtype.kind, "table")


def describe(color_key: ColorKey, form: Form | None) -> str:
    if color_key == "queue":
        return "queues"
    if form is None:
        return "not computed"
    fields = f" of {', '.join(form.dtype.names)}" if form.dtype.names else ""
    return form.describe() + fields + (" picture" if form.channels else "")


def summary_of(snapshot: Snapshot, prefix: str, id: str, info: NodeInfo) -> RunSummary:
    node, full = info.node, prefix + id
    report, failure = snapshot.nodes.get(full), snapshot.errors.get(full)
    wrong = node.dispatch and dispatch.problem(node.dispatch, snapshot.limits)
    error = wrong or (failure.reason if failure else info.problem)
    if failure and not wrong and (failure.node or "").startswith(f"{full}."):
        error = str(failure).removeprefix(f"{full}.")
    preview = snapshot.previews.get(full)
    if preview is None and node.type == "output":
        # It shows what it is given, where that is the value that its source shows.
        for _, wire in node.wires():
            source = snapshot.nodes.get(prefix + wire.node)
            if source and wire.port in (None, next(iter(source.outputs), None)):
                preview = preview or snapshot.previews.get(source.id)
    launches, remark = snapshot.launches(full), ""
    if report and report.fused_into:
        remark = f"fused into {report.fused_into.removeprefix(prefix)}"
    elif not launches:
        remark = "no launch" if report and report.status in ("ran", "cached") else "not run"
    return RunSummary(
        preview=preview,
        forms=tuple(report.outputs.items()) if report else (),
        stale=full in snapshot.stale,
        error=error,
        bad_dispatch=bool(wrong or isinstance(failure, DispatchError)),
        warning=report.warnings[0] if report and report.warnings else "",
        launch=launches[0] if launches else None,
        launches=len(launches),
        time=format_time(snapshot.gpu_ms(full)),
        remark=remark,
    )
