"""What a call to a session says about its passes, beside the data: live inputs, a take, videos."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias

from ..arguments import as_count, as_path, wrong
from ..errors import GraphError, naming
from ..files.take import Take, changes_in, live_at
from ..graph import Document, overridden
from ..live import AT_REST, FIRST, Live, Moment, held
from ..trace import Sources
from ..trace.bodies import Checked

Steps: TypeAlias = int | Literal["all"]


class _Unsaid(int):
    """A default that can be told from the same number when a caller gives it."""


# One pass, or all of a take.
DEFAULT_STEPS = _Unsaid(1)


@dataclass(slots=True)
class Cues:
    """The inputs, parameters and live inputs of one call to a session.

    `params` are the caller's, and `nodes` the type and outputs of each live node that is set.
    """

    inputs: Mapping[str, Any]
    params: Mapping[str, Any]
    live: Live | None = None
    take: Take | None = None
    take_file: Path | None = None
    nodes: dict[str, tuple[str, Any]] = field(default_factory=dict)

    def settings(self, steps: range) -> Mapping[str, Any]:
        """What the take sets in these passes, under the caller's own parameters."""
        return {**changes_in(self.take, steps), **self.params} if self.take else self.params

    def moment(self, before: Moment, step: int, is_first: bool) -> Moment:
        """A key that the caller says is pressed is so only in the first pass of the call."""
        if self.take:
            return before.then(step, live_at(self.take, step), self.nodes, is_first)
        if before is FIRST and not (step or self.live or self.nodes):
            return FIRST
        live = self.live or AT_REST
        return before.then(step, live if is_first else held(live), self.nodes, is_first)

    def count(self, steps: object, first: int, checked: Checked, sources: Sources) -> int:
        """How many passes `steps` stands for, from pass `first` on."""
        is_all = isinstance(steps, str) and steps == "all"
        if not (is_all or (self.take and steps is DEFAULT_STEPS)):
            return as_count(steps, "steps", 1)
        if self.take:
            end = len(self.take)
        else:
            videos = _videos(checked, sources)
            if not videos:
                raise GraphError("steps=all needs a video or a take, whose end it plays to.")
            ending = [frames for frames, _, loops in videos if not loops]
            end = min(ending) if ending else max(frames for frames, _, _ in videos)
        if first >= end:
            raise GraphError(f"all {end:,} passes have been played. `reset` goes back.")
        return end - first

    def rate(self, checked: Checked, sources: Sources) -> float | None:
        """Passes to the second: those of the take, else of a video, else of a clock."""
        if self.take:
            return self.take.rate
        clocks = [node.params["fps"] for _, node in checked.of_type("clock")]
        rates = [*(rate for _, rate, _ in _videos(checked, sources)), *clocks]
        return next((rate for rate in rates if isinstance(rate, int | float)), None)


def cues_of(
    document: Document,
    inputs: Mapping[str, Any],
    params: Mapping[str, Any],
    live: object = None,
    take: object = None,
) -> Cues:
    """A file that `inputs` names for a `video` becomes that node's path."""
    if not (live is None or isinstance(live, Live)):
        raise wrong("live", "a Live", live)
    cues = Cues(inputs, params, live)
    if take is not None:
        if live is not None:
            raise GraphError("give `live` or `take`, not both.")
        cues.take_file = None if isinstance(take, Take) else as_path(take, "take")
        cues.take = take if isinstance(take, Take) else Take.load(cues.take_file or "")
        if not cues.take:
            raise GraphError("the take has no passes.")
        try:
            overridden(document, changes_in(cues.take, range(len(cues.take))))
        except GraphError as error:
            raise GraphError(f"the take was made with another graph: {error}") from None
    for name, value in inputs.items():
        node = document.nodes.get(name)
        if node and node.type == "video" and isinstance(value, str | PathLike):
            cues.params = {**cues.params, f"{name}.path": str(Path(value).absolute())}
            cues.inputs = {other: data for other, data in cues.inputs.items() if other != name}
    return cues


def _videos(checked: Checked, sources: Sources) -> list[tuple[int, float, bool]]:
    """Each one's frames and rate, and whether it loops."""
    found, paths = [], dict(checked.named_files)
    for id, node in checked.of_type("video"):
        if id in paths:
            with naming(id):
                video = sources.video(id, paths[id])
            found.append((video.frames, video.rate, node.params["loop"] is True))
    return found
