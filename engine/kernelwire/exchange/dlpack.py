"""DLPack: reading other libraries' arrays, and giving them ours.

A capsule's deleter may be called on any thread, during an exception or as Python ends, so it
cannot safely be Python. None here is. A capsule that comes in is read and kept, never consumed,
and so its own destructor frees it. One that goes out is NumPy's, made for an array that lies over
the card's address and is never read; only the device in it is changed.
"""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np

from ..dtypes import FLOAT32, Array, DType, Shape
from ..errors import GraphError
from . import cuda

CPU, CUDA, CUDA_PINNED, CUDA_MANAGED = 1, 2, 3, 13
HOST = CPU, 0

_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_BFLOAT = 4
# In a capsule of DLPack 1, a version, a context, a deleter and flags come before the tensor.
_TENSOR_OFFSETS = {b"dltensor": 0, b"dltensor_versioned": 32}

_name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    """DLTensor, with its device and its type written out."""

    _fields_ = (
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


def tensor_in(capsule: object) -> _Tensor:
    name = _name_of(capsule)
    return _Tensor.from_address(_pointer_of(capsule, name) + _TENSOR_OFFSETS[name])


@dataclass(frozen=True)
class Foreign:
    """Another library's array, which lives as long as `capsule` does.

    `card` is its CUDA ordinal, or None on the host. `strides` count elements. A bfloat16 is the
    upper half of a float32, which is then its `dtype`.
    """

    capsule: object
    card: int | None
    address: int
    shape: Shape
    strides: tuple[int, ...]
    dtype: DType
    bfloat: bool

    @property
    def itemsize(self) -> int:
        return 2 if self.bfloat else self.dtype.itemsize

    def extent(self) -> tuple[int, int]:
        """How many elements lie before its first in memory, and how many it spans in all."""
        reaches = [(size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)]
        return -sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + 1

    def numpy(self) -> Array:
        """Its values on the host."""
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        before, span = self.extent()
        start, held = self.address - before * self.itemsize, np.dtype(f"V{self.itemsize}")
        if self.card is None:
            flat = _lying_at(start, (span,), held, self.capsule)
        else:
            flat = np.empty(span, held)
            with cuda.current(self.card):
                cuda.download(flat, start)
        strides = [step * self.itemsize for step in self.strides]
        array: Array = np.ndarray(self.shape, held, flat, before * self.itemsize, strides)
        if self.bfloat:
            return np.asarray(array.view(np.uint16).astype(np.uint32) << 16).view(FLOAT32)
        return array.view(self.dtype)


def device_type(value: object) -> int | None:
    """Where an array is, by DLPack's numbers. None for what does not offer DLPack."""
    if not hasattr(type(value), "__dlpack_device__"):
        return None
    try:
        return int(_asked(value, "__dlpack_device__")[0])
    except GraphError:
        # As an Arrow array with nulls does, which NumPy takes all the same.
        return None


def borrow(value: object) -> Foreign:
    """Its producer orders the work that fills it before whatever we queue on CUDA's stream."""
    place = device_type(value)
    on_card = place in (CUDA, CUDA_MANAGED)
    options: dict[str, Any] = {"stream": cuda.STREAM} if on_card else {}
    if not on_card and place not in (CPU, CUDA_PINNED):
        options["dl_device"] = HOST
    try:
        capsule = _asked(value, "__dlpack__", **options, max_version=(1, 0))
    except GraphError:
        # The protocol's way to serve a producer from before DLPack 1.
        capsule = _asked(value, "__dlpack__", **options)
    tensor = tensor_in(capsule)
    bfloat = tensor.code == _BFLOAT and tensor.bits == 16
    half_complex = _KINDS.get(tensor.code) == "c" and tensor.bits < 64
    if not (bfloat or tensor.code in _KINDS) or tensor.lanes != 1 or half_complex:
        raise GraphError(
            f"NumPy has no type like this {type(value).__name__}'s "
            f"{getattr(value, 'dtype', 'own')}. Convert it first."
        )
    dtype = FLOAT32 if bfloat else np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")
    shape = tuple(tensor.shape[: tensor.ndim]) if tensor.ndim else ()
    strides = tuple(tensor.strides[: tensor.ndim]) if tensor.strides else _c_strides(shape)
    # CuPy divides a negative stride in bytes as an unsigned number. Multiplying wraps it back.
    size = tensor.bits // 8
    strides = tuple(c_int64(step * size).value // size for step in strides)
    card, address = tensor.device_id if on_card else None, tensor.data + tensor.byte_offset
    return Foreign(capsule, card, address, shape, strides, dtype, bfloat)


def _asked(value: object, method: str, **options: object) -> Any:
    try:
        return getattr(value, method)(**options)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise GraphError(f"this {type(value).__name__} does not give its values: {error}") from None


def _c_strides(shape: Shape) -> tuple[int, ...]:
    return tuple(int(np.prod(shape[axis + 1 :])) for axis in range(len(shape)))


def _lying_at(address: int, shape: Shape, dtype: DType, owner: object) -> Array:
    """An array over memory that `owner` keeps."""
    interface = {"version": 3, "data": (address, False), "shape": shape, "typestr": dtype.str}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


class CudaMemory(Protocol):
    """CUDA memory that lives as long as something refers to it."""

    address: int


class CudaSide(Protocol):
    """The CUDA side of the GPU that holds our buffers."""

    ordinal: int

    def copy_out(self, buffer: Any) -> CudaMemory: ...


# The open device adds the function that finds its card, if it is one of NVIDIA's.
CARD_FINDERS: list[Callable[[], CudaSide | None]] = []


def _card(buffer: Any) -> CudaSide | None:
    return CARD_FINDERS[0]() if CARD_FINDERS and not buffer.dtype.names else None


def device_of(buffer: Any) -> tuple[int, int]:
    card = _card(buffer)
    return (CUDA, card.ordinal) if card else HOST


def export(
    buffer: Any,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """A capsule with a copy of a `Buffer`. It is complete, so that any stream may read it."""
    if copy is False:
        raise BufferError("a Buffer is OpenGL's and never changes, so DLPack gives a copy of it.")
    if buffer.dtype.names:
        raise BufferError("DLPack has no tables. Take one `field`, or use `.numpy()`.")
    options: dict[str, Any] = {"max_version": max_version} if max_version else {}
    wanted = None if dl_device is None else tuple(dl_device)
    card = None if wanted == HOST else _card(buffer)
    if wanted not in (None, HOST, card and (CUDA, card.ordinal)):
        raise BufferError(f"this Buffer is on DLPack's device {device_of(buffer)}, not {wanted}.")
    if card is None:
        return buffer.numpy().__dlpack__(**options)
    block = card.copy_out(buffer)
    array = _lying_at(block.address, buffer.shape, buffer.downloaded.dtype, block)
    capsule = array.__dlpack__(**options)
    tensor = tensor_in(capsule)
    tensor.device_type, tensor.device_id = CUDA, card.ordinal
    return capsule
