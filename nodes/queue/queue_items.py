from kernelwire.kernel import (
    INT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Port,
    Queues,
    Trimmed,
    Update,
    cover,
    each,
    evaluate,
    node,
    queue_counts,
    queue_layout,
)

from .dequeue import READ
from .numbers import one_number

# KW_QUEUE_RECORD of lib/queue.glsl.
RECORD_WORDS = 32
CLEAR = Kernel("queue/clear.comp")


@node(outputs=["values", "count", "dropped", Port("out", "The queues afterwards.", kind="queue")])
def queue_items(
    queue: Queues, number: int | Buffer = 0, clear: bool = False
) -> tuple[Trimmed, Buffer, Buffer, Buffer]:
    """What one queue holds.

    Args:
        queue: The queues.
        number: The queue to look at.
        clear: Whether that queue is as new in `out`: empty, and with nothing dropped.

    Returns:
        values: The items. Using them reads `count` back, since that is their length.
        count: How many there are. It stays on the GPU, for an indirect dispatch or an `until`.
        dropped: How many did not fit since the queue was made or cleared.
    """
    layout = queue_layout(queue)
    which, form = one_number(number, layout), Form((layout.capacity,), INT32)
    shared = Fused(which, reuse=layout.capacity)
    (slots,) = READ(
        each(form), queue=queue, number=shared, backwards=False, items=New(form, fused=True)
    )
    count, dropped = map(evaluate, queue_counts(queue, which))
    if clear:
        (queue,) = CLEAR(
            cover(max(layout.capacity, RECORD_WORDS)), queue=Update(queue), number=shared
        )
    return Trimmed(slots, count), count, dropped, queue
