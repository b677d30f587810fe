"""The one door for data: whatever a user gives becomes an array with its meaning.

`input`, `image`, `run_node`, `Launcher`, `upload` and Dask tiles all call `receive`, so the same
data gives the same answer by any of them. It works in three steps, all on the host:

1. The form (`objects.py`, or a reader of `files/`) becomes a `Loaded`: an array, and what the
   form says beside the numbers, such as which axis holds channels.
2. The request picks columns (`tables.py`) or settles a picture's range (`pictures.py`).
3. The type becomes one that a buffer can hold. Whatever that loses is among the warnings.

The result is a `Loaded` again, so what a reader learns about its data passes through untouched.
Types of 8 and 16 bits stay as they came, since that is what scales a picture; the upload widens
them. An array that needs none of this is neither copied nor read. One in CUDA's memory that needs
no more than widening stays on the card (`devices.py`).
"""

from .devices import on_card
from .door import load, open_video, receive
from .objects import is_literal
from .pictures import has_channels, levels_of, needs_levels
from .request import Request
from .tables import pick

__all__ = [
    "Request",
    "has_channels",
    "is_literal",
    "levels_of",
    "load",
    "needs_levels",
    "on_card",
    "open_video",
    "pick",
    "receive",
]
