"""`@node`, and the registry of node types that it fills.

A type is its function: ports and parameters are read from the signature when first asked for.
Packs, the built-in one too, are found through the entry point group `kernelwire.nodes`, and each is
imported only when a graph names one of its nodes. Of the built-in one, a short run should not wait
for more than it uses, so a node is first looked for in the module of its name.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from ..arguments import as_count, wrong
from ..collector import importing
from ..errors import GraphError, suggest
from ..ir.buffer import Shaped
from ..packs import MODULE_PREFIX, load_files
from .padding import PaddingRule
from .signature import Param, Port, Ports, Signature, read_signature

F = TypeVar("F", bound=Callable[..., Any])
# From a node's parameters and its graph's folder.
PortsOf: TypeAlias = Callable[[Mapping[str, Any], Path], Ports]
# Elements that an output reads on either side: along every axis, or by axis, where None is all of
# that axis. A rule gets the parameters, the inputs, and the names of those that are cut into tiles.
Reach: TypeAlias = int | Mapping[int, int | None]
ReachRule: TypeAlias = Callable[[Mapping[str, Any], Mapping[str, Shaped], Collection[str]], Reach]

OURS = "kernelwire"

_TYPES: dict[str, "NodeType"] = {}
_loading: list[str] = []
# Types that were replaced, as when a notebook's cell runs twice. Cache keys hold their `id`.
REDEFINED: list["NodeType"] = []


@dataclass(frozen=True, eq=False)
class NodeType:
    """A node function with the arguments of its decorator."""

    name: str
    function: Callable[..., Any]
    family: str
    outputs: tuple[str | Port, ...]
    computed: PortsOf | None
    reference: Callable[..., Any] | None
    examples: tuple[Mapping[str, Any], ...]
    padding: PaddingRule | None = None
    reach: Reach | ReachRule | None = None
    host: bool = False

    @cached_property
    def signature(self) -> Signature:
        return read_signature(self.function, self.host)

    @property
    def summary(self) -> str:
        return self.signature.summary

    @property
    def params(self) -> dict[str, Param]:
        return self.signature.params

    @cached_property
    def fixed_ports(self) -> Ports:
        """The ports that the signature declares."""
        helps = self.signature.help
        ports = [Port(port) if isinstance(port, str) else port for port in self.outputs]
        outputs = [replace(port, help=port.help or helps.get(port.name, "")) for port in ports]
        is_open = self.signature.rest is not None and self.computed is None
        return Ports(tuple(self.signature.inputs), tuple(outputs), is_open)

    def ports(self, params: Mapping[str, Any], folder: Path) -> Ports:
        """The ports of a node with these parameters."""
        return self.computed(params, folder) if self.computed else self.fixed_ports


def node(
    name: str | None = None,
    *,
    outputs: Sequence[str | Port] = ("out",),
    ports: PortsOf | None = None,
    reference: Callable[..., Any] | None = None,
    examples: Sequence[Mapping[str, Any]] = (),
    family: str | None = None,
    padding: PaddingRule | None = None,
    reach: Reach | ReachRule | None = None,
    host: bool = False,
) -> Callable[[F], F]:
    """Make a typed function into a node type. The function stays as it is, for others to call.

    It returns a `Buffer`, a `Term` or a `Trimmed`; for several `outputs`, a tuple or a dict of
    them. `ports` computes the ports from the parameters, and an argument annotated `Inputs` then
    takes the inputs. `reference` is the NumPy twin, with the same arguments, and `examples` are
    sets of parameters to test the two with. A type from outside is named "pack.name".
    With a `padding` rule, such as `rowwise`, it is not traced again when an input's length changes.
    With a `reach`, it can run on tiles that overlap by so much; a rule may raise to say why not.
    With `host`, it is a function from NumPy arrays to NumPy arrays, which is called on every pass.
    """

    if not isinstance(name, str | None):
        raise wrong("a node's name", 'text, as in @node("pack.name") or with none @node()', name)
    if not isinstance(outputs, Iterable) or isinstance(outputs, str):
        raise wrong("outputs", "a list of names", outputs)
    if not (reach is None or isinstance(reach, Mapping) or callable(reach)):
        reach = as_count(reach, "reach")

    def register(function: F) -> F:
        if not callable(function):
            raise wrong("a node", "a function", function)
        package, *folders = function.__module__.split(".")
        pack = _loading[-1] if _loading else package.removeprefix(MODULE_PREFIX).strip("_")
        own = name or function.__name__.rstrip("_")
        full = own if package == OURS or "." in own else f"{pack}.{own}"
        group = family or (folders[1] if package == OURS else full.partition(".")[0])
        if full in _TYPES:
            REDEFINED.append(_TYPES[full])
        _TYPES[full] = NodeType(
            name=full,
            function=function,
            family=group,
            outputs=tuple(outputs),
            computed=ports,
            reference=reference,
            examples=tuple(examples),
            padding=padding,
            reach=reach,
            host=bool(host),
        )
        return function

    return register


@cache
def _packs() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="kernelwire.nodes")}


@cache
def _modules(part: str) -> list[str]:
    """Those of one part of the built-in pack, found without importing any."""
    package = _packs()[part].module
    spec = find_spec(package)
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    paths = (path.relative_to(folder).with_suffix("") for path in folder.rglob("[!_.]*.py"))
    return sorted(".".join((package, *path.parts)) for path in paths)


@cache
def _load(pack: str) -> None:
    _loading.append(pack)
    try:
        with importing():
            _packs()[pack].load()
            for module in _modules(pack) if pack.partition(".")[0] == OURS else ():
                import_module(module)
    except Exception as error:
        if pack.partition(".")[0] == OURS:
            raise
        raise GraphError(f"the node pack {pack!r} cannot be loaded: {error!r}") from error
    finally:
        _loading.pop()


def _load_until(name: str, pack: str) -> None:
    """Import no more of a pack than it takes to find this type."""
    parts = [part for part in sorted(_packs()) if part.partition(".")[0] == pack]
    modules = (module for part in parts for module in _modules(part)) if pack == OURS else ()
    with importing():
        for module in modules:
            if module.rpartition(".")[2] == name and name not in _TYPES:
                import_module(module)
    for part in parts:
        if name not in _TYPES:
            _load(part)


def node_type(name: str | Callable[..., Any]) -> NodeType:
    """The type with this name, or of this function. A pack is imported when it is first named."""
    if not isinstance(name, str):
        found = next((kind for kind in _TYPES.values() if kind.function is name), None)
        if found is None:
            raise GraphError(f"{name!r} is not a node. Decorate it with @node().")
        return found
    pack = name.partition(".")[0] if "." in name else OURS
    if name not in _TYPES and pack != OURS:
        load_files()
    if name not in _TYPES:
        _load_until(name, pack)
    if name not in _TYPES:
        missing = pack not in _packs() and all(n.partition(".")[0] != pack for n in _TYPES)
        install = f"Install the pack {pack!r}. If it is a file, name it with --pack."
        advice = install if missing else suggest(name, sorted(_TYPES))
        raise GraphError(f"there is no node type {name!r}. {advice}")
    return _TYPES[name]


def node_types() -> dict[str, NodeType]:
    """Every type of every pack that loads, by name."""
    load_files()
    for pack in _packs():
        try:
            _load(pack)
        except GraphError:
            # It is reported when a graph names one of its nodes.
            continue
    return dict(sorted(_TYPES.items()))
