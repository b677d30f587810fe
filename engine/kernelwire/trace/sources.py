"""Values that enter a graph: from the door (`intake`) to the GPU."""

from dataclasses import dataclass, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..dtypes import DType, Shape, admitted, named
from ..errors import GraphError, KernelwireError, naming
from ..files import Loaded
from ..gpu.device import Device
from ..graph import Bound
from ..grid import Grid
from ..intake import Request, on_card, open_video, receive
from ..ir.buffer import Buffer, Form, Storage
from ..ir.packing import packing_for
from ..kernel.trace import Stamp, stamp

if TYPE_CHECKING:
    from ..files.video.reader import Video


@dataclass(slots=True)
class Given:
    """The value of an `input` or `image` node, with what its file said beside the numbers."""

    buffer: Buffer
    rate: float | None = None
    warnings: tuple[str, ...] = ()
    grid: Grid | None = None


def uploaded(data: Loaded, device: Device) -> Given:
    """What `receive` gave, on the GPU. Small integers count as widened, and are tagged."""
    array, own = data.array, data.array.dtype
    form, nbytes = _form(array.shape, own, data.channels and array.ndim > 0)
    storage = _storage_for(form, nbytes, device)
    storage.memory = device.packer.upload(array, storage)
    axis = None if data.channel_axis is None else data.channel_axis - array.ndim
    buffer = Buffer(form.shape, form.dtype, storage, form.channels, _tag(own), axis)
    return Given(buffer, data.rate, data.warnings, data.grid)


def entered(value: object, request: Request, device: Device) -> Given:
    """Anything that the door takes, on the GPU. CUDA's arrays stay on the card where they can."""
    if (found := on_card(value, request)) and device.cuda:
        form, nbytes = _form(found.array.shape, found.dtype, found.channels)
        storage = _storage_for(form, nbytes, device)
        if device.cuda.copy_in(found.array, form.dtype, storage, request.dtype is not None):
            return Given(Buffer(form.shape, form.dtype, storage, form.channels, _tag(found.dtype)))
    return uploaded(receive(value, request), device)


@lru_cache(maxsize=256)
def _form(shape: Shape, dtype: DType, channels: bool) -> tuple[Form, int]:
    """That of such an array on the GPU, and its bytes."""
    form = Form(shape, admitted(dtype, False), channels)
    return form, form.nbytes


def _storage_for(form: Form, nbytes: int, device: Device) -> Storage:
    if nbytes > device.limits.buffer_bytes:
        raise GraphError(
            f"{form.describe()} takes {nbytes / 2**20:,.0f} MiB, and a buffer on this device "
            f"holds at most {device.limits.buffer_bytes // 2**20:,} MiB. See kernelwire.dask."
        )
    return Storage(nbytes)


def _tag(dtype: DType) -> DType | None:
    return dtype if dtype.itemsize < 4 and dtype.kind in "iu" else None


def request_of(node: Bound) -> Request:
    return Request.of(node.type.name, node.params, node.exact)


class Sources:
    """Turns what users pass into buffers, and keeps the last file of each node on the GPU."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._files: dict[str, tuple[tuple[Path, Stamp, Request, type], Given]] = {}
        self._requests: dict[str, tuple[Bound, Request]] = {}
        self._videos: dict[str, tuple[tuple[Path, Stamp], Video]] = {}

    def passed(self, id: str, node: Bound, value: object) -> Given:
        """As `given`, for a run. Packed values go as they are, and their node converts them."""
        if type(value) is np.ndarray and value.dtype.kind in "iufb" and node.params.get("dtype"):
            own, asked = value.dtype, named(node.params["dtype"])
            packs = packing_for(own, value.size, self.device.limits) is not None
            # With nothing to convert, the node would pass on a tag.
            keeps_tag = asked == admitted(own) and _tag(own) is not None
            if packs and np.can_cast(own, asked) and not keeps_tag:
                with naming(id):
                    return entered(value, Request(), self.device)
        return self.given(id, node, value)

    def given(self, id: str, node: Bound, value: object) -> Given:
        """`value` is a buffer, a file's name, or anything else that the door takes."""
        if isinstance(value, Buffer) and not (value.dtype.names and node.params.get("column")):
            return Given(value)
        if type(value) is not np.ndarray and isinstance(value, str | PathLike):
            return self.file(id, node, Path(value))
        return self._received(id, node, value)

    def file(self, id: str, node: Bound, path: Path) -> Given:
        # Python takes a header of True for one of 1.
        key = path.absolute(), stamp(path), request_of(node), type(node.params.get("header"))
        if id not in self._files or self._files[id][0] != key:
            self._files.pop(id, None)
            self._files[id] = key, self._received(id, node, path)
        return self._files[id][1]

    def last_file(self, id: str) -> Given | None:
        return self._files[id][1] if id in self._files else None

    def video(self, id: str, path: Path) -> "Video":
        """It stays open, so that each pass goes on from the frame of the last."""
        key = path.absolute(), stamp(path)
        if id not in self._videos or self._videos[id][0] != key:
            self._videos.pop(id, None)
            self._videos[id] = key, open_video(path)
        return self._videos[id][1]

    def _received(self, id: str, node: Bound, value: object) -> Given:
        if id not in self._requests or self._requests[id][0] is not node:
            self._requests[id] = node, request_of(node)
        try:
            given = entered(value, self._requests[id][1], self.device)
        except KernelwireError as error:
            error.node = id
            raise
        if node.type.name in ("image", "video"):
            return replace(given, buffer=replace(given.buffer, channels_known=True))
        return given
