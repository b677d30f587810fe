"""DLPack both ways. A card's arrays are PyTorch's and CuPy's, or else a simulated driver's."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelwire as kw
from kernelwire.exchange import cuda, dlpack
from kernelwire.gpu.cuda_link import KEPT_BLOCKS, CudaLink
from kernelwire.gpu.device import device
from tests.engine.gpu import simulated_cuda

TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 float16 float32 float64 complex64".split()  # noqa: SIM905


def sample(dtype, shape=(5, 7, 3)):
    values = np.random.default_rng(0).normal(0, 40, shape)
    if dtype == "bool":
        return values > 0
    return np.asarray((abs(values) if dtype[0] == "u" else values).astype(dtype))


def assert_same(buffer, expected):
    assert (buffer.form, buffer.tag) == (expected.form, expected.tag)
    assert_array_equal(buffer.numpy(), expected.numpy(), strict=True)


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


@pytest.fixture
def simulated(monkeypatch):
    if not device().limits.software:
        pytest.skip("the simulated driver needs a GPU whose memory is the host's")
    driver = simulated_cuda.Driver(device())
    monkeypatch.setattr(cuda, "library", lambda: driver)
    monkeypatch.setattr(device(), "_cuda", CudaLink(device()))
    yield driver
    assert (driver.depth, driver.mapped) == (0, {})


@pytest.fixture(params=["simulated", "torch", "cupy"])
def card(request, monkeypatch):
    """A library's `put` and `take`, and how many arrays have come through the host."""
    if request.param == "simulated":
        request.getfixturevalue("simulated")
        put, take = simulated_cuda.CardArray, simulated_cuda.from_dlpack
    elif not device().cuda:
        pytest.skip("needs CUDA")
    elif request.param == "torch":
        torch = pytest.importorskip("torch")
        put, take = lambda a: torch.from_numpy(a).cuda(), lambda b: torch.from_dlpack(b).cpu()
    else:
        cupy = pytest.importorskip("cupy")
        put, take = cupy.asarray, lambda b: cupy.from_dlpack(b).get()
    downloads, download = [], cuda.download
    monkeypatch.setattr(cuda, "download", lambda *it: (downloads.append(1), download(*it)))
    return SimpleNamespace(
        name=request.param, put=put, take=lambda b: np.asarray(take(b)), downloads=downloads
    )


@pytest.mark.parametrize("dtype", TYPES)
def test_an_array_on_the_host_comes_by_dlpack_alone(dtype):
    array = sample(dtype)[::-1, 1::2].T
    assert_same(kw.upload(OnlyDLPack(array)), kw.upload(array))


def test_a_read_only_array_comes_by_dlpack():
    array = np.broadcast_to(np.float32(2), (3, 4))
    assert_same(kw.upload(OnlyDLPack(array)), kw.upload(array))


def test_a_buffer_gives_a_copy_on_the_host():
    buffer = kw.upload(sample("float32"))
    capsule = buffer.__dlpack__(dl_device=dlpack.HOST)
    assert dlpack.tensor_in(capsule).device_type == dlpack.CPU
    if not device().cuda:
        assert_array_equal(np.from_dlpack(buffer), sample("float32"), strict=True)
    with pytest.raises(BufferError, match="gives a copy"):
        buffer.__dlpack__(copy=False)
    with pytest.raises(BufferError, match=r"not \(2, 9\)"):
        buffer.__dlpack__(dl_device=(2, 9))
    with pytest.raises(BufferError, match="no tables"):
        kw.upload(np.zeros(2, [("a", "f4"), ("b", "i4")])).__dlpack__()


def test_every_type_and_layout_comes_as_from_the_host(card):
    parts = [np.s_[...], np.s_[1:], np.s_[1::2, 2:6, 1], np.s_[2, 3, 1:2]]
    if card.name != "torch":
        parts.append(np.s_[::-1, :, ::-2])
    for dtype in TYPES:
        array = sample(dtype)
        for part in parts:
            if dtype != "float64" or array[part].size > 1:
                assert_same(kw.upload(card.put(array)[part]), kw.upload(array[part]))
        assert_same(kw.upload(card.put(array.T)), kw.upload(array.T))
    assert not card.downloads


