from typing import Annotated

from pydantic import Field

from kernelwire.kernel import (
    INT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Port,
    Queues,
    Update,
    cover,
    each,
    node,
    queue_layout,
    settle_queues,
    wanted,
)

from .numbers import one_number

READ = Kernel("queue/read.comp")
POP = Kernel("queue/pop.comp")


@node(outputs=[Port("out", "The queues without those items.", kind="queue"), "values"])
def dequeue(
    queue: Queues, number: int | Buffer = 0, count: Annotated[int, Field(ge=0)] = 1
) -> tuple[Buffer, Buffer]:
    """Pop items from the end of a queue. Its length never goes below 0.

    Args:
        queue: The queues.
        number: The queue to pop from.
        count: How many times to pop.

    Returns:
        values: `count` items, the last one first, and -1 once the queue is empty.
    """
    layout, form = queue_layout(queue), Form((count,), INT32)
    which = Fused(one_number(number, layout), reuse=count)
    (values,) = READ(
        each(form), queue=queue, number=which, backwards=True, items=New(form, fused=True)
    )
    (popped,) = POP(cover(min(count, layout.capacity)), queue=Update(queue), number=which)
    # Settling has a status to report, which would keep an unread output from being dropped.
    return settle_queues(popped) if wanted("out") else popped, values
