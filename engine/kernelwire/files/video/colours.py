"""A decoded frame as an upright gray, RGB or RGBA picture at full range."""

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from ...dtypes import Array
from .library import check_frame_size

# Without the last two, white comes out as 253 and colour in blocks.
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
# The shares of red and blue in luma, by a matrix's number in ITU-T H.273. Any other is BT.601.
LUMA = {1: (0.2126, 0.0722), 4: (0.3, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
BT601 = (0.299, 0.114)


def pixels_of(frame: VideoFrame, reformatter: VideoReformatter) -> Array:
    """Samples of 8 bits, or of 16 if the frame has more than 8."""
    check_frame_size(frame.height, frame.width)
    layout, parts = frame.format, frame.format.components
    has_alpha = any(part.is_alpha for part in parts) and not layout.has_palette
    is_deep = parts[0].bits > 8

    def converted(name: str, range: int | None = None) -> VideoFrame:
        return reformatter.reformat(
            frame,
            format=name,
            src_color_range=frame.color_range,
            dst_color_range=range,
            interpolation=EXACT,
            threads=1,
        )

    if is_deep and layout.name.startswith("yuv"):
        planar = f"yuv{'a' if has_alpha else ''}444p{parts[0].bits}le"
        return _upright(_from_deep_yuv(converted(planar, frame.color_range), frame), frame)
    if has_alpha:
        name = "rgba64le" if is_deep else "rgba"
    elif layout.name.startswith("gray"):
        name = "gray16le" if is_deep else "gray"
    else:
        name = "rgb48le" if is_deep else "rgb24"
    return _upright(converted(name).to_ndarray(), frame)


def _from_deep_yuv(planar: VideoFrame, tagged: VideoFrame) -> Array:
    """FFmpeg's own way to 16-bit RGB misses white by four codes, and gets some colours wrong."""
    bits, height, width = planar.format.components[0].bits, planar.height, planar.width
    y, cb, cr, *alpha = (
        np.frombuffer(memoryview(plane), "<u2").reshape(height, -1)[:, :width].astype(np.float32)
        for plane in planar.planes
    )
    unit, top = 2 ** (bits - 8), 2**bits - 1
    is_full = tagged.color_range == ColorRange.JPEG
    black, span, swing = (0, top, top) if is_full else (16 * unit, 219 * unit, 224 * unit)
    red, blue = LUMA.get(tagged.colorspace, BT601)
    y = (y - black) / span
    r = y + (cr - 128 * unit) * ((2 - 2 * red) / swing)
    b = y + (cb - 128 * unit) * ((2 - 2 * blue) / swing)
    g = (y - red * r - blue * b) / (1 - red - blue)
    levels = np.stack([r, g, b, *(plane / top for plane in alpha)], axis=-1)
    samples: Array = (levels.clip(0, 1) * 65535 + 0.5).astype(np.uint16)
    return samples


def _upright(pixels: Array, frame: VideoFrame) -> Array:
    """Turned and mirrored as the display matrix says, which is how a phone stores portraits."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return pixels
    # It takes (x, y) to (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
