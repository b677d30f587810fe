from typing import Literal

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Buffer,
    Fused,
    Kernel,
    Operand,
    Port,
    Queues,
    Update,
    apply,
    broadcast,
    common_shape,
    cover,
    govern,
    node,
    position,
    queue_layout,
    settle_queues,
    term,
)

from .numbers import as_int32, one_number
from .ordered import pushed_in_order

PUSH = Kernel("queue/push.comp")


@node(outputs=[Port("out", "The queues with the new items.", kind="queue")])
def enqueue(
    queue: Queues,
    values: Operand | None = None,
    mask: Operand | None = None,
    number: Operand = 0,
    method: Literal["atomic", "workgroup", "ordered"] = "atomic",
) -> Buffer:
    """Append items to queues. What does not fit is dropped, counted and warned of.

    Args:
        queue: The queues.
        values: Integers; by default each element's flat index. -1 is no item, and is left out.
        mask: Which elements to push; by default all.
        number: The queue to push to, or one for each element.
        method: atomic takes one global atomic an item, and workgroup one for each queue that a
            workgroup names; their order may differ from run to run. ordered keeps the order of the
            elements, and drops the last.
    """
    layout = queue_layout(queue)
    numbers = one_number(number, layout) if isinstance(number, int) else as_int32("number", number)
    shape = common_shape(
        *(term(part).shape for part in (values, mask, numbers) if part is not None)
    )
    if values is None and mask is None and not shape:
        raise NodeError("there is nothing to push. Wire `values`, or a `mask` to push indices.")
    items = position(shape) if values is None else broadcast(as_int32("values", values), shape)
    if mask is not None:
        items = apply("where", mask, items, -1)
    if not items.size:
        return queue
    if method == "ordered":
        return settle_queues(pushed_in_order(queue, items, numbers))
    pooled = method == "workgroup"
    (pushed,) = PUSH.using(pooled=pooled)(
        govern(items, cover(items.size), flat=pooled, work=128 * pooled),
        items=Fused(items),
        numbers=Fused(broadcast(numbers, shape)),
        queue=Update(queue),
    )
    return settle_queues(pushed)
