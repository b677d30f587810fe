"""A short name for a value, by its `repr`."""

from hashlib import blake2b


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()
