"""Checked mode's search for the node where a NaN or an infinity first appears."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ..dtypes import UINT32, Array, DType, stored
from ..ir.buffer import Buffer, Form, constant
from ..ir.terms import Operand
from ..kernel.coverage import cover
from ..kernel.kernel import Kernel, Status, Update
from ..kernel.trace import current, zeros
from ..user.text.layout import tight

FINITE = Kernel("finite.comp")

# Their own nodes are watched, one by one.
_HOLDERS = ("subgraph", "repeat")
_EXPONENTS = {"f4": [0x7F800000], "c8": [0x7F800000] * 2, "f8": [0, 0x7FF00000]}


def watch(inputs: Mapping[str, Operand], outputs: Mapping[str, Buffer]) -> None:
    """Warn if an output of the running node is not finite although all of its inputs are."""
    frame = current().frame
    watched = {port: b for port, b in outputs.items() if port in frame.wanted and _has_floats(b)}
    numbers = [value for value in inputs.values() if isinstance(value, float)]
    if not watched or frame.type in _HOLDERS or not np.isfinite(numbers).all():
        return
    before = zeros(Form((2,), UINT32))
    for buffer in inputs.values():
        if isinstance(buffer, Buffer) and _has_floats(buffer):
            before = _count(buffer, Update(before))
    for port, buffer in watched.items():
        _count(
            buffer, Status(2, partial(_judge, port, buffer.form, frame.not_finite)), before=before
        )


def _masks(dtype: DType) -> Array:
    """For each word of an element, the bits that are all set when it is not finite, or 0."""
    masks = np.zeros(stored(dtype).itemsize // 4, UINT32)
    for slot in tight(dtype):
        for word, mask in enumerate(_EXPONENTS.get(slot.dtype.str[1:], [])):
            masks[slot.offsets() // 4 + word] = mask
    return masks


def _has_floats(buffer: Buffer) -> bool:
    return bool(buffer.size and _masks(buffer.dtype).any())


def _count(buffer: Buffer, found: Update | Status, **more: Buffer) -> Buffer:
    masks, words = _masks(buffer.dtype), buffer.view((buffer.nbytes // 4,), UINT32)
    kernel = FINITE.using(is_output=bool(more))
    arguments = {"words": words, "masks": constant(masks), "width": len(masks), **more}
    return next(iter(kernel(cover(words.size), found=found, **arguments)), buffer)


def _judge(port: str, form: Form, where: Callable[[], str], found: Array) -> str | None:
    if not found[0]:
        return None
    first = [int(index) for index in np.unravel_index(~found[1], form.shape)]
    return (
        f"a NaN or an infinity first appears here: {port} has {found[0]:,}, the first at {first}. "
        f"{where()}"
    ).strip()
