"""The walk of a whole graph, where a failed node stops only what depends on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import KernelwireError
from ..graph import Bound, Resolved, Wire
from ..kernel.trace import Stamp, stamp
from .cache import Cache, Facts, digest
from .sources import Given
from .tunings import tunings_path
from .walk import Scope, Walk


@dataclass
class Caching:
    """One walk's dealings with the cache. `fresh` holds the keys of the nodes that ran."""

    cache: Cache
    step: int
    given: Mapping[str, Given]
    tunings: Stamp = field(default_factory=lambda: stamp(tunings_path()))
    identities: dict[str, str] = field(default_factory=dict)
    fresh: dict[str, tuple[str, Facts]] = field(default_factory=dict)

    def key(self, node: Bound, walk: Walk) -> str:
        parents = [(at, self.identities[wire.node], wire.port) for at, wire in node.wires.items()]
        given = self.given.get(node.id)
        value = given and (given.buffer.storage.serial, given.buffer.form, given.rate)
        options, folder = walk.recording.options, walk.scopes[0].resolved.document.folder
        modes = options.fuse, options.check, options.profile, self.tunings
        return digest(node.id, node.spelling, parents, value, folder, modes)


def walk_graph(
    walk: Walk,
    resolved: Resolved,
    given: Mapping[str, Given],
    failed: Mapping[str, KernelwireError],
    caching: Caching | None,
) -> None:
    """Trace and run every node that can be, filling in the walk's recording."""
    recording, ledger = walk.recording, walk.recording.ledger
    scope = Scope(resolved, "", given, recording.step)
    ledger.errors |= {**resolved.problems, **failed}
    with walk.entered(scope):
        for id, node in resolved.nodes.items():
            if id not in failed and any(wire not in scope.values for wire in node.wires.values()):
                ledger.skipped.add(id)
            elif id not in failed:
                try:
                    _visit(walk, scope, node, caching)
                    continue
                except KernelwireError as error:
                    ledger.errors[id] = error
                    walk.forget(id)
            scope.release(node)
        walk.flush()
    ledger.types |= {id: node.type for id, node in resolved.document.nodes.items()}
    recording.outputs = dict(sorted(scope.outputs.items()))


def _shown(walk: Walk, node: Bound) -> set[str]:
    options, ports = walk.recording.options, [port.name for port in node.ports.outputs]
    looked = {port for port in ports if str(Wire(node.id, port)) in options.look}
    return looked | set(ports[:1] if options.previews else ())


def _visit(walk: Walk, scope: Scope, node: Bound, caching: Caching | None) -> None:
    recording, shown = walk.recording, _shown(walk, node)
    if caching is None or node.type.name == "output":
        outputs = walk.visit(node, shown)
        if shown:
            recording.retained[node.id] = {port: outputs[port] for port in outputs if port in shown}
        return
    ports, key = scope.wanted(node) | shown, caching.key(node, walk)
    if entry := caching.cache.get(key, ports, caching.step):
        kept, facts = entry.buffers, entry.facts
        scope.release(node)
        scope.provide(node, kept)
        recording.ledger.cached |= {report.id: report for report in entry.reports}
        recording.ledger.types |= {report.id: report.type for report in entry.reports}
        recording.ledger.warnings += entry.warnings
        recording.files += facts.files
    else:
        files, used_step, recording.uses_step = len(recording.files), recording.uses_step, False
        outputs = walk.visit(node, shown)
        kept = {port: outputs[port] for port in outputs if port in ports}
        facts = Facts(tuple(recording.files[files:]), caching.step if recording.uses_step else None)
        recording.uses_step |= used_step
        caching.fresh[node.id] = key, facts
    recording.retained[node.id] = kept
    caching.identities[node.id] = digest(key, facts)
