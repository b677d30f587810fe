"""HDF5, through h5py. Links and datasets that lead to other files are never followed."""

import posixpath
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...errors import FileError
from ...grid import Grid
from ..loaded import Loaded
from .stores import check_array, no_array, only_key

# The library's own limit, which ends a circle of links.
MAX_LINKS = 16


def read(path: Path, key: str | None, as_picture: bool) -> Loaded:
    with h5py.File(path, "r", locking="best-effort") as file:
        key = only_key(_names(file)) if key is None else key
        data = _found(file, key)
        if not isinstance(data, h5py.Dataset) or data.shape is None:
            raise no_array(key, _names(file))
        if data.external or data.is_virtual:
            raise FileError(f"the values of {key!r} lie in other files. Name one of those.")
        check_array(data)
        _check_filters(data)
        array, sizes = np.asarray(data[()]), np.ravel(data.attrs.get("element_size_um", ()))
    # Fiji and ilastik give three sizes, even for a plane.
    steps = {axis: (size, "um") for axis, size in zip("XYZ", sizes[::-1], strict=False)}
    axes = "ZYX".rjust(array.ndim, "Q")[-array.ndim :]
    return Loaded(array, grid=Grid.of(axes, steps) if steps and array.ndim else None)


def _names(file: Any) -> list[str]:
    """Visiting follows hard links only."""
    names: list[str] = []
    file.visititems(lambda name, item: names.append(name) if hasattr(item, "dtype") else None)
    return names


def _found(file: Any, key: str) -> Any:
    """The item at `key`, or None. It is found link by link, as h5py would open any other file."""
    item, parts, followed = file, key.split("/"), 0
    while parts:
        name = parts.pop(0)
        if name in ("", "."):
            continue
        if not isinstance(item, h5py.Group) or not item.id.links.exists(name.encode()):
            return None
        link = item.get(name, getlink=True)
        if isinstance(link, h5py.HardLink):
            item = item[name]
        elif isinstance(link, h5py.SoftLink) and followed < MAX_LINKS:
            parts = [*posixpath.join(item.name, link.path).split("/"), *parts]
            item, followed = file, followed + 1
        elif isinstance(link, h5py.SoftLink):
            return None
        else:
            raise FileError(f"{key!r} is a link to another file. Name that file itself.")
    return item


def _check_filters(data: Any) -> None:
    properties = data.id.get_create_plist()
    for code, *_ in map(properties.get_filter, range(properties.get_nfilters())):
        if not h5py.h5z.filter_avail(code):
            raise FileError(
                f"it is compressed with the plugin filter {code}. "
                "Set HDF5_PLUGIN_PATH to a folder that has it, as hdf5plugin's does."
            )
