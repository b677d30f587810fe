"""Records the launch of a user's kernel, with the conversions before and after it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...dtypes import COMPLEX64, FLOAT32, Shape
from ...errors import DispatchError, NodeError, suggest
from ...glsl import extensions
from ...glsl.source import Place
from ...glsl.spirv import uses_subgroups
from ...glsl.types import numeric
from ...ir.ops import Launch
from ...ir.shader import SPLIT_BYTES, BindPoint, Patch, Shader, Texture
from ...ir.variables import fixed
from ...kernel import Buffer, Limits, Operand, Update, constant, evaluate, warn
from ...kernel.kernel import record
from ...kernel.trace import Answered, Probe, current, read
from ..program import Program
from ..text.checks import Checks, Ignored
from ..text.editing import Fitting
from ..text.interface import Interface, Kind, Resource, ShaderPort
from ..text.shader import ParsedShader, Rewritten
from ..text.values import converted
from .elements import Elements, elements_of
from .geometry import geometry_of
from .memory import Block, ImageMemory, Queue
from .options import Output, Sampler
from .uniforms import Value, by_location, packed, values_of
from .verdict import report

# A plain run of GLSL imports neither the instruments nor the reader of SPIR-V.
if TYPE_CHECKING:
    from .instrumented import Instrumented


@dataclass(frozen=True)
class Finished:
    """A shader that lacks only its storages. `points` says where each argument is bound."""

    name: str
    shader: Shader
    points: Mapping[str, tuple[Kind, int, Texture | None]]

    def build(self, launch: Launch, limits: Limits) -> Shader:
        bindings = []
        for name, (kind, index, texture) in self.points.items():
            writes = name in launch.changes
            buffer = launch.changes[name].after if writes else launch.reads[name]
            bindings.append(
                BindPoint(
                    kind, index, buffer.storage, buffer.nbytes, writes=writes, texture=texture
                )
            )
        bindings.sort(key=lambda binding: binding.kind != "sampler")
        return replace(self.shader, bindings=tuple(bindings))


def launch(
    name: str,
    program: Program,
    inputs: Mapping[str, Operand],
    uniforms: Mapping[str, Any],
    outputs: Mapping[str, Output],
    samplers: Mapping[str, Sampler],
    print_thread: Shape,
    ignore: tuple[Ignored, ...] = (),
) -> dict[str, Buffer]:
    """The values of the shader's outputs."""
    ports = [port for port in program.interface.inputs if port.name in inputs]
    wired = {port.name: _buffer(port, inputs[port.name]) for port in ports}
    elements = elements_of(program.interface, wired, outputs, current().frame.dispatch.size)
    values = values_of(program.interface, uniforms)
    geometry = geometry_of(program.interface, elements, list(wired), _numbers(values))
    program = program.at(geometry.local)
    probe, is_indirect = _probe_of_launch(), geometry.indirect is not None
    asking = probe if probe and probe.fitting else None
    shader, rewritten, checks = _compiled(program, wired, is_indirect, ignore, asking)
    _check_ports(program.interface, wired, samplers)
    bound = _Bound(program, elements)
    for resource in program.interface.resources:
        if resource.kind == "uniform":
            bound.add_uniforms(resource, values)
        else:
            bound.add_ports(resource, wired, samplers)
    bits = bound.add_report(checks) if checks else []
    instrumented = None
    if rewritten and rewritten.instrument:
        from .instrumented import Instrumented

        instrumented = Instrumented(rewritten.instrument, geometry, elements, asking)
        bound.add_instrument(instrumented)
    if rewritten:
        own = rewritten.arguments(bound.lengths, bits, (*print_thread, 0, 0, 0)[:3])
        bound.blocks[rewritten.launch_block] = bytes(SPLIT_BYTES) + own
    loose, patches = by_location(program.interface, values), tuple(bound.patches)
    shader = replace(shader, blocks=bound.blocks, loose=loose, patches=patches)
    # The planner sees in a launch's uniforms whether a replay may change it.
    varying = {f"patch{number}": patch.variable for number, patch in enumerate(patches)}
    finished = Finished(name, shader, bound.points)
    earlier = len(current().checks)
    changed = record(finished, geometry, **bound.arguments, **varying)
    if asking and instrumented:
        reports = current().checks[earlier:]
        answer = instrumented.answer(changed[-1])
        raise Answered(answer, is_cut=any(read(own.buffers[0])[0] for own in reports))
    if probe:
        from .instrumented import seek

        seek(probe, current().checks[earlier:])
    return bound.results(changed)


