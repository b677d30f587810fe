import numpy as np
import pytest

import kernelwire as kw
from kernelwire.kernel.queue import Fullness, fullness

METHODS = ["atomic", "workgroup", "ordered"]


def on_gpu(kind, inputs, dispatch=None, **params):
    return kw.run_node(kind, inputs, params, dispatch=dispatch, download=False)


def queues(capacity, count=1):
    return on_gpu("queue", {}, capacity=capacity, count=count)["out"]


def filled(values, capacity=8):
    return on_gpu("enqueue", {"queue": queues(capacity), "values": values}, method="ordered")["out"]


def items(queue, number=0):
    return on_gpu("queue_items", {"queue": queue}, number=number)["values"].numpy()


def kernel(body, inputs, groups, declarations="", local=(64,), **options):
    source = f"""
        #include "lib/queue.glsl"
        {declarations}
        void main() {{
            int i = int(gl_WorkGroupID.x) * {np.prod(local)} + int(gl_LocalInvocationIndex);
            {body}
        }}"""
    dispatch = {"mode": "manual", "groups": [groups], "local": list(local)}
    params = {"source": source}
    return kw.run_node("kernel", inputs, params, dispatch=dispatch, download=False, **options)


def assert_conserved(queue, expected):
    """Each queue holds distinct items that were meant for it, and has counted the rest."""
    for number, (state, meant) in enumerate(zip(fullness(queue), expected, strict=True)):
        kept = items(queue, number)
        assert len(kept) == state.length == min(len(meant), state.capacity)
        assert state.dropped == len(meant) - len(kept)
        assert len(np.intersect1d(kept, meant)) == len(kept)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("size", "count", "capacity"), [(300_007, 3, 70_000), (9001, 70, 90)])
def test_every_item_is_kept_once_or_counted(method, size, count, capacity):
    rng = np.random.default_rng(size)
    numbers, mask = (rng.random(size) ** 2 * count).astype(np.int32), rng.random(size) < 0.8
    inputs = {"queue": queues(capacity, count), "mask": mask, "number": numbers}
    result = on_gpu("enqueue", inputs, method=method)
    expected = [np.flatnonzero(mask & (numbers == number)) for number in range(count)]
    assert_conserved(result["out"], expected)
    (warning,) = result.warnings
    assert f"{sum(max(len(e) - capacity, 0) for e in expected):,} items were dropped" in warning
    for number in (0, count - 1) * (method == "ordered"):
        np.testing.assert_array_equal(items(result["out"], number), expected[number][:capacity])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("setting", [None, {"mode": "cover", "local": [5, 3], "per_thread": 3}])
def test_a_push_appends(method, setting):
    values = np.arange(-20, 57).reshape(7, 11)
    inputs = {"queue": filled([1000], 100), "values": values, "mask": values % 3 != 0}
    result = on_gpu("enqueue", inputs, setting, method=method)
    first, *rest = items(result["out"]).tolist()
    meant = [value for value in values.ravel() if value % 3 and value != -1]
    assert (first, rest if method == "ordered" else sorted(rest)) == (1000, meant)
    assert not result.warnings
    assert items(inputs["queue"]).tolist() == [1000]


def test_no_items_and_no_slots():
    assert items(filled([])).shape == (0,)
    assert fullness(filled([1, 2], capacity=0)) == [Fullness(0, 0, 2)]


def test_queues_too_large_for_the_device_are_refused():
    with pytest.raises(kw.KernelwireError, match="slots take more than"):
        queues(2**29, 100)


def test_dequeue_pops_from_the_end_and_stops_at_zero():
    some = on_gpu("dequeue", {"queue": filled([4, 5, 6])}, count=2)
    assert (some["values"].numpy().tolist(), items(some["out"]).tolist()) == ([6, 5], [4])
    past = on_gpu("dequeue", {"queue": some["out"]}, count=12)
    assert past["values"].numpy().tolist() == [4] + [-1] * 11
    assert items(on_gpu("enqueue", {"queue": past["out"], "values": 9})["out"]).tolist() == [9]


