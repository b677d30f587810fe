"""What the worker's jobs take from the engine to run graphs and launch kernels of their own."""

from kernelwire.api import debugging, tuning
from kernelwire.api.upstream import upstream_of
from kernelwire.dtypes import FLOAT32, FLOAT64, UINT32, DType, Shape, stored
from kernelwire.gpu.device import device
from kernelwire.gpu.progress import announce, listening
from kernelwire.ir.buffer import promised
from kernelwire.kernel import (
    Buffer,
    Kernel,
    New,
    Shaped,
    Update,
    constant,
    cover,
    read,
    strides,
    zeros,
)
from kernelwire.kernel.queue import fullness, is_queue
from kernelwire.result import Result
from kernelwire.runtime.session import Session, play_pass
from kernelwire.runtime.writing import path_problems
from kernelwire.trace import replayable, tracing

__all__ = [  # noqa: RUF022
    # Running graphs.
    "Session", "Result", "announce", "debugging", "device", "listening", "path_problems",
    "play_pass", "tuning", "upstream_of",
    # Buffers.
    "Buffer", "DType", "FLOAT32", "FLOAT64", "UINT32", "Shape", "Shaped", "fullness", "is_queue",
    "promised", "stored", "strides",
    # Launching kernels.
    "Kernel", "New", "Update", "constant", "cover", "read", "replayable", "tracing", "zeros",
]  # fmt: skip