def _probe_of_launch() -> Probe | None:
    """Count a launch of the running node. It gives the probe if that waits for this one."""
    probe = current().probe
    if probe is None or probe.node != current().frame.id:
        return None
    probe.launches += 1
    return probe if probe.sought or probe.iteration == probe.launches - 1 else None


def _buffer(port: ShaderPort, value: Operand) -> Buffer:
    if isinstance(value, int | float) and not port.type.members:
        value = constant(converted(port.name, value, numeric(port.type.dtype)))
    buffer = evaluate(value)
    # A complex number is a vec2.
    is_pair = buffer.dtype == COMPLEX64 and (port.resource.texels or port.type.cell == (2,))
    return buffer.view((*buffer.shape, 2), FLOAT32) if is_pair else buffer


def _numbers(values: Mapping[str, Value]) -> dict[str, float]:
    """The uniforms that a custom dispatch setting may name."""
    if current().frame.dispatch.mode != "custom":
        return {}
    known = {name: fixed(value) for name, value in values.items() if not isinstance(value, Buffer)}
    return {n: v.item() for n, v in known.items() if not v.shape and v.dtype.kind in "iuf"}


def _compiled(
    program: Program,
    wired: Collection[str],
    indirect: bool,
    ignore: tuple[Ignored, ...],
    probe: Probe | None,
) -> tuple[Shader, Rewritten | None, Checks | None]:
    trace, code, shared = current(), program.code, program.interface.shared_bytes
    if shared > trace.limits.shared_bytes:
        raise DispatchError(
            f"a group needs {shared:,} bytes of shared memory, and this device has "
            f"{trace.limits.shared_bytes:,}."
        )
    has_budget = trace.limits.loop_budget is not None
    if not isinstance(code, ParsedShader):
        from ..text.budget import watching_loops

        if probe:
            raise NodeError("a SPIR-V module cannot be debugged. Give the node its source.")
        if trace.checked:
            warn("unchecked: a SPIR-V module cannot be instrumented.")
        binary, checks = code.binary, None
        if uses_subgroups(binary) and "GL_KHR_shader_subgroup" not in trace.limits.extensions:
            raise NodeError(extensions.needs(["GL_KHR_shader_subgroup"]))
        if lacking := extensions.lacking(binary, trace.limits.extensions):
            raise NodeError(extensions.needs(lacking))
        if has_budget and code.interface.has_loops:
            checks = Checks(code.interface.next_binding("storage"), (), (), (), watch_loops=True)
            binary = watching_loops(binary, checks.binding)
        trace.compiled(binary)
        return Shader("", binary=binary, shared_bytes=shared, trusted=False), None, checks
    rewritten = _rewritten(code, wired, indirect, ignore, probe)
    block = rewritten.launch_block
    shader = Shader(rewritten.text, split_block=block, shared_bytes=shared, trusted=False)
    return shader, rewritten, rewritten.checks


def _rewritten(
    code: ParsedShader,
    wired: Collection[str],
    indirect: bool,
    ignore: tuple[Ignored, ...],
    probe: Probe | None,
) -> Rewritten:
    trace = current()
    has_budget = trace.limits.loop_budget is not None
    fresh = tuple(port.name for port in code.interface.outputs if port.name not in wired)

    def rewrite(check: bool, fitting: Fitting | None, refused: frozenset[Place]) -> Rewritten:
        return code.rewrite(check, has_budget, fresh, indirect, ignore, refused, fitting)

    rewritten = None
    if probe or trace.checked:
        from .instrumented import guarded, probed

        rewritten = probed(rewrite, probe) if probe else guarded(rewrite, ignore)
    if rewritten is None:
        # The driver's words about the user's own text are plainer than those about our guards.
        _compile(rewritten := code.rewrite(False, has_budget, (), indirect))
        if probe:
            raise NodeError("the driver does not take this shader with the debugger's additions.")
        if trace.checked:
            warn("unchecked: the driver does not take this shader with guards.")
    return rewritten


