"""Pushing in the order of the elements: every item's slot is worked out before any is written."""

from kernelwire.kernel import (
    INT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    Update,
    apply,
    broadcast,
    cover,
    each,
    position,
    queue_layout,
    reshaped,
    scan,
    sort,
    take,
    term,
    zeros,
)

from ..array.accumulate import atomically

CLAIM = Kernel("queue/claim.comp")
PLACE = Kernel("queue/place.comp")


def pushed_in_order(queue: Buffer, items: Term, numbers: Term) -> Buffer:
    """`numbers` is one for all the items, or broadcasts to them. An item of -1 is left out."""
    form, count = items.form, queue_layout(queue).count
    flat = reshaped(items, (items.size,))
    present = apply("not_equal", flat, -1)
    if numbers.size == 1:
        number = reshaped(numbers, (1,))
        so_far = scan(term(present, INT32))
        offsets, queue = _claimed(queue, number, take(so_far, flat.size - 1))
        numbers, slots = broadcast(number, flat.shape), term(offsets) + so_far - 1
    else:
        # A stable sort gathers each queue's items. Behind them come those whose number names no
        # queue, for the claim to report, and then those that are left out.
        numbers = reshaped(broadcast(numbers, items.shape), flat.shape)
        keys = apply("where", apply("less", numbers, 0), count, apply("min", numbers, count))
        gathered, order = sort(apply("where", present, keys, count + 1))
        assert order is not None
        numbers, flat, nothing = term(gathered), take(flat, order), zeros(Form((count + 2,), INT32))
        amounts = atomically("add", nothing, numbers, broadcast(1, flat.shape), main=False)
        offsets, queue = _claimed(queue, position((count + 1,)), term(amounts))
        starts = scan(amounts, exclusive=True)
        slots = take(offsets, numbers) + position(flat.shape) - take(starts, numbers)
    (queue,) = PLACE(
        each(form),
        items=Fused(flat),
        numbers=Fused(numbers),
        slots=Fused(slots),
        queue=Update(queue),
    )
    return queue


def _claimed(queue: Buffer, numbers: Term, amounts: Term) -> tuple[Buffer, ...]:
    """The first of the new slots in each of these queues, and the lengthened queues."""
    return CLAIM(
        cover(numbers.size, 64),
        numbers=Fused(numbers),
        amounts=Fused(amounts),
        offsets=New(numbers.form),
        queue=Update(queue),
    )
