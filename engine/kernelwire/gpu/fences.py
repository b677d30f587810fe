"""Waiting for the GPU, with proof that it did the work.

After a reset, OpenGL raises nothing: fences pass, launches do nothing, and memory reads as zeros,
which is also what a check that found no fault leaves. So a wait that a result depends on is
preceded by a launch that writes a number, its receipt, and the wait ends in an error unless that
number has arrived. A driver that loses work and then carries on would deliver the receipt, so the
driver is asked about resets too. Work that nobody waits for pays nothing.
"""

import os
import time
from functools import cached_property
from typing import Any, NamedTuple

import moderngl
import numpy as np

from ..dtypes import UINT32, Array
from ..errors import DeviceError, DeviceLostError
from ..glsl.templates import library
from ..ir.limits import Limits
from . import raw
from .memory import mapped_buffer

# Receipts go round a ring, since launches with no barrier between them may end in any order.
RECEIPTS = 256
# Nanoseconds of one wait in the driver. Ctrl-C is noticed between them.
SLICE = 10**8
DEFAULT_TIMEOUT = 600
# Looks for a receipt before waiting in the driver. On an H200 that spares a short wait 5 µs of 52.
LOOKS = 2000


class Fence(NamedTuple):
    """A mark after all the work so far, and the number of its receipt if it has one."""

    handle: int
    receipt: int | None = None


class Fences:
    """Makes a device's fences, and waits for them.

    `lost` is why the device is of no more use. Once it is set, every wait fails.
    """

    def __init__(self, context: moderngl.Context, gl: raw.GLFunctions, limits: Limits) -> None:
        self.lost: str | None = None
        self._context, self._gl = context, gl
        self._software = limits.software
        self._maps = not limits.software and "GL_ARB_buffer_storage" in limits.extensions
        self._reports_resets = "GL_ARB_robustness" in limits.extensions
        # After many flushes, zink in Mesa 26 reports a fence as passed while the work is running.
        self._passes_early = "zink" in context.info["GL_RENDERER"]
        self._issued, self._proven = 0, False
        self._timeout = _timeout()

    @cached_property
    def _program(self) -> Any:
        return self._context.compute_shader(library("dispatch/receipt.comp"))

    @cached_property
    def _ring(self) -> tuple[Any, Array]:
        """The buffer of receipts, and the host's view or copy of it."""
        if self._maps:
            place, host = mapped_buffer(self._context, self._gl, 4 * RECEIPTS)
            host.fill(0)
            return place.arena.buffer, host.view(UINT32)
        zeros = np.zeros(RECEIPTS, UINT32)
        return self._context.buffer(zeros), zeros

    @property
    def _needs_proof(self) -> bool:
        # Nothing resets a processor, so a software driver proves itself once.
        return not (self._software and self._proven)

    def plain(self) -> Fence:
        """A fence that only orders work."""
        return Fence(self._gl.FenceSync(raw.SYNC_GPU_COMMANDS_COMPLETE, 0))

    def receipted(self) -> Fence:
        """A fence that proves the work before it. It changes what storage point 2 is bound to."""
        if not self._needs_proof:
            return self.plain()
        number = self._ask_for_receipt(self._program)
        return Fence(self._gl.FenceSync(raw.SYNC_GPU_COMMANDS_COMPLETE, 0), number)

    def finish_with(self, program: Any, groups: int) -> None:
        """As `finish`, after the launch of a program that writes the receipt as well."""
        number = self._ask_for_receipt(program, groups)
        self.reached(Fence(self._gl.FenceSync(raw.SYNC_GPU_COMMANDS_COMPLETE, 0), number))

    def _ask_for_receipt(self, program: Any, groups: int = 1) -> int:
        self._issued = number = (self._issued + 1) % 2**32
        self._ring[0].mglo.bind_to_storage_buffer(2, 0, 4 * RECEIPTS)
        self._gl.ProgramUniform1ui(program.glo, 0, number)
        program.mglo.run(groups, 1, 1)
        return number

    def catch_up(self) -> None:
        """As `finish`, for a caller that reads nothing afterwards, and so can do without a fence.

        A receipt behind a barrier shows sooner that a little work has ended.
        """
        if self._maps:
            self._context.mglo.memory_barrier(raw.SHADER_STORAGE_BARRIER_BIT, False)
            number, receipts = self._ask_for_receipt(self._program), self._ring[1].data
            self._gl.Flush()
            for _ in range(LOOKS):
                if receipts[number % RECEIPTS] == number:
                    self.check()
                    return
        self.finish()

    def finish(self) -> None:
        """Wait for all the work so far, and prove that it was done."""
        if self._needs_proof:
            self.reached(self.receipted())
        else:
            self._gl.Finish()

    def reached(self, fence: Fence, wait: bool = True) -> bool:
        """Whether the GPU has passed a fence, which is then deleted."""
        start, longest = time.monotonic(), SLICE if wait else 0
        while True:
            state = self._gl.ClientWaitSync(fence.handle, raw.SYNC_FLUSH_COMMANDS_BIT, longest)
            self.check()
            if state != raw.TIMEOUT_EXPIRED:
                break
            if not wait:
                return False
            if time.monotonic() - start > self._timeout:
                raise self.lose(
                    f"the GPU gave no answer for {self._timeout:g} s (KERNELWIRE_GPU_TIMEOUT)"
                )
        self._gl.DeleteSync(fence.handle)
        if self._passes_early:
            self._gl.Finish()
        if state == raw.WAIT_FAILED or not (fence.receipt is None or self._has(fence.receipt)):
            raise self.lose("the GPU did not run its work: it was reset, or its driver is broken")
        return True

    def _has(self, number: int) -> bool:
        buffer, receipts = self._ring
        if not self._maps:
            self._context.memory_barrier(raw.ALL_BARRIER_BITS)
            buffer.read_into(receipts)
        # A later receipt may have taken its place in the ring.
        self._proven = (int(receipts.item(number % RECEIPTS)) - number) % 2**32 < 2**31
        return self._proven

    def check(self, node: str | None = None) -> None:
        """Raise if the device is known to be lost. This does not wait."""
        if not self.lost and self._reports_resets and self._gl.GetGraphicsResetStatusARB():
            self.lose_to_reset()
        if self.lost:
            raise self.lose(self.lost, node)

    def lose_to_reset(self, node: str | None = None) -> DeviceLostError:
        return self.lose("the GPU was reset, as it is when one launch takes seconds", node)

    def lose(self, why: str, node: str | None = None) -> DeviceLostError:
        """Give the device up, and make the error that says so."""
        self.lost = self.lost or why
        return DeviceLostError(f"{self.lost}. Only a new process can use it again.", node)


def _timeout() -> float:
    text = os.environ.get("KERNELWIRE_GPU_TIMEOUT")
    try:
        return float(text or DEFAULT_TIMEOUT)
    except ValueError:
        raise DeviceError(f"KERNELWIRE_GPU_TIMEOUT is a number of seconds, not {text!r}.") from None
