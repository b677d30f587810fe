"""Arrays from and to files. Each format is one library's work, imported on first use."""

from .animation import Animation, animation, is_animation
from .formats import check_writable, read, read_picture, write
from .loaded import Loaded
from .paths import inside, located

__all__ = [
    "Animation",
    "Loaded",
    "animation",
    "check_writable",
    "inside",
    "is_animation",
    "located",
    "read",
    "read_picture",
    "write",
]