def test_clearing_spares_the_neighbour():
    inputs = {"queue": queues(2, 2), "number": [0, 1, 0, 0]}
    seen = on_gpu("queue_items", {"queue": on_gpu("enqueue", inputs)["out"]}, clear=True)
    assert (seen["count"].numpy(), seen["dropped"].numpy()) == (2, 1)
    assert seen["count"].shape == seen["dropped"].shape == ()
    assert fullness(seen["out"]) == [Fullness(0, 2, 0), Fullness(1, 2, 0)]
    read = kernel(
        "if (i < 2) y[i] = kw_queue_read(0, i);",
        {"queue": seen["out"]},
        1,
        "buffer Y { int y[2]; };",
    )
    assert read["y"].numpy().tolist() == [-1, -1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("number", [2, [2], [0, -1], [0, 100]])
def test_a_number_that_names_no_queue_is_an_error(method, number):
    with pytest.raises(kw.KernelwireError, match="they are 0 to 1"):
        on_gpu(
            "enqueue", {"queue": queues(4, 2), "values": [1, 2], "number": number}, method=method
        )


@pytest.mark.parametrize(
    ("kind", "inputs", "words"),
    [
        ("enqueue", {"queue": [1, 2], "values": [1]}, "queue takes a queue"),
        ("enqueue", {"queue": None, "values": None}, "values cannot take a queue"),
        ("math", {"a": None, "b": 1}, "a cannot take a queue"),
        ("enqueue", {"queue": None}, "nothing to push"),
        ("enqueue", {"queue": None, "values": [0.5]}, "must be integers"),
        ("enqueue", {"queue": None, "values": [1, 2**32 + 1]}, "must fit in int32"),
    ],
)
def test_refusals(kind, inputs, words):
    with pytest.raises(kw.KernelwireError, match=words):
        on_gpu(kind, {port: queues(4) if v is None else v for port, v in inputs.items()})


PUSHES = {
    "atomic": "if (i % 7 != 0) kw_queue_push(i % 3, i);",
    "group": "kw_queue_push_group(i % 3, i % 7 != 0, i);",
    "steps": """
        kw_queue_begin();
        int ticket = i % 7 != 0 ? kw_queue_ticket(i % 3) : -1;
        kw_queue_reserve();
        int slot = kw_queue_slot(i % 3, ticket);
        KW_ASSERT(slot == -1 || slot == kw_queue_offset(i % 3) + ticket);
        kw_queue_write(i % 3, slot, i);""",
}


@pytest.mark.parametrize("push", PUSHES)
@pytest.mark.parametrize(("local", "check"), [((256,), False), ((3, 5), True)])
def test_a_kernel_pushes_and_is_warned_of_its_drops(push, local, check):
    groups = 200_000 // np.prod(local).item()
    result = kernel(PUSHES[push], {"queue": queues(50_000, 3)}, groups, local=local, check=check)
    ids = np.arange(groups * np.prod(local))
    assert_conserved(result["queue"], [ids[(ids % 7 != 0) & (ids % 3 == n)] for n in range(3)])
    (warning,) = result.warnings
    assert warning.startswith("kernel: ") and "queues 0, 1, 2 are full at 50,000" in warning


@pytest.mark.parametrize("taken", ["kw_queue_pop(0)", "kw_queue_take(0, i)"])
def test_contending_threads_move_each_item_once_to_another_port(taken):
    values = np.arange(100_003)
    inputs = {"queue": filled(values, 120_000), "done": queues(110_000)}
    result = kernel(f"done_push_group(0, true, {taken});", inputs, 4000, "KW_QUEUE_PORT(done)")
    assert fullness(result["queue"]) == [Fullness(0, 120_000, 0)]
    assert_conserved(result["done"], [values])


def test_taking_some_slots_leaves_gaps_until_the_last_goes():
    some = kernel("if (i % 2 == 0) kw_queue_take(0, i);", {"queue": filled([4, 5, 6, 7])}, 1)[
        "queue"
    ]
    assert items(some).tolist() == [-1, 5, -1, 7]
    assert fullness(kernel("kw_queue_take(0, i);", {"queue": some}, 1)["queue"])[0].length == 0
    assert fullness(on_gpu("dequeue", {"queue": some}, count=3)["out"])[0].length == 0


def test_a_loop_of_queues_is_sized_on_the_gpu_and_adds_up_its_drops():
    # Each item n > 0 becomes two of n - 1, in the other queue: 1, 2, 4, … 64, and then 100 twice.
    source = """
        #include "lib/queue.glsl"
        layout(local_size_x = 16) in;
        uniform int side;
        void main() {
            int item = kw_queue_take(side, int(gl_GlobalInvocationID.x));
            for (int k = 0; k < 2; k++) kw_queue_push_group(1 - side, item > 0, item - 1);
        }"""
    body, side = kw.Graph(), {"from": "side"}
    body.add("input", id="queue")
    body.add("math", {"a": body.add("step"), "b": 2}, {"op": "mod"}, id="side")
    body.add("queue_items", {"queue": "queue"}, {"number": side}, id="waiting")
    params = {"source": source, "uniforms": {"side": side}}
    dispatch = {"mode": "indirect", "from": "waiting.count"}
    body.add("kernel", {"queue": "queue"}, params, id="split", dispatch=dispatch)
    body.add("output", {"x": "split"}, {"feeds": "queue"}, id="next")
    body.add("output", {"x": "waiting.count"}, id="count")
    start = on_gpu("enqueue", {"queue": queues(100, 2), "values": 8})["out"]
    result = on_gpu("repeat", {"queue": start}, graph=body.to_dict(), count=9)
    assert fullness(result["next"]) == [Fullness(0, 100, 100), Fullness(0, 100, 28)]
    assert result["count"].numpy() == 100
    (warning,) = result.warnings
    assert "128 items were dropped" in warning
    (launch,) = (launch for launch in result.launches if launch.mode == "indirect")
    assert launch.groups == (7, 1, 1)
