"""`Launcher`: one of your own kernels, launched by hand. It is a graph of one `kernel` node.

Arguments are bound by name and kept between launches. Each launch is a run of that graph, so it
gets the engine's conversions, checks and replays, and nothing here calls OpenGL.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..arguments import as_names, as_path, by_name, wrong
from ..errors import GraphError, KernelwireError, suggest
from ..graph.resolve import dispatch_of
from ..intake import Request
from ..ir.buffer import Buffer
from ..ir.dispatch import Dispatch, Geometry, as_written, triple
from ..ir.limits import Triple
from ..ir.ops import Launch
from ..kernel.node import node_type
from ..runtime.session import Session, node_session
from ..trace import launches_of, tracing
from ..trace.bodies import resolve_valid
from ..user.program import Program, Recipe, load
from ..user.text.interface import ShaderPort, Uniform
from ..user.text.values import converted
from .direct import on_gpu
from .event import Event
from .graph import Graph

_ID = "kernel"


@dataclass(frozen=True)
class Argument:
    """A port or a uniform. `kind` is storage, image, sampler, counter or uniform.

    A uniform lies `offset` bytes into its `block` and takes `size` bytes, as the driver has it.
    """

    name: str
    kind: str
    type: str
    block: str | None = None
    offset: int | None = None
    size: int | None = None


class Launcher:
    """A compute shader with its arguments and its workgroups.

    It takes a `file` of GLSL or SPIR-V, or GLSL `source`, and any other parameter of the `kernel`
    node. Launches run in the order given, so one may read what another writes with no waiting.
    """

    def __init__(
        self, file: str | PathLike[str] | None = None, *, source: str | None = None, **params: Any
    ) -> None:
        if isinstance(file, str) and source is None and "{" in file and "void" in file:
            file, source = None, file
        if not isinstance(source, str | None):
            raise wrong("source", "GLSL text", source)
        if not isinstance(file, str | None):
            file = str(as_path(file, "file"))
        self._params = {"file": file, "source": source, **params}
        if (folders := params.get("include_dirs")) is not None:
            listed = folders if isinstance(folders, list | tuple | set) else [folders]
            self._params["include_dirs"] = [str(as_path(one, "include_dirs")) for one in listed]
        for name, param in node_type("kernel").params.items():
            if name in params:
                param.validate(self._params[name])
        optional = self._params.pop("optional", ())
        self._uniforms: dict[str, Any] = dict(self._params.pop("uniforms", None) or {})
        self._outputs: dict[str, Any] = dict(self._params.pop("outputs", None) or {})
        self._optional: list[str] = as_names(optional, "optional")
        self._inputs: dict[str, Buffer] = {}
        self._dispatch: dict[str, Any] = {}
        self._session: Session | None = None
        self._folder = Path.cwd()
        # A shader that cannot be read is refused at once.
        self._program()

    def _program(self) -> Program:
        return load(Recipe.of({**self._params, "optional": self._optional}, self._folder))

    def _declared(self) -> dict[str, ShaderPort | Uniform]:
        interface = self._program().interface
        parts: list[ShaderPort | Uniform] = [*interface.ports, *interface.uniforms]
        return {part.name: part for part in parts}

    @property
    def arguments(self) -> list[Argument]:
        """The ports in the order declared, then the uniforms. A position counts in this list."""
        program, table = self._program(), []
        for port in program.interface.ports:
            table.append(Argument(port.name, port.resource.kind, str(port.type)))
        for uniform in program.interface.uniforms:
            place: tuple[Any, ...] = ()
            if block := uniform.block:
                with tracing():
                    own = [slot for slot in program.slots(block) if slot.path[0] == uniform.member]
                start = min(slot.offset for slot in own)
                place = block.type.name, start, max(slot.end for slot in own) - start
            table.append(Argument(uniform.name, "uniform", str(uniform.type), *place))
        return table

    def set(self, argument: str | int | None = None, value: Any = None, /, **named: Any) -> Self:
        """Set an argument by name or position, or several by keyword.

        A port takes an array or a buffer, and None makes it a null argument, for which the shader
        sees HAS_<port> as 0. A port that is only an output takes its shape, an array of that
        shape, or None for the default.
        """
        declared = self._declared()
        if isinstance(argument, int | np.integer):
            if not -len(declared) <= argument < len(declared):
                raise GraphError(f"there is no argument {argument}: it has {len(declared)}.", _ID)
            argument = list(declared)[int(argument)]
        if not isinstance(argument, str | None):
            raise wrong("the first argument of `set`", "a name or a position", argument)
        for name, given in (named if argument is None else {argument: value, **named}).items():
            if name not in declared:
                raise GraphError(f"there is no argument {name!r}. {suggest(name, declared)}", _ID)
            self._set(declared[name], given)
        return self

    def __setitem__(self, argument: str | int, value: Any) -> None:
        self.set(argument, value)

    def _set(self, part: ShaderPort | Uniform, value: Any) -> None:
        name, was_wired = part.name, part.name in self._inputs
        if isinstance(part, Uniform):
            if isinstance(value, Buffer):
                value = value.numpy()
            if value is not None:
                value = _plain(converted(name, value, part.type, part.start))
            self._uniforms[name] = value
            # Each launch gives the session the uniforms, and a new number is replayed.
            return
        if value is None:
            self._inputs.pop(name, None)
            if not part.is_input:
                self._outputs.pop(name, None)
            elif name not in self._optional:
                self._optional.append(name)
        elif not part.is_input:
            is_array = hasattr(value, "shape") and not isinstance(value, np.generic)
            self._outputs[name] = {"shape": value.shape if is_array else _python(value)}
        else:
            request = Request(exact=part.type.dtype == np.float64, plain=not part.type.members)
            try:
                self._inputs[name] = on_gpu(value, request)
            except KernelwireError as error:
                raise type(error)(f"{name}: {error.reason}", _ID) from None
            if was_wired:
                # The plan takes any buffer of the same form, and is made again for another.
                return
        self._session = None

    def set_shape(
        self, groups: int | Sequence[int], local: int | Sequence[int] | None = None
    ) -> Self:
        """Launch exactly these groups, along x, y and z."""
        return self.set_dispatch(mode="manual", groups=groups, local=local)

    def cover(
        self, size: int | Sequence[int] | str | Buffer, local: int | Sequence[int] | None = None
    ) -> Self:
        """Launch the fewest groups that cover (width, height, depth), a buffer, or a named port."""
        if isinstance(size, str):
            return self.set_dispatch(of=size, local=local)
        size = size.grid if isinstance(size, Buffer) else size
        return self.set_dispatch(mode="cover", size=size, local=local)

    def set_dispatch(
        self, setting: Mapping[str, Any] | Dispatch | None = None, **keys: Any
    ) -> Self:
        """Use any dispatch setting of a graph's node but `indirect`. With none, it is `auto`."""
        keys = {**by_name(as_written(setting), "setting"), **keys}
        self._dispatch = {key: _python(value) for key, value in keys.items() if value is not None}
        self._session = None
        return self

    def _graph(self) -> Graph:
        graph = Graph.from_dict({"kernelwire": 1, "nodes": {}}, self._folder)
        wires = {name: graph.add("input", id=f"{name} in") for name in self._inputs}
        own = {"uniforms": self._uniforms, "outputs": self._outputs}
        params = {**self._params, **own, "optional": self._optional}
        graph.add("kernel", wires, params, id=_ID, dispatch=self._dispatch or None)
        return graph

    def _given(self) -> dict[str, Buffer]:
        return {f"{name} in": value for name, value in self._inputs.items()}

    def _traced(self) -> Launch:
        """The launch as it would be, with its shader compiled and nothing run."""
        resolved = resolve_valid(self._graph().document).resolved
        launches = launches_of(resolved, self._given())
        return next(launch for launch in launches if launch.geometry.main)

    @property
    def problem(self) -> str | None:
        """Why it cannot be launched as it is, or None if it can."""
        try:
            self._traced()
        except KernelwireError as error:
            return error.reason
        return None

    @property
    def is_valid(self) -> bool:
        return self.problem is None

    @property
    def _geometry(self) -> Geometry:
        return self._traced().geometry

    @property
    def local(self) -> Triple:
        """The workgroup size. Only one that the engine must choose needs the arguments."""
        if given := dispatch_of({"local": self._dispatch.get("local")}).local:
            return triple(given)
        return self._program().interface.local or self._geometry.local

    @property
    def groups(self) -> Triple:
        return self._geometry.groups

    @property
    def global_size(self) -> Triple:
        """Threads along each axis: the size to cover, rounded up to whole groups."""
        geometry = self._geometry
        return triple([a * b for a, b in zip(geometry.local, geometry.groups, strict=True)])

    @property
    def shared_bytes(self) -> int:
        """The shared memory of one workgroup."""
        return self._program().at(self.local).interface.shared_bytes

    def launch(self, *values: Any, check: bool = False, **named: Any) -> Event:
        """Set these arguments, from the first position on or by name, and start the kernel."""
        for position, value in enumerate(values):
            self.set(position, value)
        self.set(**named)
        if self._session is None:
            # Compiling comes first, so that it does not count as the GPU's time.
            self._traced()
            ports = [port.name for port in self._program().interface.outputs]
            self._session = node_session(self._graph().document, _ID, ports)
        uniforms = {f"{_ID}.uniforms.{name}": value for name, value in self._uniforms.items()}
        run = partial(self._session.run, self._given(), uniforms, check=check, download=False)
        return Event(run)


def _python(value: Any) -> Any:
    """Sizes that NumPy worked out, as Python's numbers."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _plain(value: Any) -> Any:
    """A checked value as a graph holds it: numbers, lists, and structs by name."""
    if not value.dtype.names:
        return value.tolist()
    if value.ndim:
        return [_plain(item) for item in value]
    return {name: _plain(value[name]) for name in value.dtype.names}
