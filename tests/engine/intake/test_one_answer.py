"""The same data, in every form and by every way in, gives one answer."""

from itertools import count

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from PIL import Image

import kernelwire as kw
from kernelwire.dask import map_graph
from tests.engine.intake.graphs import through

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# What each type becomes in a buffer.
TYPES = {
    "bool": "bool", "uint8": "uint32", "int8": "int32", "uint16": "uint32", "int16": "int32",
    "uint32": "uint32", "int32": "int32", "float16": "float32", "float32": "float32",
    "float64": "float32",
}  # fmt: skip
GLSL = {"bool": "bool", "uint32": "uint", "int32": "int", "float32": "float"}
SHAPES = st.sampled_from([(3, 5), (2, 6, 3), (5, 1)])
NUMBERS = count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("forms")


@st.composite
def data(draw):
    dtype = np.dtype(draw(st.sampled_from(sorted(TYPES))))
    small = dtype.kind in "iu" and dtype.itemsize == 4 and draw(st.booleans())
    elements = {"min_value": 0, "max_value": 300} if small else {"allow_subnormal": False}
    return draw(arrays.arrays(dtype, draw(SHAPES), elements=elements))


def forms(array, folder):
    path = folder / f"{next(NUMBERS)}.npy"
    np.save(path, array)
    found = {
        "array": array,
        "in Fortran's order": np.asfortranarray(array),
        "big-endian": array.astype(array.dtype.newbyteorder(">")),
        "strided": np.repeat(array, 2, 0)[::2],
        "list of arrays": list(array),
        "tuple of arrays": tuple(array),
        "masked, with no gaps": np.ma.array(array, mask=False),
        "memory map": np.load(path, mmap_mode="r"),
        "path": path,
        "file's name": str(path),
        "dask": da.from_array(array, 2),
    }
    if array.dtype == "uint8" or (array.ndim == 2 and array.dtype in ("bool", "u2", "i4", "f4")):
        found["Pillow"] = Image.fromarray(array)
    return found


def by_tiles(graph, value):
    return map_graph(graph, {"x": value})["out"].compute(scheduler="sync")


def by_launcher(value, dtype):
    source = f"buffer X {{ {GLSL[dtype]} x[]; }}; void main() {{ x[0] = x[0]; }}"
    return kw.Launcher(source=source).launch(x=value)["x"].numpy()


def ways(dtype):
    session = kw.Session(through("input"))
    return {
        "input": lambda value: session.run({"x": value})["out"],
        "run_node": lambda value: kw.run_node("input", {"default": value})["out"],
        "upload": lambda value: kw.upload(value).numpy(),
        "Launcher": lambda value: by_launcher(value, dtype),
        "tiles": lambda value: by_tiles(through("input"), value),
    }


@settings(max_examples=12, deadline=None, derandomize=True, phases=[Phase.generate])
@given(data())
def test_numbers(folder, array):
    dtype = TYPES[array.dtype.name]
    with np.errstate(over="ignore"):
        expected = array.astype(dtype)
    for way, take in ways(dtype).items():
        for form, value in forms(array, folder).items():
            np.testing.assert_array_equal(take(value), expected, f"{form} by {way}", strict=True)


def levels(array):
    if array.dtype.kind not in "iu":
        return array.astype("f4")
    low, high = np.iinfo(array.dtype).min, np.iinfo(array.dtype).max
    least, most = int(array.min()), int(array.max())
    if array.itemsize == 4 and least >= 0 and most < 2**16:
        low, high = 0, 255 if most < 256 else 65535
    elif array.itemsize == 4 and max(-least, most) < 2**24:
        low, high = least, max(most, least + 1)
    return (array.astype("f8") - low) / (high - low)


@settings(max_examples=20, deadline=None, derandomize=True, phases=[Phase.generate])
@given(data())
def test_pictures(folder, array):
    graph, session = through("image"), kw.Session(through("image"))
    nested = kw.Session(through("input", ("subgraph", {"graph": graph.to_dict()})))
    takers = {
        "image": lambda value: session.run({"x": value})["out"],
        "upload": lambda value: session.run({"x": kw.upload(value)})["out"],
        "subgraph": lambda value: nested.run({"x": value})["out"],
        "tiles": lambda value: by_tiles(graph, value),
    }
    with np.errstate(over="ignore"):
        expected = levels(array)
    for way, take in takers.items():
        for form, value in forms(array, folder).items():
            got = take(value)
            np.testing.assert_allclose(got, expected, 0, 2e-7, err_msg=f"{form} by {way}")


@settings(max_examples=6, deadline=None, derandomize=True, phases=[Phase.generate])
@given(arrays.arrays("int16", (3, 5)), arrays.arrays(bool, (3, 5)).filter(np.any))
def test_masks(array, mask):
    masked, expected = np.ma.array(array, mask=mask), np.where(mask, np.nan, array).astype("f4")
    for way, take in ways("float32").items():
        for value in (masked, list(masked), da.from_array(masked, 2)):
            np.testing.assert_array_equal(take(value), expected, way, strict=True)


def test_tables(folder):
    table = np.array([(1, 0.5), (2, 0.1)], [("n", "i4"), ("depth", "f8")])
    np.save(folder / "table.npy", table)
    frame = pd.DataFrame(table).assign(site=["a", "b"])
    source = (
        "struct Row { int n; double depth; }; buffer X { Row x[]; }; void main() { x[0].n = 1; }"
    )
    takers = ways(None) | {"Launcher": lambda x: kw.Launcher(source=source).launch(x)["x"].numpy()}
    for way, take in takers.items():
        for value in (table, frame, frame.to_records(index=False), folder / "table.npy"):
            # Released programs rely on `upload` making a 2-D array of a DataFrame.
            if not (way == "upload" and value is frame):
                np.testing.assert_array_equal(take(value), table, way, strict=True)
