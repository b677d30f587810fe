"""Triangles and points as PLY and OBJ, through trimesh."""

import io
import re
from pathlib import Path

import numpy as np

from ..dtypes import Array, describe
from ..errors import FileError
from .loaded import Loaded, check_size
from .samples import check_real


def read(path: Path) -> Loaded:
    """N×3×3 triangles, or N×3 points if the file has no faces. Only the geometry is read."""
    import trimesh

    # From bytes, so that no file that this one names is opened.
    data, kind = path.read_bytes(), path.suffix.lower()[1:]
    scene = trimesh.load(io.BytesIO(data), kind, force="scene", process=False, skip_materials=True)
    shapes = list(scene.geometry.values())
    triangles = [shape.triangles for shape in shapes if hasattr(shape, "triangles")]
    if not shapes and kind == "obj" and re.search(rb"(?m)^\s*[^#\s]", data):
        raise FileError("it is not a mesh: it has no vertices.")
    parts = triangles or [shape.vertices for shape in shapes] or [np.zeros((0, 3, 3))]
    array = np.concatenate(parts)
    check_size(array.shape)
    return Loaded(array, warnings=_cut_warnings(data, kind))


def _cut_warnings(data: bytes, kind: str) -> tuple[str, ...]:
    """trimesh takes what there is of a text. Only a PLY says how long it should be."""
    if kind == "ply":
        header, _, data = data.partition(b"end_header")
        if b"format ascii" not in header:
            return ()
        promised = sum(map(int, re.findall(rb"(?m)^element\s+\S+\s+(\d+)", header)))
        if data.strip().count(b"\n") + bool(data.strip()) < promised:
            return ("it is cut short: it has fewer lines than its header says.",)
    last = data[max(data.rfind(b"\n"), data.rfind(b"\r")) + 1 :].strip()
    if last and not last.startswith(b"#"):
        return ("its last line has no end, so it may be cut short.",)
    return ()


def write(path: Path, suffix: str, array: Array) -> None:
    import trimesh

    check_real(array)
    if array.shape[1:] not in ((3, 3), (3,)):
        raise FileError(
            f"a mesh is N×3×3 triangles or N×3 points, and this is {describe(array.shape)}."
        )
    if not np.isfinite(array).all():
        raise FileError("a mesh cannot have a corner at NaN or infinity.")
    if array.ndim == 2 and len(array):
        shape = trimesh.PointCloud(array)
    else:
        # Triangles that share their corners make a surface that can be shaded and measured.
        corners, numbers = np.unique(array.reshape(-1, 3), axis=0, return_inverse=True)
        shape = trimesh.Trimesh(corners, numbers.reshape(-1, 3), process=False)
    if suffix == ".ply":
        shape.export(path, "ply")
    elif len(array):
        # OBJ is text with a fixed number of decimals, so a tiny mesh needs more of them.
        extent = float(np.abs(array).max()) or 1
        shape.export(path, "obj", digits=max(8, 9 - int(np.log10(extent))), header=None)
    else:
        path.write_bytes(b"# No triangles\n")
