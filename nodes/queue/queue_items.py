from kernelwire.dtypes import INT32
from kernelwire.kernel import (
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Port,
    Trimmed,
    Update,
    cover,
    each,
    evaluate,
    node,
    take,
)
from kernelwire.kernel.queue import DROPPED, LENGTH, RECORD, Queues, layout_of

from .dequeue import READ
from .numbers import one_number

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
    layout = layout_of(queue)
    which, form = one_number(number, layout), Form((layout.capacity,), INT32)
    shared = Fused(which, reuse=layout.capacity)
    (slots,) = READ(
        each(form), queue=queue, number=shared, backwards=False, items=New(form, fused=True)
    )
    count, dropped = (evaluate(take(queue, (which + 1) * RECORD + at)) for at in (LENGTH, DROPPED))
    if clear:
        (queue,) = CLEAR(cover(max(layout.capacity, RECORD)), queue=Update(queue), number=shared)
    return Trimmed(slots, count), count, dropped, queue
