"""`Session`: the one way in which a graph is run."""

from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache
from numbers import Real
from os import PathLike
from typing import Any, Protocol, TypeAlias

from ..arguments import as_count, as_names, as_path, by_name, wrong
from ..errors import GraphError, suggest
from ..files.take import Take
from ..gpu.device import Device
from ..gpu.device import device as open_device
from ..graph import Document
from ..ir.dispatch import Dispatch
from ..live import FIRST, Live
from ..result import Result
from ..trace import Given, Options
from ..trace.bodies import Checked
from .cache import DEFAULT_BYTES, Cache
from .cues import DEFAULT_STEPS, Cues, Steps, cues_of
from .outcome import Outcome
from .passes import Passes, tallied, worded
from .runner import PassRequest, Runner
from .versions import Version, Versions
from .writing import Writer, files_read

Place: TypeAlias = str | PathLike[str]


class HasDocument(Protocol):
    @property
    def document(self) -> Document: ...


def _document_of(graph: object) -> Document:
    document = getattr(graph, "document", graph)
    if not isinstance(document, Document):
        raise GraphError(f"a session runs a Graph, not {type(graph).__name__}. See `load`.")
    return document


@lru_cache(maxsize=256)
def _options(fuse: bool, check: bool, profile: bool, look: frozenset[str]) -> Options:
    return Options(fuse, check, profile, look=look)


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
        self._versions = Versions()
        self._tunings: Mapping[str, Dispatch] | None = None
        # The node whose ports are the outputs, if they are not the graph's own, and those wires.
        self._subject: str | None = None
        self._look: frozenset[str] = frozenset()
        self._played = Passes()

    @cached_property
    def _gpu(self) -> Device:
        return open_device(self._device)

    @cached_property
    def _runner(self) -> Runner:
        return Runner(self._gpu, self._cache, self._tunings)

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        steps: Steps = DEFAULT_STEPS,
        fuse: bool = True,
        check: bool = False,
        profile: bool = False,
        download: bool = True,
        write: bool = True,
        output_dir: Place | None = None,
        outputs: Mapping[str, Place] | None = None,
        live: Live | None = None,
        take: Take | Place | None = None,
    ) -> Result:
        """Run the graph from its start, `steps` times over.

        `inputs` gives arrays, buffers or file names to `input` and `image` nodes, and `params`
        sets values like {"soft.sigma": 3} for this run. `check` catches faults in your kernels,
        and `profile` fills in `gpu_ms`. Without `download`, outputs stay on the GPU as buffers.
        With `write`, outputs that have a path are written under `output_dir`, or where `outputs`
        says.

        `live` is the clock, the mouse and the keys, which `inputs` can also set node by node, as
        in {"pointer": {"x": 0.25}}. A `take` has them for each pass, and is played to its end
        unless `steps` is given. `steps="all"` plays to the end of a video too.
        """
        options = _options(bool(fuse), bool(check), bool(profile), self._look)
        with self._gpu:
            self._played = Passes()
            is_still = steps is DEFAULT_STEPS and live is None and take is None
            if is_still and outputs is None and output_dir is None:
                result = self._run_once(inputs, params, options, download=download, write=write)
                if result is not None:
                    return result
            cues = self._cues(inputs, params, live, take)
            return self._play(
                cues,
                steps,
                options,
                download=download,
                write=write,
                folder=output_dir,
                chosen=outputs,
            )

    def step(
        self,
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        steps: Steps = DEFAULT_STEPS,
        fuse: bool = True,
        check: bool = False,
        profile: bool = False,
        download: bool = True,
        write: bool = True,
        output_dir: Place | None = None,
        outputs: Mapping[str, Place] | None = None,
        live: Live | None = None,
        take: Take | Place | None = None,
    ) -> Result:
        """Like `run`, but go on from the last pass with what it `feeds`."""
        options = _options(bool(fuse), bool(check), bool(profile), self._look)
        with self._gpu:
            cues = self._cues(inputs, params, live, take)
            return self._play(
                cues,
                steps,
                options,
                download=download,
                write=write,
                folder=output_dir,
                chosen=outputs,
            )

    def reset(self) -> None:
        """Go back to before the first pass."""
        self._played = Passes()

    def forget(self, ids: Collection[str] | None = None) -> None:
        """Drop the cached results of these nodes, or of all. A simulation keeps its state."""
        if self._cache and (document := self._versions.document):
            with self._gpu:
                kept = () if ids is None else document.nodes.keys() - as_names(ids, "ids")
                self._cache.retain(kept)
                self._runner.forget()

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
        live: Live | None = None,
    ) -> Result:
        """Run as much of the graph as can be, and report failures in `errors` instead of raising.

        It repeats the current pass, or goes on by `steps`, and writes and downloads nothing.
        `buffers` has every node's first output if `previews`, and the wires in `look`.
        """
        options = Options(fuse, check, profile, previews, frozenset(as_names(look, "look")))
        return self._inspected(self._cues(inputs, params, live, None), steps, options)

    def _inspected(self, cues: Cues, steps: int, options: Options) -> Result:
        warnings: list[str] = []
        with self._gpu:
            version = self._version(cues.params)
            done = self._passes(version, cues, as_count(steps, "steps"), options, warnings, None)
            result = self._result(version.structure.checked, done, warnings, download=False)
        result.errors, result.buffers = list(done.measured.errors.values()), done.buffers
        return result

    def _cues(self, inputs: object, params: object, live: object, take: object) -> Cues:
        document = _document_of(self.graph)
        return cues_of(document, by_name(inputs, "inputs"), by_name(params, "params"), live, take)

    def _run_once(
        self, inputs: object, params: object, options: Options, *, download: bool, write: bool
    ) -> Result | None:
        """The commonest call, which a replay makes so short that the general route would slow it.

        None unless the graph takes only data, carries nothing to a next pass and writes no file.
        """
        version = self._version(by_name(params, "params"))
        checked = version.structure.checked
        if not checked.is_plain or (write and checked.writes):
            return None
        warnings: list[str] = []
        given = self._given(checked, by_name(inputs, "inputs"), {}, warnings)
        done = self._runner.run(PassRequest(version, given, FIRST, options))
        if errors := done.measured.errors:
            raise next(iter(errors.values()))
        if done.recording.notes.warnings or done.measured.found:
            warnings += worded(tallied({}, done))
        self._played.following = {}
        if not download:
            self._gpu.hand_over()
        return self._result(checked, done, warnings, download)

    def _play(
        self,
        cues: Cues,
        steps: Steps,
        options: Options,
        download: bool,
        write: bool,
        folder: Place | None,
        chosen: Mapping[str, Place] | None,
    ) -> Result:
        folder = None if folder is None else as_path(folder, "output_dir")
        first = self._played.step + (self._played.following is not None)
        version = self._version(cues.settings(range(first + 1)))
        checked = version.structure.checked
        checked.resolved.check()
        steps = cues.count(steps, first, checked, self._runner.sources)
        warnings: list[str] = []
        chosen = by_name(chosen, "outputs")
        writes = write and (checked.writes or chosen)
        writer = Writer(checked.resolved, folder, chosen, warnings) if writes else None
        if writer:
            writer.rate = cues.rate(checked, self._runner.sources) if writer.every_pass else None
            read = files_read(checked, cues.inputs) + ([cues.take_file] if cues.take_file else [])
            writer.check(version.document, read, range(first, first + steps))
        finished = False
        try:
            done = self._passes(version, cues, steps, options, warnings, writer)
            if errors := done.measured.errors:
                raise next(iter(errors.values()))
            if writer:
                writer.overwrites.protect(path for path, _ in done.recording.files)
                writer.write(done.outputs, done.recording.notes.grids, self._played.step, last=True)
            finished = True
        finally:
            if writer:
                writer.close(finished)
        result = self._result(checked, done, warnings, download)
        if writer:
            result.written = writer.written
        return result

    def _version(self, params: Mapping[str, Any]) -> Version:
        version = self._versions.of(_document_of(self.graph), params)
        if version.replaces_all:
            self._runner.forget()
        return version

    def _given(
        self, checked: Checked, inputs: Mapping[str, Any], live: dict[str, Any], warnings: list[str]
    ) -> dict[str, Given]:
        """The inputs that are data. Those for live nodes go into `live`."""
        given, nodes = {}, checked.resolved.nodes
        for name, value in inputs.items():
            if name in checked.live_nodes:
                live[name] = checked.live_nodes[name], value
            elif name not in checked.inputs:
                known = [*checked.inputs, *checked.live_nodes]
                raise GraphError(f"there is no input {name!r}. {suggest(str(name), known)}")
            elif name in nodes:
                given[name] = self._runner.sources.passed(name, nodes[name], value)
                for text in given[name].warnings:
                    warnings.append(f"{name}: {text}")
        return given

    def _passes(
        self,
        version: Version,
        cues: Cues,
        steps: int,
        options: Options,
        warnings: list[str],
        writer: Writer | None,
    ) -> Outcome:
        given = self._given(version.structure.checked, cues.inputs, cues.nodes, warnings)
        done, found = self._played.play(
            self._runner,
            version,
            given,
            cues,
            steps,
            options,
            version_with=self._version,
            writer=writer,
        )
        warnings += found
        return done

    def _result(
        self, checked: Checked, done: Outcome, warnings: list[str], download: bool
    ) -> Result:
        if self._subject is None:
            outputs = {name: buffer for name, buffer in done.outputs.items() if "." not in name}
        else:
            outputs = done.buffers.get(self._subject, {})
        device, step = self._gpu.limits.name, self._played.step
        result = Result(outputs, download, done.measured.reports, warnings, device, step)
        if checked.files or done.recording.files:
            result.files = list(dict([*checked.files, *done.recording.files]))
        if live := done.recording.notes.live:
            result.live = frozenset().union(*live.values())
        return result


def play_pass(
    session: Session, live: Live | None, look: frozenset[str], *, check: bool, previews: bool
) -> Result:
    """The next pass, as `inspect` gives it, from a recording in which any number may change.

    It is fused, unless `previews` asks for every node's output and time. With no `live` the
    current pass is repeated, and what it feeds to the next stays as it was.
    """
    options = Options(not previews, check, previews, previews, look, playing=True)
    return session._inspected(Cues({}, {}, live), int(live is not None), options)


def node_session(document: Document, id: str, ports: Collection[str]) -> Session:
    """A session whose outputs are those of these ports of one node that have a value."""
    session = Session(document)
    session._subject, session._look = id, frozenset(f"{id}.{port}" for port in ports)
    return session


def tuned_session(
    document: Document, tunings: Mapping[str, Dispatch], cache: bool = False
) -> Session:
    """A session in which `auto` stands for these settings, and not for the saved ones."""
    session = Session(document, cache)
    session._tunings = tunings
    return session
