"""`Player`: the frames of a playing graph.

A frame is a fused replay that keeps only what the viewer shows, and its one read-back is that
value as pixels. A few times a second a pass runs unfused instead, for every node's output and time.
Making previews of all those would hold that frame up, so the work is a generator, the *refresh*,
of which each later frame does a little. Only a change that the window cannot wait for, such as a
failure or an edit of more than numbers, gets a whole snapshot at once.

While a film is recorded every pass is fused, as it will be when the take is played, and a refresh
repeats the pass without feeding the next.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from kernelwire.errors import DeviceLostError, KernelwireError

from ..engine import Live, Node, is_small, top_level
from ..snapshot import Refresh, Snapshot
from .document import Answer, OpenDocument, RunRequest, ValueId
from .gpu import Result, device, listening, play_pass
from .queries import PaintedTile, Query
from .recorder import Recorder

# Seconds from the start of one refresh to that of the next, at least.
REFRESH_PERIOD = 1 / 3
# The side of a preview, which in motion can be smaller.
PREVIEW_SIDE = 128
# A frame gives the refresh so many seconds, or this share of its own time if that is more.
REFRESH_TIME, REFRESH_SHARE = 0.001, 0.15


@dataclass(frozen=True)
class FrameRequest:
    """`steps` passes, which share `live`. There is a `run` only if that has changed, and if just
    some of its nodes have, those are `edited` instead.

    `asked` is the viewer's query, and `has_previews` says whether the canvas is in view.
    """

    live: Live
    steps: int
    run: RunRequest | None
    asked: tuple[ValueId, Query] | None
    has_previews: bool
    edited: Mapping[str, Node] = field(default_factory=dict)


@dataclass
class PlayedFrame:
    """`rate` is the frames a second of the graph's video.

    `trouble` ends a recording, and if it came before any pass there is no `step`.
    """

    step: int | None
    answer: Answer | None = None
    snapshot: Snapshot | None = None
    refresh: Refresh | None = None
    rate: float | None = None
    trouble: str = ""


class Player:
    def __init__(self, document: OpenDocument) -> None:
        self.recorder: Recorder | None = None
        self._open = document
        self._refresh: Iterator[Refresh] | None = None
        self._refreshed = self._measured = 0.0
        self._answer: Answer | None = None
        self._video: str | None = None
        # The nodes that had failed in the last whole snapshot.
        self._failed: set[str | None] = set()

    def pause(self) -> None:
        """Drop what is left of a refresh, since another run overtakes it."""
        self._refresh = self._answer = None

    def frame(self, request: FrameRequest) -> PlayedFrame:
        start, recorder, opened = time.perf_counter(), self.recorder, self._open
        needs_all = self._prepare(request)
        if recorder and (trouble := recorder.follow(opened.request.document)):
            return PlayedFrame(None, trouble=trouble)
        is_due = not self._refresh and start - self._refreshed > REFRESH_PERIOD
        refreshes = needs_all or (is_due and request.has_previews)
        look, lives = self._look(request), spread(request.live, request.steps)
        for count, live in enumerate(lives, 1):
            previews = refreshes and not recorder and count == len(lives)
            result = self._pass(live, look, previews)
            if recorder:
                recorder.add_pass(live)
        opened.keep(result)
        played = PlayedFrame(result.step)
        if self._video in result.buffers:
            played.rate = float(result.buffers[self._video]["rate"].numpy())
        last = self._answer
        played.answer = self._answered(request.asked)
        if recorder:
            played.trouble = recorder.add_frame(opened, played.answer)
        if {error.node for error in result.errors} != self._failed or _resized(last, played.answer):
            needs_all = True
        if (needs_all or refreshes) and not previews:
            fused, result = result, self._pass(None, look, previews=True)
            result.errors = result.errors or fused.errors
        if needs_all:
            played.snapshot, self._refresh = opened.snapshot(result), None
            self._failed = {error.node for error in result.errors}
        if needs_all or refreshes:
            self._refreshed, self._refresh = start, None if needs_all else self._pieces(result)
        else:
            played.refresh = self._refreshed_a_little(time.perf_counter() - start)
        return played

    def _prepare(self, request: FrameRequest) -> bool:
        """Follow the window's edits, and tell whether it needs a whole snapshot after them."""
        opened, last = self._open, self._open.request.document
        if request.run:
            opened.prepare(request.run)
            self._video = next(iter(request.run.document.of_type("video")), None)
            if request.run.reset:
                opened.session.reset()
        elif request.edited:
            document = replace(last, nodes={**last.nodes, **request.edited})
            opened.prepare(replace(opened.request, document=document))
            return bool(self._failed) or any(
                _without_numbers(dict(node)) != _without_numbers(dict(last.nodes[id]))
                for id, node in request.edited.items()
            )
        return bool(request.run)

    def _look(self, request: FrameRequest) -> frozenset[str]:
        """The wires to keep."""
        sources = [request.asked[0], request.asked[0].against] if request.asked else []
        sources += [self.recorder.source] if self.recorder else []
        wires = [f"{source.id}.{source.port}" for source in sources if source]
        return frozenset([*self._open.look, *wires, f"{self._video}.rate"])

    def _pass(self, live: Live | None, look: frozenset[str], previews: bool) -> Result:
        # A listener has each user's kernel waited for, which is free only on a software device.
        with nullcontext() if device().limits.software else listening(None):
            check = self._open.request.check
            return play_pass(self._open.session, live, look, check=check, previews=previews)

    def _answered(self, asked: tuple[ValueId, Query] | None) -> Answer | None:
        """A frame's colours keep the range that was last measured, a few times a second."""
        last, self._answer, now = self._answer, None, time.perf_counter()
        if asked is None:
            return None
        source, query = asked
        try:
            form = self._open.value(source).form
            is_same = (
                last
                and isinstance(query, PaintedTile)
                and (last.source, last.form) == (source, form)
            )
            stats = last.stats if last and is_same and now < self._measured else None
            self._answer = self._open.answer(source, query, stats)
        except DeviceLostError:
            raise
        except KernelwireError:
            return None
        if stats is None:
            taken = time.perf_counter() - now
            self._measured = now + max(REFRESH_PERIOD, taken / REFRESH_SHARE)
        return self._answer

    def _pieces(self, result: Result) -> Iterator[Refresh]:
        """The refresh: each node's reports and preview, with those of the nodes inside it."""
        nodes = self._open.reports(result)
        values = self._open.previewed(result, nodes)
        members = defaultdict(list)
        for id in nodes:
            members[top_level(id)].append(id)
        yield Refresh(warnings=tuple(result.warnings), reads=result.live)
        for top, ids in members.items():
            if nodes[top].status not in ("failed", "skipped"):
                previews = self._open.new_previews(
                    [(id, values[id]) for id in ids if id in values], PREVIEW_SIDE
                )
                yield Refresh({id: nodes[id] for id in ids}, dict(previews))

    def _refreshed_a_little(self, frame_time: float) -> Refresh | None:
        end = time.perf_counter() + max(REFRESH_TIME, REFRESH_SHARE * frame_time)
        done = None
        for piece in self._refresh or ():
            done = done.then(piece) if done else piece
            if time.perf_counter() > end:
                return done
        self._refresh = None
        return done


def _without_numbers(values: Mapping[str, object]) -> dict[str, object]:
    rest = {k: _without_numbers(v) if isinstance(v, dict) else v for k, v in values.items()}
    return {name: value for name, value in rest.items() if not is_small(value) and value != {}}


def _resized(last: Answer | None, new: Answer | None) -> bool:
    return bool(last and new and last.source == new.source and last.form != new.form)


def spread(live: Live, passes: int) -> list[Live]:
    """One frame's time and movement, shared evenly between its passes."""
    lives = []
    for left in reversed(range(passes)):
        back, own = left / passes, live if left == passes - 1 else replace(live, pressed=())
        if live.time is not None and live.dt is not None:
            own = replace(own, time=max(live.time - back * live.dt, 0), dt=live.dt / passes)
        if live.dx or live.dy:
            x, y = live.x - back * live.dx, live.y - back * live.dy
            own = replace(own, x=x, y=y, dx=live.dx / passes, dy=live.dy / passes)
        lives.append(own)
    return lives
