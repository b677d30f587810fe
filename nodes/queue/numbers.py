"""Checks on the integers that go into a queue, and on those that pick one."""

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    INT32,
    INT64,
    Alarm,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Operand,
    QueueLayout,
    Status,
    Term,
    check,
    cover,
    reshaped,
    term,
)

NARROW = Kernel("queue/narrow.comp")


def as_int32(port: str, value: Operand) -> Term:
    """Integers of any type. One that int32 cannot hold fails the run, and never wraps around."""
    given = term(value)
    if given.dtype.kind not in "iub" and given.size:
        raise NodeError(f"{port} must be integers, not {given.dtype.name}. Cast them first.")
    if given.dtype == INT32 or given.dtype.kind == "b" or not given.size:
        return term(given, INT32)

    misfits = Alarm(
        f"{port} must fit in int32, and some do not.",
        explain=lambda status: f"{port} must fit in int32, and {status[0]:,} of them do not.",
    )
    (narrowed,) = NARROW(
        cover(given.size),
        wide=Fused(term(given, INT64)),
        least=0 if given.dtype.kind == "u" else -(2**31),
        narrow=New(Form(given.shape, INT32), fused=True),
        misfits=Status(1, misfits),
    )
    return term(narrowed)


def one_number(number: int | Buffer, layout: QueueLayout) -> Term:
    """The number of one queue. A wired one stays on the GPU, and is judged after the run."""
    alarm = Alarm(
        f"there is no such queue: {layout.numbers}.",
        high=layout.count - 1,
        explain=lambda value: f"there is no queue {value.item():,}: {layout.numbers}.",
    )
    if isinstance(number, int):
        alarm(np.array(number))
    elif number.size != 1 or number.dtype.kind not in "iub":
        raise NodeError(f"number must be one integer, not {number.describe()}.")
    else:
        check(alarm, number)
    return reshaped(term(number, INT32), ())
