"""Values as a person reads, types and scrubs them."""

import ast
import json
import math
import re
from collections.abc import Sequence
from typing import Any, get_origin

import numpy as np

from kernelwire.errors import GraphError

from ..engine import Param, Range, from_json, to_json
from .formatting import listed

# A drag of this many pixels crosses a slider's range.
SLIDER_PIXELS = 200
PIXELS_A_UNIT = 6
# The items of a list that a field shows.
MOST_BRIEF = 12
# The lengths of a list that is dragged by component.
VECTOR_SIZES = (2, 3, 4)
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def shortest(value: Any) -> Any:
    """The value with each fraction that came from a float32 in its fewest digits, such as 0.7."""
    if isinstance(value, list):
        return list(map(shortest, value))
    if isinstance(value, float) and 0 < abs(value) < 2**23 and float(np.float32(value)) == value:
        return float(str(np.float32(value)))
    return value


def format_value(value: Any) -> str:
    """The text that `parsed` turns back into this value, or into the same float32."""
    value = shortest(to_json(value))
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and len(value) > 1 and all(map(is_number, value)):
        return ", ".join(map(repr, value))
    if isinstance(value, list) and len(value) > 1 and all(map(_is_name, value)):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _is_name(value: object) -> bool:
    return isinstance(value, str) and value.isidentifier() and _literal(value) == value


def brief(value: Any) -> str:
    """The value in a few letters, for a field on a node."""
    if isinstance(value, float):
        text = f"{value:.6g}"
        return f"{text}.0" if text.lstrip("-").isdigit() else text
    if isinstance(value, dict) and "value" in value:
        return brief(value["value"])
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], list):
            return f"{len(value)}×{len(value[0])} values"
        return listed([brief(item) for item in value[: MOST_BRIEF + 1]], MOST_BRIEF)
    return " ".join(format_value(value)[:200].split())


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def takes_lists(param: Param) -> bool:
    parts = param.parts
    return any(part is Any or (get_origin(part) or part) in (list, tuple) for part in parts)


def parsed(text: str, param: Param | None = None) -> Any:
    """The value that was typed for a parameter or, with none, for an input. Nothing is None."""
    if not text.strip():
        return None
    if param is None:
        value = _literal(text)
        if value is not None:
            from_json(value)
        # A bare "nan" would be read as a wire.
        return {"value": value} if isinstance(value, str) else value
    named = any(isinstance(choice, str) for choice in param.choices)
    wordy = named or param.widget in ("text", "code", "file")
    as_list = text.lstrip().startswith("[") and takes_lists(param)
    value = text if wordy and not as_list else _literal(text)
    if value is None:
        return None
    try:
        param.validate(value)
    except GraphError as error:
        # One number or name may stand for a list of one, as in a shape of 100.
        try:
            param.validate([value])
        except GraphError:
            raise error from None
        return [value]
    return value


def _literal(text: str) -> Any:
    """JSON or Python, or words parted by commas, spaces or ×."""
    text = text.strip().replace("−", "-")
    for read in (int, float, json.loads, _python):
        try:
            # The round trip turns tuples into lists, and refuses what a file could not hold.
            return json.loads(json.dumps(to_json(read(text))))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    if "[" in text[1:] or "{" in text:
        raise GraphError(f"{text[:40]} cannot be read. Check its brackets, commas and quotes.")
    words = re.split(r"\s*[,×]\s*|(?<=\d)\s*x\s*(?=-?\d)|\s+", text.strip("[]() "))
    if len(words) > 1:
        return [_literal(word) for word in words if word]
    return _WORDS.get(text.lower(), text)


def _python(text: str) -> Any:
    """A Python literal, in which nan and inf may stand without quotes."""
    return ast.literal_eval(
        text if {*text} & {*"'\""} else re.sub(r"-?\b(nan|inf)\b", r"'\g<0>'", text)
    )


def scrubbed(start: float, pixels: float, whole: bool, ends: Range | None) -> float:
    """Where a drag takes a number. It stops at the ends of a range that it began within."""
    if whole:
        span = ends.high - ends.low if ends else 0
        value: float = round(start + pixels * max(span / SLIDER_PIXELS, 1 / PIXELS_A_UNIT))
    else:
        span = abs(ends.high - ends.low) if ends else 0
        step = min(max(span or 2 * abs(start) or 2, 1e-30), 1e30) / SLIDER_PIXELS
        # One digit more than a pixel is worth, for a fine drag.
        value = round(float(start + pixels * step), 1 - math.floor(math.log10(step)))
    if ends and ends.low <= start <= ends.high:
        value = min(max(value, ends.low), ends.high)
    return round(value) if whole else float(value)


def is_vector(value: Any, sizes: tuple[int, ...] = VECTOR_SIZES) -> bool:
    is_list = isinstance(value, list | tuple) and len(value) in sizes
    return is_list and all(is_number(n) and abs(n) < 1e38 and math.isfinite(n) for n in value)


def to_bytes(color: Sequence[float]) -> tuple[int, int, int, int]:
    red, green, blue, alpha = (round(255 * min(max(n, 0), 1)) for n in (*color, 1)[:4])
    return red, green, blue, alpha


def to_hex(color: Sequence[float]) -> str:
    """With the gain of a colour that is brighter than white."""
    gain = max(*color[:3], 1)
    digits = bytes(to_bytes([*(n / gain for n in color[:3]), *color[3:]])[: len(color)]).hex()
    return f"#{digits.upper()} × {gain:.3g}" if gain > 1 else f"#{digits.upper()}"


def parsed_color(text: str, old: Sequence[float], with_alpha: bool = False) -> list[float]:
    """#RGB, #RRGGBB or #RRGGBBAA, or numbers of which 1 is full. With no alpha, the old stays."""
    text = text.strip()
    numbers: Any
    if re.fullmatch(r"#[\da-f]{3}|#?([\da-f]{6}|[\da-f]{8})", text, re.I | re.A):
        digits = text.removeprefix("#")
        digits = "".join(digit * 2 for digit in digits) if len(digits) == 3 else digits
        numbers = [round(byte / 255, 4) for byte in bytes.fromhex(digits)]
    else:
        try:
            numbers = parsed(text)
        except GraphError:
            numbers = []
        numbers = [numbers] * 3 if is_vector([numbers], (1,)) else numbers
    if not is_vector(numbers, (3, 4) if with_alpha or len(old) == 4 else (3,)):
        raise GraphError("give red, green and blue, such as 1, 0.5, 0 or #FF8000.")
    return [float(number) for number in (*numbers, *old[len(numbers) :])]
