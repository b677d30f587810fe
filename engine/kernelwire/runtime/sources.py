"""Values that enter a graph: arrays, buffers and files, on their way to the GPU."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .. import files
from ..dtypes import DType, admit, admitted, named, stored
from ..errors import GraphError, KernelwireError, suggest
from ..gpu.device import Device
from ..kernel.buffer import Buffer, Form, Storage
from ..kernel.trace import Stamp, stamp


@dataclass(frozen=True)
class Given:
    """The value of an `input` or `image` node, with what its file said beside the numbers."""

    buffer: Buffer
    rate: float | None = None
    warnings: tuple[str, ...] = ()


def uploaded(
    value: object, device: Device, dtype: DType | None = None, channels: bool = False
) -> Given:
    """An array on the GPU. Small integers are widened, and tagged with the type that they had."""
    warnings: list[str] = []
    if isinstance(value, np.ndarray) and value.dtype.names:
        dtype = None
    array = admit(value, dtype, warnings.append)
    form = Form(array.shape, array.dtype, channels and array.ndim > 0)
    if form.nbytes > device.limits.buffer_bytes:
        raise GraphError(
            f"{form.describe()} takes {form.nbytes / 2**20:,.0f} MiB, and a buffer on this device "
            f"holds at most {device.limits.buffer_bytes // 2**20:,} MiB. See kernelwire.dask."
        )
    storage = Storage(form.nbytes)
    storage.memory = device.upload(np.asarray(array, stored(array.dtype)), storage.padded)
    source = getattr(value, "dtype", None)
    narrow = isinstance(source, np.dtype) and source.kind in "iu" and source.itemsize < 4
    tag = np.dtype(source).newbyteorder("=") if narrow and dtype is None else None
    return Given(Buffer(form.shape, form.dtype, storage, form.channels, tag), None, tuple(warnings))


def _picture(value: object, device: Device) -> Given:
    """Integer samples are scaled as those of a file would be."""
    warnings: list[str] = []
    if isinstance(value, list):
        value = admit(value, None, warnings.append)
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        value = files.picture_samples(value, warnings.append)
    given = uploaded(value, device)
    return replace(given, warnings=(*warnings, *given.warnings))


def _columns(value: Any, column: str | list[str] | None) -> object:
    """What `column` picks from a table that is passed in, as it would from a file."""
    if hasattr(value, "to_records"):
        value = value[[n for n in value if value[n].dtype.kind in "biuf"]].to_records(index=False)
    fields = value.dtype.names if isinstance(value, np.ndarray) else None
    if not fields or column is None:
        return value
    for name in [column] if isinstance(column, str) else column:
        if name not in fields:
            raise GraphError(f"there is no column {name!r}. {suggest(name, fields)}")
    return value[column]


def load(path: Path, kind: str, params: Mapping[str, Any]) -> files.Loaded:
    """A file as an `input` or `image` node with these parameters reads it."""
    if kind == "image":
        return files.read_picture(path)
    dtype = named(params["dtype"]) if params.get("dtype") else None
    return files.read(path, column=params.get("column"), key=params.get("key"), dtype=dtype)


class Sources:
    """Turns what users pass into buffers, and keeps the last file of each node on the GPU."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._files: dict[str, tuple[tuple[Path, Stamp, str], Given]] = {}

    def given(self, id: str, kind: str, params: Mapping[str, Any], value: object) -> Given:
        """`value` is a buffer, a file's name or contents, or what NumPy takes for an array."""
        if isinstance(value, Buffer):
            return Given(value)
        try:
            if isinstance(value, str | PathLike):
                return self.file(id, kind, params, Path(value))
            dtype = named(params["dtype"]) if params.get("dtype") else None
            if not isinstance(value, files.Loaded):
                if kind == "image":
                    return _picture(value, self._device)
                return uploaded(_columns(value, params["column"]), self._device, dtype)
            if value.exact and dtype is None:
                dtype = admitted(value.array.dtype, narrow=False)
            given = uploaded(value.array, self._device, dtype, value.channels)
        except KernelwireError as error:
            error.node = id
            raise
        # A file knows whether it is a stack of gray pictures or one in colour.
        buffer = given.buffer.tagged(Marked(given.buffer.tag)) if kind == "image" else given.buffer
        return replace(
            given, buffer=buffer, rate=value.rate, warnings=value.warnings + given.warnings
        )

    def file(self, id: str, kind: str, params: Mapping[str, Any], path: Path) -> Given:
        how = repr([kind, *(params.get(name) for name in ("column", "key", "dtype"))])
        key = path, stamp(path), how
        if id not in self._files or self._files[id][0] != key:
            self._files.pop(id, None)
            self._files[id] = key, self.given(id, kind, params, load(path, kind, params))
        return self._files[id][1]


@dataclass(frozen=True)
class Marked:
    """The tag of a picture whose `channels` mark is known to be right, around its own tag."""

    tag: Any
