"""Zarr 2 and 3 in a folder, with the axes and scale of OME-Zarr.

The library is handed a store, never a name, which it could take for a URL.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from ...errors import FileError
from ...grid import Grid
from ..loaded import Loaded
from .stores import check_array, no_array, only_key

# Those of numcodecs that only turn bytes into numbers. Among the others, pickle runs code.
_CODECS = {
    *("blosc", "bz2", "gzip", "lz4", "lzma", "zlib", "zstd", "zfpy", "pcodec"),
    *("astype", "bitround", "delta", "fixedscaleoffset", "packbits", "quantize", "shuffle"),
    *("adler32", "crc32", "crc32c", "fletcher32", "jenkins_lookup3"),
}


def read(path: Path, key: str | None, as_picture: bool) -> Loaded:
    if not path.is_dir():
        raise FileError("a Zarr store is a folder. Unpack it first.")
    root: Any = zarr.open(zarr.storage.LocalStore(path, read_only=True), mode="r")
    data, grid = root, None
    if isinstance(root, zarr.Group):
        data, grid = _member(root, key)
    elif key and key.strip("/"):
        raise FileError(f"it is a single array, and has no {key!r}. Leave key unset.")
    metadata = data.metadata.to_dict()
    codecs = [metadata.get(name) for name in ("compressor", "filters", "codecs")]
    if others := set(_ids(codecs)) - _CODECS:
        raise FileError(f"it is packed with {min(others)!r}, which is not run on unknown data.")
    check_array(data)
    if grid and len(grid.axes) != data.ndim:
        grid = None
    channel = grid.axes.index("C") if grid and "C" in grid.axes else None
    return Loaded(np.asarray(data[...]), channel_axis=channel, grid=grid)


def _member(root: Any, key: str | None) -> tuple[Any, Grid | None]:
    """An OME-Zarr picture stands for its finest level."""
    if key is None:
        key = "" if _levels(root) else only_key(_names(root))
    name = key.replace("\\", "/").strip("/")
    is_inside = ":" not in name and not {".", ".."} & {*name.split("/")}
    item = (root.get(name) if name else root) if is_inside else None
    if isinstance(item, zarr.Group) and (levels := _levels(item)):
        finest = next(iter(levels))
        return item[finest], levels[finest]
    if not isinstance(item, zarr.Array):
        raise no_array(key, _names(root))
    folder, _, level = name.rpartition("/")
    return item, _levels(root[folder] if folder else root).get(level)


def _names(group: Any) -> list[str]:
    return sorted(name for name, item in group.members(None) if isinstance(item, zarr.Array))


def _levels(group: Any) -> dict[str, Grid]:
    """The arrays of an OME-Zarr picture, the finest first. Version 0.5 moved them under "ome"."""
    picture = (group.attrs.get("ome", group.attrs).get("multiscales") or [{}])[0]
    # Before version 0.4 an axis was only a name, and before 0.3 there were always five.
    axes = [a if isinstance(a, dict) else {"name": a} for a in picture.get("axes", "tczyx")]
    letters = "".join(_letter(axis) for axis in axes)
    units = [axis.get("unit") for axis in axes]
    levels = {}
    for level in picture.get("datasets", ()):
        scale = np.ones(len(axes)) * _scale(picture) * _scale(level)
        steps = dict(zip(letters, zip(scale, units, strict=True), strict=True))
        if ":" not in level["path"]:
            levels[level["path"]] = Grid.of(letters, steps)
    return levels


def _letter(axis: dict[str, Any]) -> str:
    name = {"channel": "C", "time": "T"}.get(axis.get("type", ""), axis["name"].upper())
    return name if name in tuple("TCZYX") else "Q"


def _scale(entry: dict[str, Any]) -> Any:
    changes = entry.get("coordinateTransformations", ())
    return next((change["scale"] for change in changes if "scale" in change), 1)


def _ids(value: Any) -> Iterator[str]:
    """The names of the numcodecs in a part of the metadata, at any depth."""
    if isinstance(value, dict):
        yield from [str(value["id"])] if "id" in value else []
        value = list(value.values())
    for part in value if isinstance(value, list | tuple) else ():
        yield from _ids(part)
