"""How time and memory grow with ten times the elements, nodes, frames, slices or steps."""

import gc
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire import files
from kernelwire.gpu.device import device

from .timing import resident, timed

LENGTHS = (1_000, 10_000)

Work = Callable[[], object]


def chain(length: int) -> kw.Graph:
    graph = kw.Graph()
    value = graph.add("input", id="x")
    for _ in range(length):
        value = graph.add("math", {"a": value, "b": 1.0})
    graph.add("output", {"x": value}, id="out")
    return graph


def buffers_held(work: Work, nbytes: int) -> float:
    """The most GPU memory in use during the work, in buffers of this size."""
    pool, peak = device().pool, [0]
    take = pool.take

    def watched(size: int) -> object:
        block = take(size)
        peak.append(pool.used)
        return block

    gc.collect()
    before, pool.take = pool.used, watched  # type: ignore[method-assign,assignment]
    try:
        work()
    finally:
        del pool.take
    return (max(peak) - before) / nbytes


def peak_memory(work: Work) -> float:
    """In MiB."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def by_elements(size: int) -> tuple[float, float]:
    graph, x = chain(100), np.zeros(size, np.float32)
    held = buffers_held(lambda: graph.run({"x": x}, fuse=False), x.nbytes)
    return timed(resident(graph, {"x": x}, fuse=False)), held


def by_nodes(length: int, fuse: bool) -> tuple[float, float]:
    """From building the graph to its result, with the shaders already compiled."""

    def work() -> None:
        result = chain(length).run({"x": np.zeros(1000, np.float32)}, fuse=fuse)
        assert result["out"][0] == length

    def seconds() -> float:
        # Every sample covers as many nodes, or a short one would slip between a host's busy spells.
        repeats = max(LENGTHS) // length
        gc.collect()
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        return (time.perf_counter() - start) / repeats

    peak = peak_memory(work)
    return 1e3 * min(seconds() for _ in range(3)), peak


def copying_a_video(frames: int, folder: Path) -> Work:
    clip = np.random.default_rng(0).integers(0, 256, (frames, 72, 128, 3), np.uint8)
    files.write(folder / "clip.mkv", clip, channels=True, warn=print)
    graph = kw.Graph()
    played = graph.add("video", {}, {"path": str(folder / "clip.mkv")})
    graph.add("output", {"x": played}, {"path": "copy.mkv"})
    return lambda: graph.run(steps="all", output_dir=folder, write=True)


def reading_a_volume(suffix: str) -> Callable[[int, Path], Work]:
    """Of slices of 128×128, each in a chunk or a file of its own."""

    def prepared(slices: int, folder: Path) -> Work:
        import h5py
        import pydicom
        import zarr

        volume = np.random.default_rng(0).integers(0, 4096, (slices, 128, 128), np.uint16)
        path, chunks = folder / f"volume{suffix}", (1, 128, 128)
        if suffix == ".h5":
            with h5py.File(path, "w") as file:
                file.create_dataset("volume", data=volume, chunks=chunks)
        elif suffix == ".zarr":
            zarr.create_array(path, data=volume, chunks=chunks)
        elif suffix == ".dcm":
            path.mkdir()
            for number, plane in enumerate(volume):
                data = pydicom.Dataset()
                data.set_pixel_data(plane, "MONOCHROME2", 12)
                data.SOPClassUID, data.InstanceNumber = pydicom.uid.CTImageStorage, number
                data.save_as(path / f"{number}.dcm", enforce_file_format=True)
        else:
            files.write(path, volume, channels=False, warn=print)
        return lambda: files.read(path)

    return prepared


def repeating_a_take(passes: int, folder: Path) -> Work:
    take, graph = kw.Take(), kw.Graph()
    for step in range(passes):
        take.append(kw.Live(x=step / passes))
    take.save(folder / "a.take.json")
    graph.add("output", {"x": graph.add("math", {"a": graph.add("mouse"), "b": 1.0})})
    return lambda: graph.run(take=folder / "a.take.json")


def debugging_a_thread(steps: int, folder: Path) -> Work:
    source = f"""writeonly buffer Y {{ float y[1]; }};
    void main() {{
        float sum = 0.0;
        for (int i = 0; i < {steps // 2}; i++) sum += 1.0;
        y[0] = sum;
    }}"""
    graph = kw.Graph()
    graph.add("kernel", {}, {"source": source}, id="long")
    return lambda: kw.debug(graph, "long")


def tracing_a_function(operations: int, folder: Path) -> Work:
    def drift(x: Any) -> Any:
        for _ in range(operations // 2):
            x = np.roll(x, 1) + 1
        return x

    return lambda: kw.jit(drift).graph(np.zeros(8, np.float32))


# Each is measured at this count, and at ten times that.
JOBS = {
    "frames of a video, read and written": (copying_a_video, 100),
    "slices of a NIfTI": (reading_a_volume(".nii.gz"), 100),
    "slices of an HDF5 file": (reading_a_volume(".h5"), 100),
    "slices of a Zarr store": (reading_a_volume(".zarr"), 100),
    "slices of a DICOM series": (reading_a_volume(".dcm"), 100),
    "passes of a take": (repeating_a_take, 500),
    "steps of a debugger's trace": (debugging_a_thread, 4_000),
    "operations of a traced function": (tracing_a_function, 1_000),
}


def cost(prepared: Callable[[int, Path], Work], count: int) -> str:
    """Processor time, and the most memory that Python and NumPy hold."""
    with tempfile.TemporaryDirectory() as folder:
        work = prepared(count, Path(folder))
        work()
        gc.collect()
        start = time.process_time()
        work()
        milliseconds = 1e3 * (time.process_time() - start)
        return f"{milliseconds:,.0f} ms, {peak_memory(work):.1f} MiB"


def main() -> None:
    limits = device().limits
    print(limits.name)
    small = 10**5 if limits.software else 5 * 10**6
    for size in (small, 10 * small):
        milliseconds, held = by_elements(size)
        print(f"100 unfused nodes, {size:,} elements: {milliseconds:,.1f} ms, {held:.2f} buffers")
    for fuse in (False, True):
        for length in LENGTHS:
            milliseconds, peak = by_nodes(length, fuse)
            print(
                f"{length:,} nodes, fuse={fuse}: {milliseconds:,.0f} ms, {peak:.1f} MiB of Python"
            )
    for name, (prepared, count) in JOBS.items():
        for size in (count, 10 * count):
            print(f"{size:,} {name}: {cost(prepared, size)}")


if __name__ == "__main__":
    main()
