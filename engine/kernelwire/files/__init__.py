"""Arrays from and to files. Each format is one library's work, imported on first use."""

from . import video
from .animation import Animation, film, is_animation
from .films import Film
from .formats import check_writable, read, read_picture, write
from .loaded import Loaded
from .paths import inside, located
from .samples import as_levels

__all__ = [
    "Animation",
    "Film",
    "Loaded",
    "as_levels",
    "check_writable",
    "film",
    "inside",
    "is_animation",
    "located",
    "read",
    "read_picture",
    "video",
    "write",
]
