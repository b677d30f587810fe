"""What `benchmarks.sweep` runs: every node that computes, over shapes, axes, types and windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

Shape = tuple[int, ...]

LINE, SQUARE, CUBE = (16_000_003,), (4096, 4096), (256, 256, 256)
ODD, SLAB, PHOTO = (4001, 4099), (31, 1001, 517), (2160, 3840, 3)
TALL, WIDE, TABLE = (5_000_011, 3), (3, 5_000_011), (1_000_003, 17)
EVERY = [LINE, SQUARE, ODD, TALL, WIDE, TABLE, CUBE, SLAB, PHOTO]
SOME = [LINE, ODD, TALL, WIDE, SLAB, PHOTO]
PLANES, GRIDS = [ODD, TABLE], [LINE, ODD, TABLE, SLAB]
NUMBERS = ["int32", "uint8", "float64", "int64"]


@dataclass(frozen=True)
class Case:
    """`ours`, `cupy` and `torch` are Python expressions; a peer with none is left out.

    They may use `x` and `y`, random arrays of the shape and type; `m`, a mask of that shape; and
    `i`, a random row number for each row. `node(type, **arguments)` is any of our nodes.
    """

    ours: str
    cupy: str
    torch: str
    shape: Shape
    dtype: str

    def __str__(self) -> str:
        return f"`{self.ours}`, {'×'.join(map(str, self.shape))} {self.dtype}"


def _each(
    ours: str,
    shapes: Sequence[Shape],
    dtypes: Sequence[str] = ("float32",),
    cupy: str | None = None,
    torch: str = "",
    **choices: Sequence[Any],
) -> Iterator[Case]:
    """A case for each shape, type and choice, and for each axis if the text has `{axis}`."""
    texts = ours, ours if cupy is None else cupy, torch
    for shape, dtype in product(shapes, dtypes):
        axes = range(len(shape)) if "{axis}" in ours else [0]
        for axis, *values in product(axes, *choices.values()):
            names = dict(zip(choices, values, strict=True), axis=axis, rank=len(shape))
            first, second, third = (text.format(**names) for text in texts)
            yield Case(first, second, third, shape, dtype)


def _elementwise() -> Iterator[Case]:
    yield from _each("x * y + 1", [LINE, TALL], ["float32", *NUMBERS, "complex64"])
    yield from _each("x {op} y", [ODD], ["float32", *NUMBERS], op=["+", "/", "//", "%", ">"])
    yield from _each("x * 2**40 // y", [ODD], ["int64"])
    functions = ["sqrt", "exp", "log", "sin", "tan", "arccos", "tanh", "cbrt", "log1p", "floor"]
    yield from _each("np.{f}(x)", [ODD], ["float32", "float64"], f=functions)
    pairs = ["power", "arctan2", "hypot", "maximum"]
    yield from _each("np.{f}(x, y)", [ODD], ["float32", "float64"], f=pairs)
    yield from _each("np.{f}(x)", [ODD], ["complex64"], f=["abs", "exp", "sqrt", "angle"])
    yield from _each("x {op} y", [ODD], ["bool"], op=["&"])
    yield from _each("np.where(m, x, y)", [ODD], ["float32", "uint8"])
    yield from _each("x - y[{part}]", [ODD, TALL, WIDE, SLAB, PHOTO], part=[":1", "..., :1"])
    yield from _each("x.astype('{to}')", [ODD], to=["int32", "uint8", "float64", "float16"])
    yield from _each("x + np.roll(x, 1, {axis}) + np.roll(x, -1, {axis})", [ODD, TALL, SLAB])


def _arrays() -> Iterator[Case]:
    yield from _each("np.roll(x, 2, {axis})", SOME)
    yield from _each("np.flip(x, {axis})", SOME, cupy="np.flip(x, {axis}).copy()")
    yield from _each("np.concatenate([x, y], {axis})", SOME, torch="torch.cat([x, y], {axis})")
    yield from _each("np.stack([x, y], {to})", [ODD, TALL], to=[0, -1])
    yield from _each("np.gradient(x, axis={axis})", [ODD, TALL, SLAB])
    yield from _each("np.pad(x, 2, '{mode}')", [LINE, ODD, SLAB], mode=["constant", "reflect"])
    yield from _each("x[{part}]", SOME, cupy="x[{part}].copy()", part=["::2", "..., 1:"])
    yield from _each("x.T", [ODD, TALL, WIDE, TABLE, SLAB], ["float32", "uint8"], "x.T.copy()")
    orders = ["0, 2, 1", "1, 0, 2", "2, 0, 1", "1, 2, 0"]
    moved = "x.transpose({order})"
    yield from _each(moved, [SLAB, PHOTO], cupy=moved + ".copy()", order=orders)
    yield from _each("x[i]", [LINE, ODD, TALL, TABLE], ["float32", "float64"], torch="x[i]")
    scattered = "node('scatter', x=x, indices=i, values=y, op='{op}')"
    yield from _each(scattered, [LINE, ODD, TALL], cupy="at(np.add, x, i, y)", op=["add"])
    yield from _each(scattered, [LINE], ["float64"], "at(np.add, x, i, y)", op=["add"])
    crowded = "node('scatter', x=x[:{count}], indices=i % {count}, values=y, op='add')"
    added = "at(np.add, x[:{count}], i % {count}, y)"
    yield from _each(crowded, [LINE], cupy=added, count=[100, 10_000, 1_000_000])
    yield from _each(scattered, [LINE], ["int32"], "at(np.maximum, x, i, y)", op=["max"])
    yield from _each(scattered, [LINE, ODD, TALL], cupy="assigned(x, i, y)", op=["set"])
    assigned = "node('assign', x=x, values=y[1:-1], index='1:-1')"
    yield from _each(assigned, [LINE, ODD, TALL], cupy="assigned(x, slice(1, -1), y[1:-1])")
    yield from _each("np.full_like(x, 2)", [ODD], ["float32", "float64"])
    yield from _each("np.arange(x.size, like=x)", [LINE], cupy="np.arange(x.size, dtype='i4')")
    made = "node('random', shape=x.shape, distribution='{kind}')"
    yield from _each(made, [ODD], cupy="", torch="torch.rand_like(x)", kind=["uniform"])
    yield from _each(made, [ODD], cupy="", torch="torch.randn_like(x)", kind=["normal"])


def _primitives() -> Iterator[Case]:
    along = "x.{op}({axis})"
    yield from _each(along, EVERY, torch=along, op=["sum", "argmax"])
    yield from _each("x.max({axis})", SOME, torch="x.amax({axis})")
    yield from _each("x.std({axis})", SOME, torch="x.std({axis}, correction=0)")
    yield from _each("x.sum({axis})", [LINE, ODD, TALL], NUMBERS, torch="x.sum({axis})")
    yield from _each("x.{op}({axis})", [LINE, ODD], ["bool"], torch=along, op=["sum", "any"])
    over = "x.mean({axes})"
    yield from _each(over, [SLAB, PHOTO], torch=over, axes=[(0, 1), (0, 2), (1, 2)])
    yield from _each("np.median(x, {axis})", SOME)
    yield from _each("x.cumsum({axis})", EVERY, torch="x.cumsum({axis})")
    yield from _each("x.cumsum({axis})", [LINE, ODD], ["float64", "int64"])
    yield from _each("np.sort(x, {axis})", EVERY, torch="x.sort({axis}).values")
    yield from _each("np.sort(x, {axis})", [LINE, ODD], NUMBERS, torch="x.sort({axis}).values")
    rows = [(2**24 // n, n) for n in (8, 100, 1000, 10_000, 100_000)]
    yield from _each("np.argsort(x)", [LINE, *rows], torch="x.argsort(stable=True)")
    yield from _each("x[m]", [LINE, ODD], ["float32", "uint8", "float64"], torch="x[m]")
    yield from _each("x[m[:, 0]]", [ODD, TALL, TABLE], torch="x[m[:, 0]]")
    counted = "np.histogram(x, {bins}, (0, 256))[0]"
    yield from _each(counted, [ODD], ["float32", "uint8", "float64"], bins=[4, 256, 65536])
    yield from _each("np.histogram(x, 256, (0, 1), weights=y)[0]", [LINE])
    yield from _each("np.bincount(x)", [LINE], ["int32"], torch="x.bincount()")
    yield from _each("np.unique(x)", [LINE], ["int32"], torch="x.unique()")
    repeated = "node('emit', x=x, counts=i % 3)"
    yield from _each(repeated, [LINE, TALL], cupy="", torch="x.repeat_interleave(i % 3, 0)")


def _filters() -> Iterator[Case]:
    names = ["uniform", "minimum"]
    yield from _each("nd.{f}_filter(x, {size})", GRIDS, f=names, size=[3, 9, 31])
    yield from _each("nd.{f}_filter1d(x, {size}, {axis})", SOME, f=names, size=[3, 65])
    yield from _each("nd.gaussian_filter(x, {sigma})", GRIDS, sigma=[0.7, 3, 20])
    yield from _each("nd.gaussian_filter1d(x, {sigma}, {axis})", SOME, sigma=[1, 10])
    yield from _each("nd.median_filter(x, {size})", GRIDS, size=[3, 4, 5])
    yield from _each("nd.median_filter(x, {size})", [LINE, ODD], size=[9, 15])
    yield from _each("nd.median_filter(x, {size})", [SLAB, PHOTO], size=[(3, 3, 1), (1, 5, 5)])
    yield from _each("nd.{f}_filter(x, 3)", [ODD, SLAB], NUMBERS, f=["median", "minimum"])
    weighted = "nd.convolve(x, corner(y, {size}))"
    yield from _each(weighted, GRIDS, size=[3, 7])
    yield from _each(weighted, [LINE, ODD], size=[15, 31])
    yield from _each("nd.sobel(x, {axis})", GRIDS)
    yield from _each("nd.binary_{op}(x)", [ODD, SLAB], ["bool"], op=["erosion", "opening"])
    disks = "nd.grey_erosion(x, footprint=disk({size}, {rank}))"
    yield from _each(disks, [ODD], size=[7, 21, 41])
    yield from _each(disks, [SLAB], size=[5, 11])
    yield from _each("node('bilateral', x=x, sigma_color=0.1)", [*GRIDS, PHOTO], cupy="")


def _signals() -> Iterator[Case]:
    smooth = [(2**24,), (10**7,), SQUARE, (4000, 3000), (2**20, 16), (3, 2**22), CUBE, PHOTO]
    transform = "torch.fft.fft(x, dim={axis})"
    yield from _each("np.fft.fft(x, axis={axis})", smooth, ["complex64"], torch=transform)
    planes = [SQUARE, (2160, 3840), CUBE, (100, 300, 500)]
    yield from _each("np.fft.fftn(x)", planes, ["complex64", "float32"])
    yield from _each("np.fft.{f}(x)", [SQUARE, (2160, 3840)], f=["rfft", "rfft2"])
    yield from _each("np.fft.irfft(x)", [(4096, 2049)], ["complex64"])
    yield from _each("x @ y", [(1000, 1000), (2048, 2048), (64, 512, 512), (65536, 16, 16)])
    yield from _each("x @ y", [(1_000_003, 4, 4), (1_000_003, 3, 3)])
    thin = [TALL, TABLE, (262_144, 64), (16_384, 1024)]
    products = ["x @ y[:x.shape[1]]", "x.T @ y", "x @ y[0]", "x[:, 0] @ y"]
    yield from _each("{product}", thin, product=products)
    yield from _each("x @ y", [LINE])
    yield from _each("x @ y", [(2048, 2048)], ["float64", "complex64", "int32"])


def _pictures() -> Iterator[Case]:
    yield from _each("nd.zoom(x, {by}, order={order})", GRIDS, by=[0.4, 1.3], order=[0, 1, 3])
    yield from _each("nd.rotate(x, 30, reshape=False, order={order})", [ODD, SLAB], order=[1, 3])
    yield from _each("nd.map_coordinates(x, np.stack([y * 900] * {rank}), order=1)", GRIDS)
    resized = "node('resize', x=x, scale={by}, antialias=False)"
    scaled = "torch.nn.functional.interpolate(x[None, None], scale_factor={by}, mode='bilinear')"
    yield from _each(resized, PLANES, cupy="", torch=scaled + "[0, 0]", by=[0.5, 2])
    gray = "0.2125 * x[..., 0] + 0.7154 * x[..., 1] + 0.0721 * x[..., 2]"
    yield from _each("node('color', x=x)", [PHOTO], cupy=gray)
    yield from _each("node('blend', base=x, layer=y, mode='multiply')", [PHOTO], cupy="x * y")
    toned = "node('tonemap', x=x, method='reinhard', srgb=False)"
    yield from _each(toned, [PHOTO], cupy="x / (1 + x)")
    binned = "np.histogramdd(x, (64, 64, 64), [(0, 1)] * 3)[0]"
    yield from _each("node('splat', points=x, shape=64, range=(0, 1))", [TALL], cupy=binned)
    yield from _each("node('color', x=x, to='{to}')", [PHOTO], cupy="", to=["hsv", "lab"])
    alone = ["colormap", "curve", "ramp", "equalize"]
    yield from _each("node('{kind}', x=x)", PLANES, cupy="", kind=alone)
    yield from _each("node('noise', shape=x.shape)", GRIDS, cupy="")


def _analysis() -> Iterator[Case]:
    yield from _each("nd.label(x)[0]", GRIDS, ["bool"])
    yield from _each("nd.distance_transform_edt(x > 0.001)", [ODD, TABLE, SLAB])
    yield from _each("nd.binary_fill_holes(x > 0.7)", [ODD, SLAB])
    measured = "node('measure', labels=(y * {count}).astype('int32'), x=x)['sum']"
    summed = "np.bincount((y * {count}).astype('int32').ravel(), x.ravel())[1:]"
    yield from _each(measured, [ODD, SLAB], cupy=summed, count=[10, 100_000])
    yield from _each("node('peaks', x=x)", GRIDS, cupy="x == nd.maximum_filter(x, 3)")
    yield from _each("node('{kind}', x=x)", GRIDS, cupy="", kind=["otsu", "watershed"])
    kept = "node('select_regions', labels=nd.label(x)[0], min_area=4)"
    yield from _each(kept, [ODD, SLAB], ["bool"], cupy="")
    yield from _each("node('contour', x=x, level=0.99)", PLANES, cupy="")
    yield from _each("node('isosurface', x=x, level=0.99)", [SLAB], cupy="")


def cases() -> list[Case]:
    groups = _elementwise, _arrays, _primitives, _filters, _signals, _pictures, _analysis
    return [case for group in groups for case in group()]
