"""Users' names that GLSL cannot have as they are: `output`, `buffer`, or one that is used twice.

They get a prefix with a number in the text for the driver, and lose it wherever a user sees them.
"""

import re

# No underscore follows the number, since a name may start with one and two in a row are reserved.
_PREFIX = re.compile(r"\bkw_\d+")


def escaped(name: str, number: int = 0) -> str:
    return f"kw_{number}{name}"


def shown(text: str) -> str:
    """An identifier, or any text with identifiers in it, in the user's own names."""
    return _PREFIX.sub("", text)
