"""The worker's half of `kernelwire run`, apart so that the worker need not import Typer."""

import json
from pathlib import Path
from typing import Any

from ..api.graph import load
from ..atomic import replacing
from ..errors import FileError
from ..gpu.device import device
from ..graph import Document, overridden
from ..ir.dispatch import spell
from ..result import LaunchReport
from ..runtime.writing import STEPS_AHEAD, Writer, files_read
from ..trace.bodies import resolve_valid

# Outputs with no more values are printed, and so many files are named.
SHOWN_VALUES = 8
SHOWN_FILES = 10


def warm_up() -> None:
    device()


def run(name: str, report: Path | None, options: dict[str, Any]) -> dict[str, Any]:
    graph = load(name)
    if report:
        _check_report(report, graph.document, options)
    result = graph.run(profile=True, download=False, **options)
    if report:
        with replacing(report) as draft:
            draft.write_text(json.dumps(result.to_dict(), indent=1) + "\n", encoding="utf-8")
    lines = [
        f"{id} = {value.numpy()!s}" if value.size <= SHOWN_VALUES else f"{id}: {value.describe()}"
        for id, value in result.items()
    ]
    if len(result.written) <= SHOWN_FILES:
        lines += [f"Wrote {path}" for path in result.written]
    else:
        lines.append(f"Wrote {len(result.written):,} files, the last being {result.written[-1]}")
    return {
        "device": result.device,
        "software": device().limits.software,
        "launches": [_row(launch) for launch in result.launches],
        "warnings": result.warnings,
        "outputs": lines,
        "is_one_frame": "video" in result.live and not result.step,
    }


def _check_report(report: Path, document: Document, options: dict[str, Any]) -> None:
    checked = resolve_valid(overridden(document, options["params"]))
    writer = Writer(checked.resolved, options["output_dir"], options["outputs"], [])
    read = [*files_read(checked, options["inputs"]), *filter(None, [options["take"]])]
    writer.check(
        document, read, range(STEPS_AHEAD if options["steps"] == "all" else options["steps"])
    )
    writer.overwrites.check(report)
    if output := writer.overwrites.claim(report, "the report"):
        raise FileError(f"the report would be written over {report}, which {output} writes.")


def _row(launch: LaunchReport) -> list[str]:
    fused = f" (+{len(launch.fused)} fused)" if launch.fused else ""
    time = "" if launch.gpu_ms is None else f"{launch.gpu_ms:.3f}"
    return [
        launch.node + fused,
        launch.kernel,
        launch.mode,
        spell(launch.local),
        spell(launch.groups),
        f"{launch.threads:,}",
        f"{launch.idle / max(launch.threads, 1):.1%}",
        f"{launch.runs:,} × {time}" if launch.runs != 1 else time,
    ]
