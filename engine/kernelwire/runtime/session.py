"""`Session`: the one way in which a graph is run."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from os import PathLike
from typing import Any, Protocol, TypeAlias

from ..arguments import as_count, as_names, as_path, by_name, wrong
from ..dtypes import to_json
from ..errors import GraphError, suggest
from ..gpu.device import device as open_device
from ..graph import Document, overridden
from ..graph.resolve import spelled
from ..kernel.buffer import Buffer
from ..lru import LruCache
from .bodies import Checked, resolve_deeply
from .cache import DEFAULT_BYTES, Cache
from .passes import Pass, Runner
from .recording import Options
from .report import Result
from .sources import Given
from .writing import Writer, files_read

Place: TypeAlias = str | PathLike[str]

KEPT_VARIANTS = 8


class HasDocument(Protocol):
    @property
    def document(self) -> Document: ...


def _document_of(graph: object) -> Document:
    document = getattr(graph, "document", graph)
    if not isinstance(document, Document):
        raise GraphError(f"a session runs a Graph, not {type(graph).__name__}. See `load`.")
    return document


@dataclass
class _Played:
    """The number of the current pass, what was fed into it, and what it will feed to the next."""

    step: int = 0
    fed: dict[str, Given] = field(default_factory=dict)
    following: dict[str, Given] | None = None


class Session:
    """Runs a graph, keeping its programs and buffers between runs; with `cache`, results too.

    `graph` may be changed, or replaced, between runs. `cache_bytes` is the most GPU memory that
    cached results take, and `device` an index from `kernelwire devices`.
    """

    def __init__(
        self,
        graph: HasDocument | Document,
        cache: bool = False,
        *,
        cache_bytes: int = DEFAULT_BYTES,
        device: int | None = None,
    ) -> None:
        _document_of(graph)
        if cache and not (isinstance(cache_bytes, Real) and cache_bytes >= 0):
            raise wrong("cache_bytes", "a number of bytes", cache_bytes)
        device = None if device is None else as_count(device, "device")
        self.graph = graph
        self._cache, self._device = Cache(cache_bytes) if cache else None, device
        self._document: Document | None = None
        self._variants: LruCache[str, Checked] = LruCache(KEPT_VARIANTS)
        self._played = _Played()

    @cached_property
    def _runner(self) -> Runner:
        return Runner(open_device(self._device), self._cache)

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        steps: int = 1,
        fuse: bool = True,
        check: bool = False,
        profile: bool = False,
        download: bool = True,
        write: bool = True,
        output_dir: Place | None = None,
        outputs: Mapping[str, Place] | None = None,
    ) -> Result:
        """Run the graph from its start, `steps` times over.

        `inputs` gives arrays, buffers or file names to `input` and `image` nodes, and `params`
        sets values like {"soft.sigma": 3} for this run. `check` catches faults in your kernels,
        and `profile` fills in `gpu_ms`. Without `download`, outputs stay on the GPU as buffers.
        With `write`, outputs that have a path are written under `output_dir`, or where `outputs`
        says.
        """
        options = self._options(fuse, check, profile)
        with open_device(self._device):
            self._played = _Played()
            return self._play(inputs, params, steps, options, download, write, output_dir, outputs)

    def step(
        self,
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        steps: int = 1,
        fuse: bool = True,
        check: bool = False,
        profile: bool = False,
        download: bool = True,
        write: bool = True,
        output_dir: Place | None = None,
        outputs: Mapping[str, Place] | None = None,
    ) -> Result:
        """Like `run`, but go on from the last pass with what it `feeds`."""
        options = self._options(fuse, check, profile)
        with open_device(self._device):
            return self._play(inputs, params, steps, options, download, write, output_dir, outputs)

    def reset(self) -> None:
        """Go back to before the first pass."""
        self._played = _Played()

    def forget(self, ids: Collection[str] | None = None) -> None:
        """Drop the cached results of these nodes, or of all. A simulation keeps its state."""
        if self._cache and self._document:
            kept = () if ids is None else self._document.nodes.keys() - as_names(ids, "ids")
            self._cache.retain(kept)

    def inspect(
        self,
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        steps: int = 0,
        fuse: bool = False,
        check: bool = False,
        profile: bool = True,
        previews: bool = True,
        look: Collection[str] = (),
    ) -> Result:
        """Run as much of the graph as can be, and report failures in `errors` instead of raising.

        It repeats the current pass, or goes on by `steps`, and writes and downloads nothing.
        `buffers` has every node's first output if `previews`, and the wires in `look`.
        """
        options = Options(fuse, check, profile, previews, frozenset(as_names(look, "look")))
        warnings: list[str] = []
        with open_device(self._device):
            checked = self._checked(params)
            done = self._passes(checked, inputs, as_count(steps, "steps"), options, warnings, None)
            result = self._result(checked, done, warnings, download=False)
        result.errors, result.buffers = list(done.measured.errors.values()), done.buffers
        return result

    def _play(
        self,
        inputs: Mapping[str, Any] | None,
        params: Mapping[str, Any] | None,
        steps: int,
        options: Options,
        download: bool,
        write: bool,
        folder: Place | None,
        chosen: Mapping[str, Place] | None,
    ) -> Result:
        steps = as_count(steps, "steps", 1)
        folder = None if folder is None else as_path(folder, "output_dir")
        checked = self._checked(params)
        checked.resolved.check()
        warnings: list[str] = []
        chosen = by_name(chosen, "outputs")
        writes = write and (checked.writes or chosen)
        writer = Writer(checked.resolved, folder, chosen, warnings) if writes else None
        if writer and self._document:
            first = self._played.step + (self._played.following is not None)
            read = files_read(checked, by_name(inputs, "inputs"))
            writer.check(self._document, read, range(first, first + steps))
        finished = False
        try:
            done = self._passes(checked, inputs, steps, options, warnings, writer)
            for error in done.measured.errors.values():
                raise error
            if writer:
                writer.overwrites.protect(path for path, _ in done.recording.files)
                writer.write(done.outputs, self._played.step, last=True)
            finished = True
        finally:
            if writer:
                writer.close(finished)
        result = self._result(checked, done, warnings, download)
        result.written = writer.written if writer else []
        return result

    def _checked(self, params: Mapping[str, Any] | None) -> Checked:
        document = _document_of(self.graph)
        if params is not None:
            by_name(params, "params")
        if document is not self._document:
            self._document = document
            self._variants.clear()
            if "_runner" in vars(self):
                self._runner.forget()
        key = json.dumps(to_json(dict(params)), default=spelled) if params else ""
        checked = self._variants.get(key)
        if checked is None or not checked.is_current:
            checked = self._variants.put(key, resolve_deeply(overridden(document, params or {})))
        return checked

    def _given(self, checked: Checked, inputs: Mapping[str, Any]) -> dict[str, Given]:
        given, nodes = {}, checked.resolved.nodes
        for name, value in inputs.items():
            if name not in checked.inputs:
                raise GraphError(
                    f"there is no input {name!r}. {suggest(str(name), checked.inputs)}"
                )
            if name in nodes:
                given[name] = self._runner.sources.given(name, nodes[name], value)
        return given

    def _passes(
        self,
        checked: Checked,
        inputs: Mapping[str, Any] | None,
        steps: int,
        options: Options,
        warnings: list[str],
        writer: Writer | None,
    ) -> Pass:
        runner, resolved, played = self._runner, checked.resolved, self._played
        given = {} if inputs is None else self._given(checked, by_name(inputs, "inputs"))
        warnings += [f"{name}: {text}" for name, value in given.items() for text in value.warnings]
        feeds, said = resolved.feeds, dict[tuple[str, str], int]()
        for left in reversed(range(max(steps, 1))):
            if steps and played.following is not None:
                played.step, played.fed, played.following = played.step + 1, played.following, None
            fed = {name: value for name, value in played.fed.items() if name in feeds}
            # With a cache, the last pass is the one whose results are wanted again.
            steady = steps > 2 and played.step and (left or not runner.cache)
            # Only the last pass is reported and looked at.
            own = Options(options.fuse or options.previews, options.check) if left else options
            done = runner.run(resolved, given | fed, played.step, own, feeds if steady else None)
            for warning in done.measured.standing:
                said.setdefault(warning, 1)
            for warning in done.measured.found:
                said[warning] = said.get(warning, 0) + 1
            if any(output not in done.outputs for output in feeds.values()):
                break
            played.following = {name: Given(done.outputs[output]) for name, output in feeds.items()}
            if done.measured.errors and not options.previews:
                break
            if writer and left:
                writer.write(done.outputs, played.step, last=False)
        for (node, text), times in said.items():
            warnings.append(f"{node}: {text}" + f" ({times:,} times)" * (times > 1))
        return done

    # `run_node` replaces these two, to give a node's own ports as the outputs.
    def _options(self, fuse: bool, check: bool, profile: bool) -> Options:
        return Options(fuse, check, profile)

    def _outputs(self, done: Pass) -> dict[str, Buffer]:
        return {name: buffer for name, buffer in done.outputs.items() if "." not in name}

    def _result(self, checked: Checked, done: Pass, warnings: list[str], download: bool) -> Result:
        device, step = self._runner.device.limits.name, self._played.step
        result = Result(self._outputs(done), download, done.reports, warnings, device, step)
        if checked.files or done.recording.files:
            result.files = list(dict([*checked.files, *done.recording.files]))
        return result