def test_every_type_goes_out_as_numpy_gives_it(card):
    for dtype in TYPES:
        for shape in (5, 7, 3), (), (0, 3):
            array = sample(dtype, shape)
            buffer = kw.upload(card.put(np.asarray(array)), dtype if dtype == "float64" else None)
            assert_array_equal(card.take(buffer), buffer.numpy(), strict=True)
            assert_array_equal(buffer.numpy(), array)
    for dtype in "uint8", "int8", "uint16", "int16", "float16":
        cast = kw.run_node("cast", {"x": sample(dtype)}, {"dtype": dtype}, download=False)["out"]
        assert_array_equal(card.take(cast), sample(dtype), strict=True)
    constant = kw.run_node("constant", {}, {"value": [1.5, 2]}, download=False)["out"]
    assert_array_equal(card.take(constant), [1.5, 2])


@pytest.mark.parametrize(
    "array",
    [
        1e9 + np.arange(9.0),
        np.array([1e300, 1.0]),
        np.stack([np.arange(99.0) * 1e3, 1e5 + np.arange(99) * 1e-4], axis=1),
    ],
)
def test_narrowing_warns_as_on_the_host(card, array):
    said = []
    for given in array, card.put(array):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            kw.upload(given)
        said.append([str(warning.message) for warning in caught])
    assert said[0] == said[1] != []


def test_other_conversions_go_through_the_host(card):
    array = sample("float32")
    assert_same(kw.upload(card.put(array)[:, 1::2], "int32"), kw.upload(array[:, 1::2], "int32"))
    assert len(card.downloads) == 1


def test_a_run_takes_a_picture_on_the_card(card):
    graph = kw.Graph()
    graph.add("output", {"x": graph.add("gaussian", {"x": graph.add("image", id="in")})}, id="out")
    photo, session = sample("uint8", (9, 8, 3)), kw.Session(graph)
    result = session.run({"in": card.put(photo)}, download=False)
    assert_array_equal(card.take(result["out"]), session.run({"in": photo})["out"])
    assert not card.downloads


def test_arrays_are_independent_whatever_their_size_or_thread(card):
    def there_and_back(size):
        return card.take(kw.upload(card.put(np.full(size, size, np.int32))))

    sizes = [10, 2**19, 10, 10, 2**20 + 1, 2**19] * 2
    with ThreadPoolExecutor(3) as threads:
        for size, array in zip(sizes, list(threads.map(there_and_back, sizes)), strict=True):
            assert_array_equal(array, np.full(size, size))


def test_memory_that_consumers_let_go_is_freed(simulated):
    for size in range(1, 20):
        buffer = kw.upload(np.ones(size, np.float32))
        simulated_cuda.from_dlpack(buffer)
        buffer.__dlpack__()
    assert len(simulated.blocks) <= KEPT_BLOCKS + 1


@pytest.mark.parametrize("function", ["cuGraphicsGLRegisterBuffer", "cuMemcpyDtoDAsync_v2"])
def test_a_failure_of_cuda_is_named_and_passes(simulated, function):
    array = simulated_cuda.CardArray(sample("float32"))
    simulated.failing = function
    with pytest.raises(kw.DeviceError, match=f"{function} failed: invalid device context"):
        kw.upload(array)
    simulated.failing = None
    assert_array_equal(kw.upload(array), array.array)


def test_pytorchs_streams_bfloat16_and_gradients():
    if not device().cuda:
        pytest.skip("needs CUDA")
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(2**24, device="cuda")
        for _ in range(200):
            x += 1
        buffer = kw.upload(x)
        x.zero_()
        doubled = kw.run_node("expression", {"a": buffer}, {"expression": "2 * a"}, download=False)
        assert bool((torch.from_dlpack(doubled["out"]) == 400).all())
    for place in "cpu", "cuda":
        short = torch.tensor([1.5, -2, 3e30], dtype=torch.bfloat16, device=place)
        assert_array_equal(kw.upload(short), short.float().cpu().numpy())
    with pytest.raises(kw.GraphError, match="detach"):
        kw.upload(torch.ones(3, device="cuda", requires_grad=True))
