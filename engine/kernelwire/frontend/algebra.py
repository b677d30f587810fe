"""NumPy's products of vectors and matrices, norms and convolution."""

from string import ascii_letters
from typing import Any

import numpy as np

from .array import TracedArray, array_of, static, traced_size, translates, value_of
from .indexing import positions
from .shapes import axes_of
from .steps import node
from .values import Value, refusal


@translates(np.matmul, np.linalg.matmul)
def matmul(a: Any, b: Any) -> Value:
    return node("matmul", {"a": value_of(a), "b": value_of(b)})


@translates(np.dot)
def dot(a: Any, b: Any) -> Any:
    if not np.ndim(a) or not np.ndim(b):
        return a * b
    return matmul(a, b) if np.ndim(b) <= 2 else tensordot(a, b, (-1, -2))


@translates(np.vdot)
def vdot(a: Any, b: Any) -> Any:
    return (np.conj(np.ravel(a)) * np.ravel(b)).sum()


@translates(np.inner)
def inner(a: Any, b: Any) -> Any:
    return tensordot(a, b, (-1, -1)) if np.ndim(a) and np.ndim(b) else a * b


@translates(np.outer)
def outer(a: Any, b: Any) -> Any:
    return np.ravel(a)[:, None] * np.ravel(b)


@translates(np.cross)
def cross(a: Any, b: Any, *, axis: int = -1) -> Any:
    a, b = (np.moveaxis(array_of(x), axis, -1) for x in (a, b))
    if a.value.shape[-1] != 3 or b.value.shape[-1] != 3:
        raise refusal("np.cross is offered for vectors of 3.")
    pairs = (1, 2), (2, 0), (0, 1)
    return np.stack([a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in pairs], axis)


@translates(np.tensordot)
def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    a, b, axes = array_of(a), array_of(b), static(axes, "axes")
    left, right = (list(range(-axes, 0)), list(range(axes))) if isinstance(axes, int) else axes
    ours, theirs = ascii_letters[: a.ndim], list(ascii_letters[a.ndim : a.ndim + b.ndim])
    for i, j in zip(axes_of(left, a.ndim), axes_of(right, b.ndim), strict=True):
        theirs[j] = ours[i]
    return einsum(f"{ours},{''.join(theirs)}", a, b)


@translates(np.einsum)
def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    """A product over all the letters, which fuses into the sum over those that are left out."""
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    arrays, words = [array_of(x) for x in operands], given.split(",")
    # The axes of `...` get digits for letters, counted from the last.
    spans = [
        x.ndim - len(word) + 3 if "..." in word else 0
        for x, word in zip(arrays, words, strict=True)
    ]
    digits = ["".join(map(str, range(span)))[::-1] for span in spans]
    words = [word.replace("...", own) for word, own in zip(words, digits, strict=True)]
    if not arrow:
        once = sorted(letter for letter in given if letter.isalpha() and given.count(letter) == 1)
        wanted = "..." + "".join(once)
    wanted = wanted.replace("...", max(digits, key=len))
    letters = list(dict.fromkeys(wanted + "".join(words)))
    product = None
    for x, word in zip(arrays, words, strict=True):
        if len(set(word)) != x.ndim:
            raise refusal("np.einsum is offered with one letter for each axis, and none twice.")
        ordered = x.transpose([word.index(letter) for letter in letters if letter in word])
        factor = ordered[tuple(slice(None) if letter in word else None for letter in letters)]
        product = factor if product is None else product * factor
    assert product is not None
    summed = tuple(range(len(wanted), len(letters)))
    return product.sum(summed).astype(product.dtype) if summed else product


@translates(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    ord, axes = static(ord, "ord"), axes_of(axis, x.ndim)
    x = x if x.dtype.kind in "fc" else x.astype(np.float32)
    if ord is None or ord == ("fro" if len(axes) == 2 else 2):
        return np.sqrt(((abs(x) if x.dtype.kind == "c" else x) ** 2).sum(axis, keepdims=keepdims))
    if len(axes) == 2 and ord in (1, -1, np.inf, -np.inf):
        sums = abs(x).sum(axes[abs(ord) != 1], keepdims=True)
        return (sums.max if ord > 0 else sums.min)(axes, keepdims=keepdims)
    if len(axes) != 1 or isinstance(ord, str):
        raise refusal(f"the norm {ord!r} over {len(axes)} axes is not offered.")
    if np.isinf(ord):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    if ord in (0, 1):
        return (abs(x) if ord else (x != 0) * 1.0).sum(axis, keepdims=keepdims)
    return (abs(x) ** ord).sum(axis, keepdims=keepdims) ** (1 / ord)


@translates(np.diagonal)
def diagonal(a: Any) -> Any:
    if a.ndim != 2:
        raise refusal("np.diagonal and np.trace are offered for one matrix.")
    steps = np.arange(min(a.shape), like=a)
    return a.view(a[steps, steps].value)


@translates(np.trace)
def trace(a: Any) -> Any:
    return diagonal(a).sum()


@translates(np.tril)
def tril(m: Any, k: int = 0) -> Any:
    return np.where(positions(m.value, -1) <= positions(m.value, -2) + k, m, m.dtype.type(0))


@translates(np.triu)
def triu(m: Any, k: int = 0) -> Any:
    return np.where(positions(m.value, -1) >= positions(m.value, -2) + k, m, m.dtype.type(0))


@translates(np.cov)
def cov(m: Any, y: Any = None, rowvar: bool = True, bias: bool = False) -> Any:
    parts = [np.atleast_2d(array_of(x)) for x in (m, y) if x is not None]
    parts = [
        x if rowvar or np.ndim(own) == 1 else x.T for x, own in zip(parts, (m, y), strict=False)
    ]
    rows = np.concatenate(parts) if y is not None else parts[0]
    centred = rows - rows.mean(1, keepdims=True)
    count = traced_size(rows, 1)
    matrix = centred @ np.conj(centred).T / (count - (not bias))
    return matrix[0, 0] if y is None and np.ndim(m) == 1 else matrix


@translates(np.corrcoef)
def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    matrix = cov(x, y, rowvar)
    if not matrix.ndim:
        return matrix / matrix
    steps = positions(matrix.value, 1)
    spread = np.sqrt(matrix[steps, steps])
    return np.clip(matrix / spread[:, None] / spread, -1, 1)


@translates(np.polyval)
def polyval(p: Any, x: Any) -> Any:
    first, *others = p
    total = first if others else first + np.zeros_like(x)
    for coefficient in others:
        total = total * x + coefficient
    return total


@translates(np.convolve)
def convolve(a: Any, v: Any, mode: str = "full") -> Any:
    a, v = sorted((array_of(a), array_of(v)), key=lambda x: -x.value.form.size)
    width = len(v)
    if a.ndim != 1 or v.ndim != 1 or mode not in ("full", "same", "valid"):
        raise refusal("np.convolve takes two rows of numbers, and the mode full, same or valid.")
    padded = np.pad(a, (width // 2, (width - 1) // 2))
    inputs = {"x": value_of(padded), "weights": v.value}
    full = TracedArray(node("convolve", inputs, mode="constant"))
    before, after = {"full": (0, 0), "same": ((width - 1) // 2, width // 2)}.get(
        mode, (width - 1,) * 2
    )
    return full[before : -after or None].copy()
