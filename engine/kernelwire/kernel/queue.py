"""Work queues on a wire: a buffer of int32 words that knows their layout.

shaders/lib/queue.glsl has the operations. They take the sizes from the buffer itself, so one
compiled kernel serves queues of any capacity.
"""

from dataclasses import dataclass, replace
from typing import Annotated, TypeAlias

from ..dtypes import INT32, Array
from ..errors import NodeError
from ..ir.alarms import Alarm
from ..ir.buffer import Buffer, Form, Shaped
from ..ir.elementwise import take
from ..ir.terms import Operand, Term, term
from .coverage import cover, each
from .kernel import Kernel, New, Status, Update
from .signature import Port
from .trace import limits

EMPTY = Kernel("queue/empty.comp")
SETTLE = Kernel("queue/settle.comp")

# The annotation of a node's argument that takes queues.
Queues: TypeAlias = Annotated[Buffer, "queue"]

# Words in a record, and the places in a queue's own. The first record is the whole buffer's.
RECORD = 32
LENGTH, DROPPED = 0, 1
_MOST_NAMED = 4


@dataclass(frozen=True)
class QueueLayout:
    """`count` queues of `capacity` slots each."""

    capacity: int
    count: int

    @property
    def form(self) -> Form:
        return Form((RECORD * (self.count + 1) + self.count * self.capacity,), INT32)

    @property
    def numbers(self) -> str:
        """For a message: which numbers name a queue."""
        return "the only one is 0" if self.count == 1 else f"they are 0 to {self.count - 1:,}"


@dataclass(frozen=True)
class Fullness:
    """One queue's slots in use, its slots in all, and the items dropped since it was cleared."""

    length: int
    capacity: int
    dropped: int


def empty_queues(capacity: int, count: int = 1) -> Buffer:
    """So many queues, with room for `capacity` items in each."""
    layout = QueueLayout(capacity, count)
    if layout.form.nbytes > (most := limits().buffer_bytes):
        raise NodeError(
            f"{count:,} × {capacity:,} slots take more than the {most // 2**20:,} MiB that a "
            "buffer on this device holds."
        )
    (words,) = EMPTY(each(layout.form), queue=New(layout.form), capacity=capacity, count=count)
    return replace(words, queues=layout)


def queue_counts(queues: Buffer, number: Operand) -> tuple[Term, Term]:
    """One queue's length, and how many items it has dropped."""
    length, dropped = (take(queues, (term(number) + 1) * RECORD + at) for at in (LENGTH, DROPPED))
    return length, dropped


def is_queue(value: object) -> bool:
    return isinstance(value, Buffer) and isinstance(value.queues, QueueLayout)


def queue_layout(value: object, port: str = "queue") -> QueueLayout:
    """The layout of what is wired to a queue port, which must be queues."""
    if isinstance(value, Buffer) and isinstance(value.queues, QueueLayout):
        return value.queues
    given = value.describe() if isinstance(value, Shaped) else "a number"
    raise NodeError(
        f"{port} takes a queue, not {given}. Make one with `queue`, and fill it with `enqueue`."
    )


def check_wire(port: Port, value: object) -> None:
    """Refuse queues where numbers are meant, and the reverse."""
    if port.kind == "queue":
        queue_layout(value, port.name)
    elif is_queue(value):
        raise NodeError(f"{port.name} cannot take a queue. `queue_items` gives its values.")


def fullness(queues: Buffer) -> list[Fullness]:
    """How full each queue is, after a run. It downloads the records and none of the slots."""
    layout = queue_layout(queues)
    records = queues.view((layout.count + 1, RECORD)).numpy()[1:].tolist()
    return [Fullness(record[LENGTH], layout.capacity, record[DROPPED]) for record in records]


def settle_queues(queues: Buffer, port: str = "") -> Buffer:
    """Queues that a launch has just changed, ready for the next. The node warns of its drops."""
    layout, of = queue_layout(queues), f" of {port}" if port not in ("", "queue") else ""

    def drops(status: Array) -> str:
        full = status[1:].nonzero()[0].tolist()
        total = int(status[1:].sum(dtype="int64"))
        named = ", ".join(map(str, full[:_MOST_NAMED])) + (", …" if len(full) > _MOST_NAMED else "")
        items = "1 item was" if total == 1 else f"{total:,} items were"
        which = f"queue {named}{of} is" if len(full) == 1 else f"queues {named}{of} are"
        return f"{items} dropped: {which} full at {layout.capacity:,}. Raise the capacity."

    full = f"items were dropped: a queue{of} is full at {layout.capacity:,}. Raise the capacity."
    alarms = [
        Alarm(f"a number named no queue{of}: {layout.numbers}.", stop=1),
        Alarm(full, start=1, error=None, explain=drops),
    ]
    (after,) = SETTLE(
        cover(layout.count, 64), queue=Update(queues), status=Status(layout.count + 1, alarms)
    )
    return after
