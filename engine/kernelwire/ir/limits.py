"""What a device can do. The defaults are the least that OpenGL 4.3 promises."""

from dataclasses import dataclass
from typing import TypeAlias

Triple: TypeAlias = tuple[int, int, int]


@dataclass(frozen=True)
class Limits:
    name: str = "OpenGL 4.3"
    driver: str = ""
    software: bool = False
    local: Triple = (1024, 1024, 64)
    threads: int = 1024
    groups: Triple = (65535, 65535, 65535)
    shared_bytes: int = 32768
    storage_blocks: int = 8
    buffer_bytes: int = 2**24
    # Threads in a subgroup, or 0 where kernels must do without subgroup operations.
    subgroup: int = 0
    # llvmpipe ends every loop early once a thread and its 7 SIMD neighbours have spent 65,535
    # iterations in all. None where loops run to their end.
    loop_budget: int | None = None
    extensions: frozenset[str] = frozenset()
    # Whether generated kernels do their 64-bit arithmetic in 32-bit words, since the driver has no
    # int64 or the hardware no doubles.
    emulate_64_bits: bool = False
    # The loop iterations, over all threads, that a dispatch may take before the system might take
    # the GPU for hung. None where nothing watches.
    dispatch_steps: int | None = None
    # The most texels in a buffer texture, or 0 where none is to be used.
    buffer_texels: int = 0


def usable_subgroup(limits: Limits) -> int:
    """The lanes that the subgroup paths may count on, or 0.

    They keep a ballot in one uint. Intel's drivers may run fewer lanes than they report.
    """
    return limits.subgroup if limits.subgroup <= 32 and "Intel" not in limits.name else 0
