"""`video`: a frame for each pass. The frame is a variable, so a replay only uploads the next."""

from dataclasses import replace
from operator import attrgetter

import numpy as np

from ... import files
from ...dtypes import FLOAT32, INT32
from ...errors import NodeError
from ...ir.packing import packed_constant
from ...ir.variables import as_traced, derived, fixed
from ...kernel import Buffer, File, constant, depends_on, evaluate, node, warn
from ...kernel.live import moment
from ...kernel.trace import current
from ...live import Moment
from ..tracer import current_tracer
from .image import scaled
from .ports import given_or_file, missing


@node(outputs=("out", "rate", "frames"), family="graph")
def video(path: File | None = None, loop: bool = False) -> dict[str, Buffer]:
    """Frame n of a video in pass n: upright, as float32 in 0…1, like an `image`.

    Args:
        path: A video file, relative to the graph. An array that is passed in is the frame.
        loop: Start again after the last frame. Otherwise that one stays, with a warning.

    Returns:
        out: The frame.
        rate: Frames a second, or their mean if that varies.
        frames: How many frames there are.
    """
    tracer, frame = current_tracer(), current().frame
    if given := given_or_file(None):
        return {"out": evaluate(scaled(given.buffer), main=True)}
    if not path:
        raise missing("a path")
    if tracer.options.export:
        raise NodeError("an export reads no video. Put an `image` in its place, and pass frames.")
    file = files.located(frame.folder, path)
    depends_on(file)
    clip = tracer.sources.video(frame.id, file)

    def picture(now: Moment) -> files.Loaded:
        return clip.frame(now.step % clip.frames if loop else min(now.step, clip.frames - 1))

    now = moment("video")
    data = derived(picture, now)
    # Pinned, so that a new warning brings a new trace, which gives it.
    for message in fixed(derived(attrgetter("warnings"), data)):
        warn(message)
    if not loop and fixed(derived(lambda now: now.step >= clip.frames, now)):
        warn(f"{file.name} ends after {clip.frames:,} frames, so its last one stays.")
    samples = as_traced(data).array
    wide = packed_constant(derived(attrgetter("array"), data), samples.ndim == 3, current().limits)
    return {
        "out": evaluate(scaled(replace(wide, tag=samples.dtype, channels_known=True)), main=True),
        "rate": constant(np.array(clip.rate, FLOAT32)),
        "frames": constant(np.array(clip.frames, INT32)),
    }
