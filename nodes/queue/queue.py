from typing import Annotated

from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import Buffer, Kernel, New, Port, each, limits, node
from kernelwire.kernel.queue import QueueLayout

EMPTY = Kernel("queue/empty.comp")


@node(outputs=[Port("out", "The empty queues.", kind="queue")])
def queue(
    capacity: Annotated[int, Field(ge=0, lt=2**30)] = 1024,
    count: Annotated[int, Field(ge=1, le=2**16)] = 1,
) -> Buffer:
    """Empty queues of int32, for `enqueue` or for a kernel that includes lib/queue.glsl.

    Args:
        capacity: The most items that each queue holds.
        count: How many queues there are. They are numbered from 0.
    """
    layout = QueueLayout(capacity, count)
    if layout.form.nbytes > (most := limits().buffer_bytes):
        raise NodeError(
            f"{count:,} × {capacity:,} slots take more than the {most // 2**20:,} MiB that a "
            "buffer on this device holds."
        )
    (words,) = EMPTY(each(layout.form), queue=New(layout.form), capacity=capacity, count=count)
    return words.tagged(layout)
