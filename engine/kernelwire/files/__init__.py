"""Arrays from and to files. Each format is one library's work, imported on first use."""

from .animation import Animation, is_animation
from .formats import check_writable, read, read_picture, write
from .loaded import Loaded
from .paths import inside, located
from .samples import as_levels

__all__ = [
    "Animation",
    "Loaded",
    "as_levels",
    "check_writable",
    "inside",
    "is_animation",
    "located",
    "read",
    "read_picture",
    "write",
]
