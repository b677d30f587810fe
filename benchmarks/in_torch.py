"""The rows in PyTorch, written so that `torch.compile` can make each one kernel, or two."""

from collections.abc import Callable, Sequence
from functools import cache
from math import exp
from typing import Any

try:
    import torch
except ImportError:  # Without a GPU the peers are NumPy and SciPy.
    torch = None


def has_cuda() -> bool:
    return torch is not None and bool(torch.cuda.is_available())


def chain(x: Any) -> Any:
    return torch.clamp_max(torch.sqrt(torch.abs(torch.sin(x * 1.5 + 0.25))) - 0.5, 0.4) * 2.0


def total(x: Any) -> Any:
    return x.sum()


def argmax(x: Any) -> Any:
    return x.argmax()


def scan(x: Any) -> Any:
    return torch.cumsum(x, 0, dtype=torch.int32)


def compact(x: Any, mask: Any) -> Any:
    return x[mask]


def histogram(x: Any) -> Any:
    return torch.histc(x, 256, 0, 1)


def sort(x: Any) -> Any:
    return torch.sort(x).values


def softmax(x: Any) -> Any:
    return x.softmax(1)


def _standardised(x: Any, axes: tuple[int, ...]) -> Any:
    deviation, mean = torch.std_mean(x, axes, correction=0, keepdim=True)
    return (x - mean) / deviation


def standardised_rows(x: Any) -> Any:
    return _standardised(x, (1,))


def standardised_channels(x: Any) -> Any:
    return _standardised(x, (0, 1))


def root_over(a: Any, b: Any) -> Any:
    return a.sqrt() / b


def _moved(x: Any, shift: int, axis: int) -> Any:
    """Each element's neighbour, with SciPy's reflection. The compiler inlines the index."""
    size = x.shape[axis]
    index = torch.arange(size, device=x.device) + shift
    index = torch.where(
        index < 0, -1 - index, torch.where(index >= size, 2 * size - 1 - index, index)
    )
    return x.index_select(axis, index) if shift else x


def convolve(weights: Sequence[Sequence[float]], x: Any) -> Any:
    return sum(
        weight * _moved(_moved(x, 2 - row, 0), 2 - column, 1)
        for row, line in enumerate(weights)
        for column, weight in enumerate(line)
    )


_BELL = [exp(-(offset**2) / 32) for offset in range(-16, 17)]
GAUSSIAN = [value / sum(_BELL) for value in _BELL]


def gaussian(x: Any) -> Any:
    for axis in (0, 1):
        x = sum(weight * _moved(x, tap - 16, axis) for tap, weight in enumerate(GAUSSIAN))
    return x


def by_conv2d(*windows: Any) -> Callable[[Any], Any]:
    """Correlates each channel with the windows in turn, in float32, by cuDNN's quickest way."""

    @cache
    def weights(channels: int) -> list[Any]:
        torch.backends.cudnn.benchmark, torch.backends.cudnn.allow_tf32 = True, False
        return [torch.tensor(w.copy()).cuda().repeat(channels, 1, 1, 1) for w in windows]

    def run(x: Any) -> Any:
        planes = torch.atleast_3d(x).permute(2, 0, 1)[None]
        for each in weights(planes.shape[1]):
            planes = torch.nn.functional.conv2d(planes, each, padding="same", groups=len(each))
        return planes[0].permute(1, 2, 0).reshape(x.shape)

    return run


def _sorted(a: Any, b: Any, c: Any) -> tuple[Any, Any, Any]:
    low, high = torch.minimum(a, b), torch.maximum(a, b)
    middle = torch.maximum(low, torch.minimum(high, c))
    return torch.minimum(low, c), middle, torch.maximum(high, c)


def median(x: Any) -> Any:
    rows = [_sorted(*(_moved(_moved(x, r, 0), c, 1) for c in (-1, 0, 1))) for r in (-1, 0, 1)]
    lows, middles, highs = zip(*rows, strict=True)
    return _sorted(_sorted(*lows)[2], _sorted(*middles)[1], _sorted(*highs)[0])[1]


def gray_scott(u: Any, v: Any) -> tuple[Any, Any]:
    def laplacian(f: Any) -> Any:
        return f.roll(1, 0) + f.roll(-1, 0) + f.roll(1, 1) + f.roll(-1, 1) - 4 * f

    uvv = u * v * v
    return u + 0.16 * laplacian(u) - uvv + 0.035 * (1 - u), v + 0.08 * laplacian(v) + uvv - 0.1 * v
