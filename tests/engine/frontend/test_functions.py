"""Each line is traced and compared with NumPy, and its graph is then run at another size."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.dtypes import admitted

LINES = """
-x ** 2 + (-x) ** 2 - (x - (y - 1)) / (2 * (y + 3)) + 2 ** -x + (abs(x) ** 2) ** 0.5
(x > 0) & ~(y < 0.5) | (k == 2), (x > 0) == (y > 0), k // 2 % 3 << 1, np.logical_xor(x, k)
np.where(x > 0, np.sqrt(abs(x)), np.inf), np.clip(x, None, 0.5), x.clip(-1, y + 9), x.round(1)
np.arctan2(x, y) + np.hypot(x, y) + np.log1p(abs(x)) + np.degrees(x) + np.sinc(x) + np.arcsinh(x)
np.fmod(x, 2), np.copysign(x, y), np.logaddexp(x, y), np.nan_to_num(x / (y > 0))
np.angle(np.exp(1j * x) * (2 - 1j)), np.select([x > 1, x > 0], [y, 2], -1), np.isclose(x, y, 1)
x.var(0, ddof=1, keepdims=True), x[x > 0].std(ddof=1)
x.sum(), x.mean(0), x.max(axis=1, keepdims=True), x.std(ddof=1), x.var((0, 1)), np.ptp(k, 0)
x.argmax(), np.argmin(x, 1), (x > 0).any(0), np.count_nonzero(k), np.add.reduce(x), k.sum(1)
np.median(x, 1), np.percentile(x, [5, 90]), np.quantile(x, 0.3, 0), np.average(x, 1, abs(y[0]))
np.cumsum(k), x.cumsum(1), np.maximum.accumulate(x), np.diff(x, 2), np.diff(k, axis=0, prepend=0)
*np.gradient(x), np.gradient(k, 0.5, axis=1, edge_order=2), np.trapezoid(x)
np.sort(x, 0), np.argsort(x), np.sort(k, None), *np.unique(k, return_counts=True)
*np.histogram(x, 4, (-2, 2)), *np.histogram(x, 3, (y.min(), y.max()), True)
np.bincount(k.ravel()), np.bincount(k[0], x[0], 9), np.rint(k), np.fabs(-k), np.fmax(x, y)
x[1:-1, ::-2], x[..., None], x[2], x[1, 2], x.T, x.reshape(-1), np.flip(x), np.rot90(x)
x[k[0] % 3], x[:, [2, 0]], x[k % 3, k - 2], x[1:, None, k[0]], c[:, k[0], 1], c[k[:, 0], :, 1]
x[x > 0], x[x[:, 0] > -1], c[x > 0], x[:, y[0] > 0], x[x > 0].mean(), *np.nonzero(x > 0)
np.isin(k, [1, 3]), *np.histogram2d(x[0], y[0], 2), np.roll(np.roll(x, 1, 0), -1, 1) + y
np.lib.stride_tricks.sliding_window_view(x, (2, 3)), np.arange(k.max(), like=k)
np.take(x, k, 1), np.take_along_axis(x, np.argsort(y, 1), 1), np.argwhere(k)
np.stack([x, y], -1), np.concatenate([x, k], 1), np.vstack([x, y[0]]), np.dstack([c, x])
np.pad(x, 2, "reflect"), np.pad(np.dstack([x, y]), 1), np.pad(k, ((1, 0), (0, 2)), "edge")
np.roll(x, 1, 0) - np.roll(x, (2, -1), (0, 1)), np.roll(x, 3), np.roll(x[0], 1) * 2 + y
np.repeat(x, 2, 0), np.repeat(x[0], k[0]), np.tile(x[0], (2, 2)), np.moveaxis(c, -1, 0)
x @ y.T, c @ [0.2, 0.7, 0.1], np.outer(x[0], y[0]), np.einsum("ij,ijc->ci", x, c), np.cross(c, c**2)
np.linalg.norm(x), np.linalg.norm(c, axis=-1), np.linalg.norm(x, 1), np.cov(x), np.corrcoef(x, y)
np.fft.fftshift(np.fft.fft2(x)), np.fft.ifft(np.fft.ifftshift(x, 1), norm="ortho"), np.fft.rfft(x)
np.fft.irfft2(np.fft.rfft2(x)), np.triu(x, 1), np.polyval([1, 2, 3], x), *np.meshgrid(x[0], y[1])
np.zeros_like(x), np.ones_like(x, int), np.full_like(k, 2.5), x.astype(int), k.astype("f4") / 3
""".strip().splitlines()
READING_SHAPES = """
x.reshape(x.shape[::-1]), np.squeeze(x[:1]), *np.split(c, 3, 2), np.trace(x), x / x.size
np.fft.fft(x, 12), np.fft.irfft(np.fft.rfft(x), x.shape[1]), x * np.linspace(0, 1, x.shape[1])
np.interp(x, np.sort(y[0]), y[1]), np.searchsorted(np.sort(y[0]), x), np.digitize(x, [1, 0, -1])
*(np.convolve(x[0], y[1, :n], mode) for mode in ("full", "same", "valid") for n in (3, 4))
""".strip().splitlines()
WRITES = [
    "x[1:-1, 1:-1] = y[:-2, 2:]; x[0] = 1; x[::2, ::-2] += 3; x[:, -1] = x[:, -2]; x *= 2",
    "x[x < 0] = 0; x[y > 0] *= y[y > 0]; x[k == 1] = np.sort(y[k == 1]); x[:, y[0] > 0] = 5",
    "c[x > 0] = [1, 2, 3]; c[y > 0, 1] = x[y > 0]; c[..., 0] /= 2; c[x < 0] *= 2; x = c",
    "x[[0, 2]] = y[:2]; x[:, [3, 1]] = y[:, :2]; x[[1, 2], [0, 3]] = 7; np.add.at(x, (k, k), y)",
    "k[0] = x[0] * 3; k[k > 2] = 1.9; np.maximum(k, 0, out=k); k[...] = k[0]; x = k",
    "total = np.zeros(()); total = total + x; row = (x * 2)[0]; row[1] = 0; x = total + row",
]


def arguments(rows, columns):
    random = np.random.default_rng(rows)
    x, y = random.normal(size=(2, rows, columns)).astype(np.float32)
    k = random.integers(0, 5, (rows, columns), np.int32)
    return {"x": x, "y": y, "k": k, "c": random.random((rows, columns, 3), np.float32)}


def assert_same(ours, theirs):
    assert len(ours) == len(theirs)
    for number, (own, expected) in enumerate(zip(ours, theirs, strict=True)):
        assert own.shape == np.shape(expected), number
        assert own.dtype.kind == admitted(np.asarray(expected).dtype).kind, number
        np.testing.assert_allclose(own, expected, 2e-4, 2e-5, err_msg=f"result {number}")


def compared(body):
    """Check a function, and give its graph and NumPy's results for other arguments."""
    space = {"np": np}
    exec(f"def function(x, y, k, c):\n    {body}", space)
    function = kw.jit(space["function"])
    with np.errstate(all="ignore"):
        assert_same(function(**arguments(5, 7)), space["function"](**arguments(5, 7)))
        expected = space["function"](**arguments(8, 6))
    return kw.Graph.from_dict(function.graph(**arguments(5, 7)).to_dict()), expected


def in_order(result):
    return [result[name] for name in sorted(result, key=lambda name: (len(name), name))]


@pytest.mark.parametrize("line", LINES)
def test_a_line_gives_what_numpy_does_at_any_size(line):
    graph, expected = compared(f"return {line},")
    assert_same(in_order(graph.run(arguments(8, 6))), expected)


@pytest.mark.parametrize("line", WRITES)
def test_assignments_do_too(line):
    graph, expected = compared(f"x, k, c = x.copy(), k.copy(), c.copy(); {line}; return x,")
    assert_same(in_order(graph.run(arguments(8, 6))), expected)


@pytest.mark.parametrize("line", READING_SHAPES)
def test_a_line_that_reads_a_shape_refuses_other_sizes(line):
    graph, _ = compared(f"return {line},")
    with pytest.raises(kw.NodeError, match="made for the shape 5×7"):
        graph.run(arguments(8, 6))
