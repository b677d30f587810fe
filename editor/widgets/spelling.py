"""Amounts as the panels write them."""

import time


def spell_bytes(count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1024
    return f"{count:.3g} GiB"


def spell_moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("ch", "ss")) else "s"
    return f"{count:,} {noun}{plural * (count != 1)}"


def sentence(text: str) -> str:
    """An error's reason, standing by itself."""
    return text[:1].upper() + text[1:]
