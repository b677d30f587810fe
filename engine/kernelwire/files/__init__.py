"""Arrays from and to files. Each format is one library's work, imported on first use."""

from . import video
from .animation import Animation, film, is_animation
from .films import Film
from .formats import check_writable, is_dataset, read, read_picture, write
from .loaded import Loaded
from .paths import inside, located, stem_of, suffix_of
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
    "is_dataset",
    "located",
    "read",
    "read_picture",
    "stem_of",
    "suffix_of",
    "video",
    "write",
]
