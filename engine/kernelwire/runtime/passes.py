"""The passes of a session: each takes what the one before it feeds, and the next live inputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from ..live import FIRST, Moment
from ..trace import Given, Options
from .cues import Cues
from .outcome import Outcome
from .runner import PassRequest, Runner
from .versions import Version
from .writing import Writer

# How many passes gave each warning, which is a node's id and a text.
Tally: TypeAlias = dict[tuple[str, str], int]


@dataclass(slots=True)
class Passes:
    """The current pass and the one before, what was fed into it, and what it feeds to the next."""

    step: int = 0
    moment: Moment = FIRST
    before: Moment = FIRST
    fed: dict[str, Given] = field(default_factory=dict)
    following: dict[str, Given] | None = None

    def play(
        self,
        runner: Runner,
        version: Version,
        given: dict[str, Given],
        cues: Cues,
        steps: int,
        options: Options,
        *,
        version_with: Callable[[Mapping[str, Any]], Version],
        writer: Writer | None,
    ) -> tuple[Outcome, list[str]]:
        """Go on by `steps`, or repeat the current pass. Gives the last pass, and the warnings.

        `version_with` finds the graph for the parameters that a take sets on the way.
        """
        feeds, tally = version.structure.checked.resolved.feeds, Tally()
        for left in reversed(range(max(steps, 1))):
            if steps and self.following is not None:
                self.step, self.fed, self.following = self.step + 1, self.following, None
                self.before = self.moment
            elif cues.live:
                # A drag over a paused graph stays where the button was let go.
                self.before = replace(self.before, click=self.moment.click, drag=self.moment.drag)
            if steps or cues.live or cues.nodes:
                self.moment = cues.moment(self.before, self.step, left >= steps - 1)
            if cues.take and left < steps - 1:
                changes = cues.settings(range(self.step, self.step + 1))
                version = version_with({**version.params, **changes})
            if feeds:
                given |= {name: value for name, value in self.fed.items() if name in feeds}
            # With a cache, the last pass is the one whose results are wanted again.
            steady = steps > 2 and self.step and (left or not runner.cache)
            # Only the last pass is reported and looked at.
            own = Options(options.fuse or options.previews, options.check) if left else options
            fed = feeds if steady else None
            done = runner.run(PassRequest(version, given, self.moment, own, fed))
            runner.device.hand_over()
            tallied(tally, done)
            if feeds and any(output not in done.outputs for output in feeds.values()):
                break
            if options.playing and not steps:
                break
            self.following = {}
            for name, output in feeds.items():
                first = given.get(name) or runner.sources.last_file(name)
                grid = first.grid if first else None
                self.following[name] = Given(done.outputs[output], grid=grid)
            if done.measured.errors and not options.previews:
                break
            if writer and left:
                writer.write(done.outputs, done.recording.notes.grids, self.step, last=False)
        return done, worded(tally)


def tallied(tally: Tally, done: Outcome) -> Tally:
    """Count a pass's warnings in. Those of the trace hold for every pass, and count once."""
    for warning in done.recording.notes.warnings:
        tally.setdefault(warning, 1)
    for warning in done.measured.found:
        tally[warning] = tally.get(warning, 0) + 1
    return tally


def worded(tally: Tally) -> list[str]:
    return [
        f"{node}: {text} ({times:,} times)" if times > 1 else f"{node}: {text}"
        for (node, text), times in tally.items()
    ]
