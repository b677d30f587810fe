"""Names that are free in another language and taken in GLSL, such as `output` or `buffer`.

They get a prefix in the text for the driver, and lose it wherever a user sees them.
"""

_PREFIX = "kw_named_"


def escaped(name: str) -> str:
    return _PREFIX + name


def shown(text: str) -> str:
    """An identifier, or any text with identifiers in it, in the user's own names."""
    return text.replace(_PREFIX, "")
