"""What is asked of a driver that may run nothing: its limits, and compiling a folder of shaders."""

import json
import pickle
import sys
import time
from dataclasses import replace
from pathlib import Path

from kernelwire.gpu import raw
from kernelwire.gpu.device import device
from kernelwire.gpu.programs import CompileError


def save_limits(folder, expected):
    gpu = device()
    limits = gpu.limits
    if expected not in limits.name:
        sys.exit(f"The device should be {expected}, and is {limits.name}.")
    if limits.software:
        # zink passes for llvmpipe, on which it runs.
        with gpu:
            limits = replace(limits, software=False, subgroup=gpu.gl.integer(raw.SUBGROUP_SIZE))
    print(limits.name, limits.driver)
    Path(folder, "limits").write_bytes(pickle.dumps(limits))


def compile_all(folder):
    """Write each shader's processor seconds and its error, if any, in a file beside it."""
    gpu = device()
    for record in sorted(Path(folder).glob("*.tests")):
        path = record.with_suffix("")
        source = path.read_bytes() if path.suffix == ".spv" else path.read_text(encoding="utf-8")
        start, error = time.process_time(), None
        try:
            # Drivers put off part of the work until the first launch.
            with gpu:
                gpu.programs.get(source).shader.run(1)
                gpu.context.finish()
        except CompileError as refusal:
            error = refusal.log
        record.with_suffix(".json").write_text(json.dumps([time.process_time() - start, error]))


if __name__ == "__main__":
    {"limits": save_limits, "compile": compile_all}[sys.argv[1]](*sys.argv[2:])
