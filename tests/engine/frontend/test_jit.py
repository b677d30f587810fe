"""What `jit` promises beside right values: a readable graph, sliders, loops and clear refusals."""

import inspect
import pickle
import subprocess

import numpy as np
import pytest
import scipy.ndimage

import kernelwire as kw
from kernelwire.frontend import steps

X = np.random.default_rng(0).random((6, 8), np.float32)


def types(graph):
    return {id: node.type for id, node in graph.document.nodes.items()}


@kw.jit
def unsharp(photo, amount=0.7, sigma=2):
    """Sharpen."""
    soft = kw.call("gaussian", {"x": photo}, {"sigma": sigma})
    return np.clip(photo + amount * (photo - soft), 0, 1)


def test_the_graph_is_what_a_person_would_draw(tmp_path):
    unsharp.graph(X).save(tmp_path / "unsharp.json")
    graph = kw.load(tmp_path / "unsharp.json")
    assert types(graph) == {
        "photo": "input",
        "amount": "input",
        "soft": "gaussian",
        "unsharp": "expression",
        "out": "output",
    }
    nodes, layout = graph.document.nodes, graph.document.layout
    assert nodes["unsharp"].params["expression"] == "clip(photo + amount * (photo - soft), 0, 1)"
    assert nodes["amount"].params["range"] == [0, 2]
    assert layout["photo"][0] < layout["soft"][0] < layout["unsharp"][0] < layout["out"][0]
    assert graph.document.description == "Sharpen."
    np.testing.assert_array_equal(
        graph.run({"photo": X.T, "amount": 2.0})["out"], unsharp(X.T, 2.0)
    )


def test_rolls_in_a_line_of_arithmetic_make_a_stencil():
    graph = kw.jit(lambda u: np.roll(u, 1, 0) + np.roll(u, -1, 1) - 2 * u).graph(X)
    assert graph.document.nodes["lambda"].params == {
        "expression": "u[-1, 0] + u[0, 1] - 2 * u",
        "mode": "wrap",
    }


def test_only_a_new_fixed_value_or_shape_traces_again():
    traces = []

    @kw.jit
    def scaled(x, gain, rounds, flip=False):
        traces.append(1)
        for _ in range(rounds // 2):
            x = x * np.sqrt(gain) + rounds
        return -x if flip or rounds > 9 else x

    for gain, rounds, flip, rows, count in [
        (4.0, 2, False, 6, 1),
        (9.0, 2, False, 6, 1),
        (9.0, 4, False, 6, 2),
        (1.0, 2, False, 6, 2),
        (1.0, 2, True, 6, 3),
        (1.0, 2, True, 3, 4),
    ]:
        ours = scaled(X[:rows], gain, rounds=rounds, flip=flip)
        assert len(traces) == count
        np.testing.assert_allclose(ours, scaled.__wrapped__(X[:rows], gain, rounds, flip), 1e-6)
        traces.pop()
    assert scaled.graph(X, 4.0, 2).inputs == ["gain", "x"]


def test_a_slider_adapts_as_a_python_number_does():
    function = kw.jit(lambda x, k, a, n: (x.astype(float) * a, k + n, k > -n))
    wide, whole, above = function(X, np.arange(3, dtype=np.uint32), 0.1, 2)
    np.testing.assert_array_equal(wide, X.astype(float) * 0.1)
    assert (whole.dtype, whole.tolist(), above.all()) == (np.uint32, [2, 3, 4], True)


def test_whole_sliders_mean_what_they_do_in_python():
    for n in (-1, 40):
        function = kw.jit(lambda inf, n: np.minimum(inf * 2**n, np.inf))
        assert function.graph(X, 2).inputs == ["inf", "n"]
        for value in (2, n, 3):
            np.testing.assert_array_equal(function(X, value), X * 2**value)


def test_it_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(unsharp)) is unsharp


def test_arguments_pass_for_what_they_are():
    def function(x, gain, mode):
        assert isinstance(x, np.ndarray) and isinstance(gain, float) and np.isscalar(gain)
        return np.gradient(x, gain, axis=0) * {1: 2.0}[mode]

    assert kw.jit(function).graph(X, 0.5, 1).inputs == ["gain", "x"]


def test_a_narrow_type_outlasts_being_moved():
    function = kw.jit(lambda x: np.stack([~(x * 255).astype(np.uint8)[::2].T] * 3, -1))
    np.testing.assert_array_equal(function(X), function.__wrapped__(X), strict=True)


def test_results_keep_their_structure_and_buffers_stay_on_the_gpu():
    function = kw.jit(lambda x, pair: {"x": x + pair[0], "sums": (x.sum(), pair[1] * 2)})
    result = function(X, (X, 3.0))
    assert isinstance(result["sums"][0], np.float32) and result["sums"][1] == 6
    assert function.graph(X, (X, 3.0)).outputs == ["sums", "sums_2", "x_out"]
    np.testing.assert_array_equal(function(kw.upload(X), (X, 3.0))["x"].numpy(), 2 * X)


