"""What a video holds, found by reading its packets without decoding them.

A header's count of frames is missing from Matroska and wrong in a cut file, so they are counted.
The times that this finds make frame n one certain frame, whatever the rate does in between.
"""

from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from ...dtypes import Array
from ...errors import FileError
from .library import MAX_PIXELS, address, check_frame_size

# Only containers that hold their own frames. A playlist names other files, or addresses.
DEMUXERS = "mov,matroska,avi,mpeg,mpegts,ogg,gif"
# Three days at 60 frames a second.
MAX_FRAMES = 2**24
# Decoders count the margin of their buffers too.
DECODER_OPTIONS = {"max_pixels": str(2 * MAX_PIXELS)}
# Between two of Matroska's blocks lie at most so many bytes of headers.
LONGEST_HEADER = 48
# PyAV 18 refuses metadata that is not UTF-8 unless told otherwise. Later ones have no such option.
LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}


@dataclass(frozen=True)
class FrameIndex:
    """`stamps` has each frame's time in order, if the file gives times that can be trusted."""

    frames: int
    rate: float
    stamps: Array | None
    warnings: tuple[str, ...]


def opened(path: Path) -> InputContainer:
    only = {"protocol_whitelist": "file", "format_whitelist": DEMUXERS}
    try:
        container: InputContainer = av.open(
            address(path), options=DECODER_OPTIONS, container_options=only, **LENIENT
        )
    except (FileNotFoundError, PermissionError):
        raise
    except av.FFmpegError:
        raise FileError("it is cut short or damaged, or not a video.") from None
    return container


def picture_stream(container: InputContainer) -> VideoStream:
    for stream in container.streams.video:
        if not stream.disposition & av.stream.Disposition.attached_pic:
            if stream.codec_context is None:
                raise FileError("PyAV has no decoder for its frames.")
            # The decoder forgets a size that is over its own limit.
            if not stream.codec_context.width:
                raise FileError(
                    "it is damaged, or its frames are too large: "
                    f"the limit is {MAX_PIXELS:,} pixels."
                )
            check_frame_size(stream.codec_context.height, stream.codec_context.width)
            return stream
    raise FileError("it has no picture: it is only sound, or is cut short.")


def index_of(path: Path) -> FrameIndex:
    with opened(path) as container:
        stream = picture_stream(container)
        _check_count(stream.frames)
        stamps, skips, end, is_cut = _scan(container, stream)
        if not len(stamps):
            raise FileError("it has no frames. It may be cut short.")
        order = np.argsort(stamps)
        gaps = np.diff(stamps[order])
        # AVI has only the order of decoding.
        is_timed = bool(gaps.all()) and container.format.name != "avi"
        rate = _rate(stream, gaps if is_timed else gaps[:0])
        warnings = []
        is_matroska = "matroska" in container.format.name
        # Matroska's duration counts from 0, and that of others from the first frame.
        start = 0 if is_matroska else (container.start_time or 0)
        promised = ((container.duration or 0) + start) / av.time_base
        longest = float(gaps.max(initial=0) * (stream.time_base or 0))
        is_short = stream.frames > len(stamps) and container.format.name == "avi"
        if is_cut or is_short or promised - end > 0.75 * max(longest, 1 / rate):
            warnings.append(f"it is cut short, and only {len(stamps):,} frames are left.")
        # The demuxer steps over damage without a word, which leaves a gap in bytes and in time.
        elif (
            is_matroska and len(gaps) and (skips[order][1:] & (gaps > 1.5 * np.median(gaps))).any()
        ):
            warnings.append("it is damaged, and some frames are missing.")
        return FrameIndex(len(stamps), rate, stamps[order] if is_timed else None, tuple(warnings))


def _check_count(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise FileError(f"it has more than {MAX_FRAMES:,} frames, which is the limit.")


def _scan(container: InputContainer, stream: VideoStream) -> tuple[Array, Array, float, bool]:
    """Each frame's time and whether bytes were skipped before it; the second at which the last
    picture or sound ends; and whether the file broke off.
    """
    stamps, skips = array("q"), array("b")
    end, position, skipped, is_cut = 0.0, None, False, False
    try:
        for packet in container.demux():
            if not packet.size:
                continue
            is_cut = packet.is_corrupt
            if packet.pos is not None:
                skipped |= position is not None and packet.pos - position > LONGEST_HEADER
                position = packet.pos + packet.size
            if packet.pts is not None and packet.time_base:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is stream and not (packet.is_discard or is_cut):
                stamps.append(packet.pts or 0)
                skips.append(skipped)
                skipped = False
                _check_count(len(stamps))
    except av.FFmpegError:
        is_cut = True
    return np.array(stamps), np.array(skips, bool), end, is_cut


def _rate(stream: VideoStream, gaps: Array) -> float:
    """The stated rate if the times agree with it, since they are rounded, and else their mean."""
    stated = [float(rate) for rate in (stream.guessed_rate, stream.average_rate) if rate]
    if not len(gaps) or not stream.time_base:
        return stated[0] if stated else 25.0
    tick = float(stream.time_base)
    span = float(gaps.sum()) * tick
    return next((r for r in stated if abs(len(gaps) / r - span) < tick), len(gaps) / span)
