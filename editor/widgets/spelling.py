"""Amounts as the panels write them."""

import time


def spell_bytes(count: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if count < 1024:
            return f"{count:.{3 if count < 999.5 else 4}g} {unit}"
        count /= 1024
    return f"{count:.3g} GiB"


def spell_moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("ch", "ss")) else "s"
    return f"{count:,} {noun}{plural * (count != 1)}"