def _compile(rewritten: Rewritten) -> None:
    try:
        current().compiled(rewritten.text)
    except NodeError as error:
        explained = rewritten.explain(getattr(error, "log", error.reason))
        if lacking := extensions.lacking(rewritten.text, current().limits.extensions):
            # A shader may ask for more than it uses, so the driver's own words stay.
            explained.reason = f"{extensions.needs(lacking)}\n{explained.reason}"
        raise explained from None


def _check_ports(interface: Interface, wired: Collection[str], samplers: Collection[str]) -> None:
    known = [port.name for port in interface.ports if port.resource.kind == "sampler"]
    known += [name for names in interface.samplers.values() for name in names]
    for name in samplers:
        if name not in known:
            warn(f"the shader has no sampler {name!r}. {suggest(name, known)}")
    for port in interface.ports:
        if port.header and not port.is_output and port.name not in wired:
            warn(f"the input {port.name} has no value, so it is zero.")


def _sampler(port: str, separate: Collection[str], samplers: Mapping[str, Sampler]) -> Sampler:
    """The settings of the `separate` samplers that a port is read with, or else the port's own."""
    own = samplers.get(port) or Sampler()
    settings = [samplers.get(name) or own.as_named(name) for name in separate] or [own]
    if any(other.model_dump() != settings[0].model_dump() for other in settings):
        raise NodeError(
            f"{port} is passed to a function that reads it with {' or '.join(sorted(separate))}, "
            "whose settings differ. Combine the texture with its sampler before you pass it."
        )
    return settings[0]


class _Bound:
    """The arguments of the launch, as they are gathered."""

    def __init__(self, program: Program, elements: Mapping[str, Elements]) -> None:
        self.arguments: dict[str, Any] = {}
        self.points: dict[str, tuple[Kind, int, Texture | None]] = {}
        self.blocks: dict[int, bytes] = {}
        self.patches: list[Patch] = []
        self._program, self._elements = program, elements
        self._holders: dict[str, Block | Queue | ImageMemory] = {}
        self.lengths: list[int] = []

    def _add(self, kind: Kind, binding: int, argument: Any, texture: Texture | None = None) -> str:
        key = f"{kind}{binding}"
        self.arguments[key], self.points[key] = argument, (kind, binding, texture)
        return key

    def add_uniforms(self, block: Resource, values: Mapping[str, Value]) -> None:
        data, patches = packed(self._program, block, values)
        self.patches += patches
        if isinstance(data, bytes):
            self.blocks[block.binding] = data
        else:
            self._add("uniform", block.binding, data)

    def add_ports(
        self, resource: Resource, wired: Mapping[str, Buffer], samplers: Mapping[str, Sampler]
    ) -> None:
        program, texture = self._program, None
        interface = program.interface
        ports = [port for port in interface.ports if port.resource is resource]
        first, *others = ports or [interface.aliases[resource]]
        elements = self._elements[first.name]
        holder: Block | Queue | ImageMemory
        if resource.texels:
            holder = ImageMemory(first, resource.texels, elements)
            texture = holder.texture(
                _sampler(first.name, interface.samplers.get(resource, ()), samplers),
                first in interface.mipmapped,
            )
        else:
            is_queue = first.is_queue
            holder = (
                Queue(program, first, elements)
                if is_queue
                else Block(program, resource, self._elements)
            )
            if first.type.is_unsized:
                self.lengths.append(holder.length)
        buffer = holder.packed(wired)
        written = not interface.written.isdisjoint([first, *others])
        argument = Update(buffer) if written else buffer
        self._holders[self._add(resource.kind, resource.binding, argument, texture)] = holder

    def add_report(self, checks: Checks) -> list[int]:
        """Bind the buffer that the guards fill, and give where its bits for each port start."""
        covered = [(port, self._elements[port.name]) for port in checks.covered]
        bits = checks.bit_words([max([own.count, *port.type.dims[:1]]) for port, own in covered])
        shapes = [own.space for _, own in covered]
        self._add("storage", checks.binding, report(checks, shapes, bits))
        return bits

    def add_instrument(self, instrumented: "Instrumented") -> None:
        self.blocks |= instrumented.blocks
        for binding, argument in instrumented.storages.items():
            self._add("storage", binding, argument)

    def results(self, changed: tuple[Buffer, ...]) -> dict[str, Buffer]:
        after, values = iter(changed), dict[str, Buffer]()
        for key, holder in self._holders.items():
            before = self.arguments[key]
            values |= holder.unpacked(next(after) if isinstance(before, Update) else before)
        return values
