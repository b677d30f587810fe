"""A video's frames by number, as upright pictures.

A thread decodes a few frames ahead of the one that was last asked for, so playing overlaps with
the GPU and takes constant memory. Asking for any other frame seeks. A frame that cannot be decoded
is replaced by the one before it, with a warning, so that those after it keep their numbers.
"""

import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from ...errors import FileError
from ..failures import reading
from ..loaded import Loaded
from .colours import pixels_of
from .index import DECODER_OPTIONS, FrameIndex, index_of, opened, picture_stream
from .library import AHEAD

MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
# The numbers of the PQ and HLG transfer curves in ITU-T H.273.
HDR = (16, 18)


class Video:
    """`prepare` is given each picture on the decoder's thread, and `frame` gives its result."""

    def __init__(self, path: Path, prepare: Callable[[Loaded], Loaded] = lambda data: data) -> None:
        self.path, self._prepare = path, prepare
        with reading(path):
            self._index = index_of(path)
        self.frames, self.rate = self._index.frames, self._index.rate
        self._thread = ThreadPoolExecutor(1, "kernelwire-decoder")
        self._coming: deque[Future[Loaded | None]] = deque()
        self._pictures: Iterator[Loaded] = iter(())
        self._last: tuple[int, Loaded] | None = None

    def frame(self, number: int) -> Loaded:
        """Its warnings are those of the whole file, and of this frame."""
        last, self._last = self._last, None
        if last and last[0] == number:
            self._last = last
            return last[1]
        if last is None or number != last[0] + 1:
            while self._coming:
                self._coming.pop().cancel()
            self._pictures = map(self._prepare, _pictures(self.path, self._index, number))
        while len(self._coming) <= AHEAD:
            self._coming.append(self._thread.submit(next, self._pictures, None))
        with reading(self.path):
            picture = self._coming.popleft().result()
            if picture is None:
                raise FileError(f"it has no frame {number:,}.")
        self._last = number, picture
        return picture


def _pictures(path: Path, index: FrameIndex, start: int) -> Iterator[Loaded]:
    reformatter, number = VideoReformatter(), start

    def picture(frame: VideoFrame, is_damaged: bool) -> Loaded:
        warnings = [*index.warnings]
        if is_damaged or frame.is_corrupt:
            warnings.append("it is damaged, and some frames are wrong or repeat an earlier one.")
        if frame.color_trc in HDR:
            warnings.append("it is HDR, and its values are as stored, with no tone mapping.")
        pixels = pixels_of(frame, reformatter)
        said = tuple(f"{path.name}: {text}" for text in warnings)
        return Loaded(pixels, channels=pixels.ndim == 3, warnings=said)

    before = None
    for found, frame, is_damaged in _decoded(path, index, start):
        while number <= min(found, index.frames - 1):
            is_missing = number < found
            yield picture(before if is_missing and before else frame, is_damaged or is_missing)
            number += 1
        before = frame
    if before is None:
        raise FileError("it is damaged, and no frame can be decoded.")
    for _ in range(number, index.frames):
        yield picture(before, True)


def _decoded(path: Path, index: FrameIndex, start: int) -> Iterator[tuple[int, VideoFrame, bool]]:
    """From `start` or earlier: each frame's number, the frame, and whether damage came before."""
    stamps, count, is_damaged = index.stamps, 0, False
    seeks = start > 0 and stamps is not None
    sums: set[bool] = set()
    with opened(path) as container:
        stream = picture_stream(container)
        stream.codec_context.thread_type = "AUTO"
        # Otherwise a decoder paints over damage and says nothing.
        stream.codec_context.options = {**DECODER_OPTIONS, "err_detect": "crccheck+explode"}
        if seeks and stamps is not None:
            container.seek(int(stamps[start]), stream=stream)
        for packet in _packets(container.demux(stream)):
            # FFV1's decoder keeps a wrong sum to itself. A file with no sums has them all wrong.
            if stream.codec_context.name == "ffv1" and packet and packet.size:
                sums.add(_crc_holds(packet))
                is_damaged |= len(sums) > 1
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                # A seek may land before the first frame that can stand alone.
                frames, is_damaged = [], is_damaged or count > 0 or not seeks
            for frame in frames:
                is_timed = stamps is not None and frame.pts is not None
                found = int(np.searchsorted(stamps, frame.pts)) if is_timed else count  # type: ignore[arg-type]
                if seeks and not count and found > start:
                    break
                count += 1
                yield found, frame, is_damaged
            if frames and not count:
                break
    if seeks and not count:
        # Not every container seeks exactly.
        yield from _decoded(path, index, 0)


def _packets(demuxed: "Iterator[av.Packet[Any]]") -> "Iterator[av.Packet[Any] | None]":
    """Those that can be read. An empty one, or None, has the decoder give up its last frames."""
    try:
        yield from (packet for packet in demuxed if not packet.is_corrupt)
    except av.FFmpegError:
        yield None


def _crc_holds(packet: "av.Packet[Any]") -> bool:
    """Each slice of FFV1 may end in a CRC that brings the sum to 0. zlib's is its mirror image."""
    return zlib.crc32(bytes(packet).translate(MIRRORED), 2**32 - 1) == 2**32 - 1
