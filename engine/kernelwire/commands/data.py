"""The commands. Each stands for one or two OpenGL calls, on numbered slots of memory.

Two programs read them: `gpu/executor.py`, and the `run.py` of an export (`gpu/standalone.py`),
which gets them as JSON under the same class and field names.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..ir.buffer import Storage
from ..ir.limits import Triple
from ..ir.ops import Launch, Loop
from ..ir.packing import Packed
from ..ir.shader import Shader
from ..ir.variables import Variable

# GLSL text, or a SPIR-V module.
ShaderSource: TypeAlias = str | bytes


@dataclass(frozen=True, slots=True)
class Barrier:
    """Later work sees what earlier work wrote: to storage blocks, or with `everything` anywhere."""

    everything: bool = False


@dataclass(frozen=True, slots=True)
class Flush:
    """Submit the work so far. A watchdog times all that is submitted at once."""


@dataclass(frozen=True, slots=True)
class BindBuffer:
    kind: Literal["storage", "uniform", "counter"]
    index: int
    slot: int
    nbytes: int


@dataclass(frozen=True, slots=True)
class BindUniforms:
    """Bind a stretch of the command list's own `uniforms` as a uniform block."""

    index: int
    offset: int
    nbytes: int


@dataclass(frozen=True, slots=True)
class BindTexelBuffer:
    """Show a slot as a buffer texture with so many words to a texel. No slot lets go of it."""

    unit: int
    words: int
    slot: int | None
    nbytes: int


@dataclass(frozen=True, slots=True)
class TextureObject:
    """A texture, in OpenGL's numbers. Launches run one after another, so equal ones are shared.

    With a `sampler` it is bound to that texture unit. `pixels` and `numbers` are the format and
    the type of its texels in a buffer, and `settings` are its filter and wrap parameters. One
    without an `image_unit` holds depths, and one with no `levels` has no memory of its own.
    """

    sampler: int | None
    image_unit: int | None
    size: tuple[int, ...]
    target: int
    internal: int
    pixels: int
    numbers: int
    settings: tuple[tuple[int, int], ...]
    levels: int = 1


@dataclass(frozen=True, slots=True)
class BindTexture:
    texture: TextureObject


@dataclass(frozen=True, slots=True)
class BindLevel:
    """Make one mip level the image of a unit."""

    texture: TextureObject
    level: int
    unit: int


@dataclass(frozen=True, slots=True)
class AttachBuffer:
    """Have a buffer texture show the first `nbytes` of a slot, or nothing."""

    texture: TextureObject
    slot: int | None
    nbytes: int


@dataclass(frozen=True, slots=True)
class MoveTexels:
    """Have the driver fill a texture from a slot, or read it into one.

    `target` is the texture's own or a face of a cube, whose texels start `offset` bytes in.
    """

    texture: TextureObject
    slot: int
    fills: bool
    target: int
    offset: int = 0


@dataclass(frozen=True, slots=True)
class SetUniform:
    """Set a SPIR-V module's loose uniform by this `function`, which takes `arguments` and `data`
    after the location.
    """

    source: ShaderSource
    location: int
    function: str
    arguments: tuple[int, ...]
    data: bytes


@dataclass(frozen=True, slots=True)
class RunShader:
    """Dispatch so many `groups`, or those that the slot `indirect` holds."""

    source: ShaderSource
    groups: Triple
    indirect: int | None = None


@dataclass(frozen=True, slots=True)
class ClearSlot:
    slot: int
    nbytes: int


@dataclass(frozen=True, slots=True)
class CopySlot:
    slot: int
    target: int
    nbytes: int


@dataclass(frozen=True, slots=True, eq=False)
class RunLoop:
    """`start`, then `body` up to `count` times or until the slot `until` is true, then `end`.

    The slots in `scratch`, each with its size, have memory only while the loop runs. Before each
    pass but the first, the first slot of each of `swaps` gets the memory that the second had, so
    what one pass wrote is what the next reads. The slot `passes` gets their number.
    """

    count: int | Variable
    scratch: tuple[tuple[int, int], ...]
    start: tuple[CopySlot, ...]
    body: tuple["Task", ...]
    until: int | None
    swaps: tuple[tuple[int, int], ...]
    end: tuple[CopySlot, ...]
    passes: int


Command: TypeAlias = (
    Barrier
    | Flush
    | BindBuffer
    | BindUniforms
    | BindTexelBuffer
    | BindTexture
    | BindLevel
    | AttachBuffer
    | MoveTexels
    | SetUniform
    | RunShader
    | ClearSlot
    | CopySlot
    | RunLoop
)


@dataclass(frozen=True, slots=True, eq=False)
class Task:
    """The commands for one step of a plan. Reports know a launch or a loop by its `op`."""

    node: str
    commands: tuple[Command, ...]
    op: Launch | Loop | None = None
    shader: Shader | None = None


@dataclass(frozen=True, eq=False)
class CommandList:
    """Tasks to run in order.

    `slots` has, for each slot, the storage from outside that it is, or the bytes that it needs, or
    None if it is a loop's own; `users` has a node that uses it. `results` are the storages that
    outlive the list, with their slots. `patches` are the offsets in `uniforms` at which a
    variable's bytes lie. The list takes or leaves the storages in `packed` so, and others as words.
    """

    tasks: tuple[Task, ...]
    slots: tuple[Storage | int | None, ...]
    users: tuple[str, ...]
    results: tuple[tuple[Storage, int], ...]
    uniforms: bytes
    patches: tuple[tuple[int, Variable], ...]
    packed: Packed

    def launches(self) -> list[tuple[Launch, Shader, Loop | None]]:
        """Each launch in order, with its shader and the innermost loop that it is in."""
        return _launches(self.tasks, None)


def _launches(
    tasks: tuple[Task, ...], loop: Loop | None
) -> list[tuple[Launch, Shader, Loop | None]]:
    found = []
    for task in tasks:
        if isinstance(task.op, Launch) and task.shader:
            found.append((task.op, task.shader, loop))
        elif isinstance(task.op, Loop) and isinstance(run := task.commands[0], RunLoop):
            found += _launches(run.body, task.op)
    return found
