"""What the reader and the writer share: the formats, the limits, and the name for FFmpeg."""

from importlib.util import find_spec
from pathlib import Path

from ...errors import FileError

READABLE = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".mts", ".ogv")
WRITABLE = (".mp4", ".webm", ".mkv")
# 8192×8192, and the longest side that the common codecs allow.
MAX_PIXELS, MAX_SIDE = 2**26, 16384
# So many frames wait between the GPU's thread and the codec's.
AHEAD = 3


def check_installed() -> None:
    if find_spec("av") is None:
        raise FileError("video needs PyAV. Install it with: pip install 'kernelwire[video]'")


def check_frame_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS or max(height, width) > MAX_SIDE:
        raise FileError(
            f"its frames are {height:,}×{width:,}, and the limit is {MAX_PIXELS:,} pixels, with "
            f"at most {MAX_SIDE:,} on a side."
        )


def address(path: Path) -> str:
    """A name that FFmpeg takes for a local file, even if it has a colon in it."""
    return f"file:{path.absolute()}"
