"""A graph as a folder that runs without Kernelwire.

`capture` records the graph as a run does, `program` spells the recordings as data, and
`folder` writes that beside a copy of `gpu/standalone.py`, which reads it.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...gpu.device import device
from ...graph import Document
from ...runtime.writing import files_read
from ...trace.bodies import resolve_deeply
from .capture import capture
from .folder import check_folder, write_folder
from .program import ExportWriter

__all__ = ["export"]


def export(
    document: Document, folder: Path, inputs: Mapping[str, Any], spirv: bool = False
) -> dict[str, Any]:
    """Write the folder, and give its plan. `inputs` replace the graph's own, and fix the shapes."""
    check_folder(folder)
    with device():
        program = ExportWriter(capture(document, inputs), spirv)
    write_folder(folder, program.plan, program.files, files_read(resolve_deeply(document), inputs))
    return program.plan