def test_call_gives_every_port_and_keeps_checks():
    @kw.jit
    def regions(x, expected):
        labels = kw.call("label", {"x": x})
        kw.call("expect", {"x": labels["count"], "expected": expected})
        return kw.call("measure", {"labels": labels})["area"] * 2

    assert regions(np.array([1, 0, 1, 1]), 2).tolist() == [2, 4]
    assert regions(np.array([1, 1, 1, 1]), 1).tolist() == [8]
    with pytest.raises(kw.ExpectationError, match=r"test_jit\.py, line"):
        regions(np.array([1, 1, 1, 1]), 2)


def test_repeat_carries_a_tuple_and_stops():
    def settle(u, source, rate=0.25):
        def step(u, passes, total):
            u = u.copy()
            u[1:-1] += rate * (u[2:] + u[:-2] - 2 * u[1:-1]) + source[1:-1]
            return kw.repeat(lambda v: v * 0.99, u, 2), passes + 1, total + u.sum(0)

        return kw.repeat(step, (u, 0, 0), 50, until=lambda state: state[0].max() > 3)

    for rate in (0.25, 0.1):
        for ours, theirs in zip(kw.jit(settle)(X, X, rate), settle(X, X, rate), strict=True):
            np.testing.assert_allclose(ours, theirs, 1e-5)
    assert list(types(kw.jit(settle).graph(X, X)).values()).count("repeat") == 1


def test_a_state_may_start_as_one_number():
    def grown(x):
        return kw.repeat(lambda total: np.sum(total) + x, 1, 3)

    np.testing.assert_allclose(kw.jit(grown).graph(X).run({"x": X.T})["out"], grown(X.T), 1e-5)


def test_a_numpy_array_may_gather_a_sum():
    @kw.jit
    def summed(x):
        total = np.zeros(x.shape)
        for _ in range(3):
            total += x
        return total

    np.testing.assert_allclose(summed(X), 3 * X, 1e-6)


def branches(x):
    return x if x.sum() > 0 else -x  # kw.repeat


def writes_through_a_view(x):
    y = x.copy()
    y.T[0] = 1  # copy
    return y


def reads_an_old_view(x):
    y = x.copy()
    row = y[0]
    y[0, 0] = 5  # copy
    return row


def writes_to_a_real_part(x):
    z = x * 1j
    z.real[0] = 1  # copy
    return z


def calls_scipy(x):
    return scipy.ndimage.sobel(x)  # kernelwire.ndimage


def changes_its_argument(x):
    x[0] = 0  # caller's array
    return x


def fills_a_numpy_array(x):
    out = np.zeros(8)
    out[0] = x.sum()  # cannot have a number
    return out


def leaves_the_gpu(x):
    return np.asarray(x)  # on the host


def inverts(x):
    return np.linalg.inv(x)  # np.linalg.inv is not offered


def takes_an_option(x):
    return np.sum(x, where=x > 0)  # 'where'


def counts_a_selection(x):
    return x / len(x[x > 0.5])  # mask.sum


def mixes_shapes(x):
    return x + x.T  # do not fit


def indexes_past_the_row(x):
    return x[[0], [8]]  # out of range


@pytest.mark.parametrize(
    "function",
    [
        branches,
        writes_through_a_view,
        reads_an_old_view,
        writes_to_a_real_part,
        calls_scipy,
        changes_its_argument,
        fills_a_numpy_array,
        leaves_the_gpu,
        inverts,
        takes_an_option,
        counts_a_selection,
        mixes_shapes,
        indexes_past_the_row,
    ],
)
def test_an_error_names_the_line_and_the_cause(function):
    lines, first = inspect.getsourcelines(function)
    ((number, line),) = [pair for pair in enumerate(lines, first) if "#" in pair[1]]
    with pytest.raises(kw.KernelwireError, match=rf"^test_jit\.py, line {number}: ") as caught:
        kw.jit(function)(X)
    assert line.partition("# ")[2].strip() in str(caught.value)


def test_edit_gives_the_editor_a_graph_that_has_its_data(monkeypatch, tmp_path):
    commands = []
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    done = subprocess.CompletedProcess([], 0)
    monkeypatch.setattr(subprocess, "run", lambda command: commands.append(command) or done)
    unsharp.edit(X, 1.5)
    np.testing.assert_array_equal(kw.load(commands[0][-1]).run()["out"], unsharp(X, 1.5))


def test_a_loop_of_pythons_traces_each_kind_of_node_once(monkeypatch):
    asked, promised = [], steps.promised_outputs
    monkeypatch.setattr(steps, "promised_outputs", lambda *a: asked.append(a) or promised(*a))

    def drift(x):
        for _ in range(20):
            x = np.roll(x, 1, 0)
        return np.roll(x[1:], 1, 0), np.roll(x > 0.5, 1, 0)

    for got, wanted in zip(kw.jit(drift)(X), drift(X), strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)
    assert len(asked) == 4


def test_a_size_that_the_data_decide_is_found_from_the_one_before(monkeypatch):
    sizes, session = [], steps.node_session
    monkeypatch.setattr(
        steps, "node_session", lambda it, *a: sizes.append(len(it.nodes)) or session(it, *a)
    )

    def sieve(x):
        for level in (0.1, 0.2, 0.3, 0.4):
            x = x[x > level]
        return x

    np.testing.assert_array_equal(kw.jit(sieve)(X), sieve(X))
    assert len(sizes) == 4 and sizes[-1] == sizes[1]
