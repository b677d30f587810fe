from typing import Annotated

from pydantic import Field

from kernelwire.kernel import Buffer, Port, empty_queues, node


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
    return empty_queues(capacity, count)
