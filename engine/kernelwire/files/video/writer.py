"""Frames into an MP4, WebM or lossless MKV file, encoded on a thread while the next are made."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from av.video.stream import VideoStream

from ...atomic import replacing
from ...dtypes import Array
from ...errors import FileError
from .. import pictures
from ..failures import check_room, writing
from ..films import Film
from ..samples import Warn, as_samples, chosen
from .library import AHEAD, address, check_frame_size


class Codec(NamedTuple):
    container: str
    name: str
    options: dict[str, str]


CODECS = {
    ".mp4": Codec("mp4", "libx264", {"crf": "16", "preset": "veryfast"}),
    ".webm": Codec(
        "webm", "libvpx-vp9", {"crf": "20", "b": "0", "deadline": "realtime", "cpu-used": "6"}
    ),
    ".mkv": Codec("matroska", "ffv1", {"level": "3", "slicecrc": "1", "g": "1"}),
}
# By bytes a sample and channels: the array's layout, and the one that FFV1 stores.
LAYOUTS = {
    (1, 1): ("gray", "gray"),
    (1, 3): ("rgb24", "bgr0"),
    (1, 4): ("rgba", "bgra"),
    (2, 1): ("gray16le", "gray16le"),
    (2, 3): ("rgb48le", "gbrp16le"),
    (2, 4): ("rgba64le", "gbrap16le"),
}
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP
# Matroska counts milliseconds.
TICK = Fraction(1, 1000)
# The numbers in ITU-T H.273 of BT.709's matrix and primaries, and of sRGB's transfer curve.
BT709, SRGB = 1, 13


class VideoFilm(Film):
    """Only the lossless format keeps alpha, and 16 bits if `dtype` asks for them."""

    def __init__(self, path: Path, rate: float, warn: Warn, dtype: str | None = None) -> None:
        super().__init__(path, warn)
        self._codec = CODECS[path.suffix.lower()]
        self._is_lossless = self._codec.name == "ffv1"
        with writing(path):
            self._dtype = chosen(dtype, ("uint8", "uint16") if self._is_lossless else ("uint8",))
            if not TICK <= rate <= 1 / TICK:
                raise FileError(f"rate is from 0.001 to 1,000 frames a second, not {rate:g}.")
        # 29.97 as float32 stands for 30000/1001.
        self._rate = Fraction(rate).limit_denominator(1001)
        self._thread = ThreadPoolExecutor(1, "kernelwire-encoder")
        self._waiting: deque[Future[None]] = deque()
        self._draft, self._name = ExitStack(), Path()
        self._container: OutputContainer | None = None
        self._reformatter = VideoReformatter()
        self._stamp, self._first = -1, 0.0

    def _add(self, pixels: Array, time: float | None) -> None:
        check_frame_size(*pixels.shape[:2])
        # The caller may use its array again before the encoder comes to it.
        own = pixels.copy() if pixels.flags.writeable or not pixels.flags.owndata else pixels
        self._waiting.append(self._thread.submit(self._encode, own, time))
        while self._waiting and (len(self._waiting) > AHEAD or self._waiting[0].done()):
            self._waiting.popleft().result()

    def _encode(self, pixels: Array, time: float | None) -> None:
        samples = self._samples(pixels)
        given, lossless = LAYOUTS[samples.itemsize, samples.shape[2]]
        frame = av.VideoFrame.from_ndarray(samples[..., 0] if "gray" in given else samples, given)
        if self._container is None:
            self._first = time or 0
            self._stream = self._open(frame, lossless, 1 / self._rate if time is None else TICK)
        assert self._container
        context = self._stream.codec_context
        frame = self._reformatter.reformat(
            frame,
            format=context.pix_fmt,
            dst_colorspace=None if self._is_lossless else Colorspace.ITU709,
            dst_color_range=None if self._is_lossless else ColorRange.MPEG,
            interpolation=EXACT,
            threads=1,
        )
        due = 0 if time is None else round((time - self._first) / self._tick)
        frame.pts = self._stamp = max(self._stamp + 1, due)
        frame.time_base = self._tick
        self._container.mux(self._stream.encode(frame))

    def _samples(self, pixels: Array) -> Array:
        samples = as_samples(pixels, self._dtype, self._warn_once)
        if not self._is_lossless:
            samples = pictures.without_alpha(samples, self._warn_once)
            return np.repeat(samples, 3, 2) if samples.shape[2] == 1 else samples
        return samples[..., [0, 0, 0, 1]] if samples.shape[2] == 2 else samples

    def _open(self, frame: av.VideoFrame, lossless: str, tick: Fraction) -> VideoStream:
        container, codec, options = self._codec
        self._name, self._tick = self._draft.enter_context(replacing(self.path)), tick
        # FFmpeg opens its file only at the first packet, and then cannot say why it failed.
        self._name.touch()
        # With its index in front, an MP4 plays while it downloads.
        flags = {"movflags": "+faststart"} if container == "mp4" else {}
        self._container = av.open(address(self._name), "w", container, container_options=flags)
        if self._is_lossless and min(frame.width, frame.height) < 16:
            # Level 3 cuts a frame into slices, for which a tiny one has no room.
            options = {"level": "1", "g": "1"}
        stream = self._container.add_stream(codec, self._rate, options)
        assert isinstance(stream, VideoStream)
        context = stream.codec_context
        context.width, context.height, context.time_base = frame.width, frame.height, tick
        context.thread_type = "AUTO"
        if self._is_lossless:
            context.pix_fmt, context.color_range = lossless, ColorRange.JPEG
            return stream
        context.pix_fmt = "yuv420p"
        context.colorspace, context.color_range = BT709, ColorRange.MPEG
        context.color_primaries, context.color_trc = BT709, SRGB
        if container == "mp4" and (frame.width % 2 or frame.height % 2):
            context.pix_fmt = "yuv444p"
            self._warn(
                f"{self.path.name}: H.264 keeps an odd size only as 4:4:4, which some players "
                "cannot show. Make the sizes even, or write .webm."
            )
        return stream

    def close(self) -> None:
        try:
            with writing(self.path):
                while self._waiting:
                    self._waiting.popleft().result()
                if self._container:
                    self._container.mux(self._stream.encode())
                    self._container.close()
                    self._container = None
                    check_room(self._name)
            self._draft.close()
        finally:
            self.discard()

    def discard(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        container, self._container = self._container, None
        if container:
            with suppress(av.FFmpegError):
                container.close()
        self._draft.__exit__(GeneratorExit, GeneratorExit(), None)
