"""`kernelwire export`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from ..api.worker import Worker
from .console import console, print_table
from .options import DeviceIndex, GraphName, Inputs, Packs, Settings, Timeout, named_files, settings


def export(
    graph: GraphName,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write.")],
    inputs: Inputs = None,
    values: Settings = None,
    spirv: Annotated[bool, typer.Option("--spirv", help="Write SPIR-V beside the GLSL.")] = False,
    timeout: Timeout = None,
    device: DeviceIndex = None,
    packs: Packs = None,
) -> None:
    """Write a graph's shaders and a run.py that needs only moderngl and NumPy.

    The inputs fix the shapes that run.py takes.
    """
    given = named_files(inputs, "--input")
    with Worker(device) as worker:
        worker.submit(f"{__name__}:in_worker", graph, folder, given, settings(values), spirv)
        plan = worker.result(timeout)
    ports = {"--input": plan["inputs"], "--output": plan["passes"][0]["outputs"]}
    rows = [
        [option, name, "×".join(map(str, form["shape"])) or "scalar", _type(form["dtype"])]
        for option, forms in ports.items()
        for name, form in forms.items()
    ]
    print_table(["option", "name", "shape", "type"], rows)
    count = len(plan["shaders"])
    console.print(f"Wrote {folder / 'run.py'} and {count} shader{'' if count == 1 else 's'}.")


def _type(dtype: object) -> str:
    return dtype if isinstance(dtype, str) else "table"


def in_worker(
    name: str, folder: Path, inputs: dict[str, Path], params: dict[str, Any], spirv: bool
) -> dict[str, Any]:
    from ..api.export import export
    from ..api.graph import load

    if spirv:
        # Khronos' compiler lacks some of the vendors' extensions that the fastest kernels use.
        os.environ["KERNELWIRE_PORTABLE"] = "1"
    graph = load(name)
    graph.set(params)
    return export(graph.document, folder, inputs, spirv)
