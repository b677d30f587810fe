import json

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.gpu.device import device
from tests.building import data, formula, graph, node, output, statuses


def stepping(expression, **more):
    """A body that replaces v."""
    inputs = {name: name for name in ("v", "k", "s") if name in expression.replace("shift", "")}
    nodes = {"v": node("input"), "s": node("step"), "new": formula(expression, **inputs)}
    return data(**nodes, **more, next=output("new", feeds="v"))


def looped(body, inputs, ports=("next",), **params):
    outputs = {port: output(f"loop.{port}") for port in ports}
    return graph(loop=node("repeat", inputs, graph=body, **params), **outputs)


def test_a_subgraph_fuses_like_its_nodes_and_writes_no_file(tmp_path):
    body = data(a=node("input"), b=node("input", default=10), sum=formula("a + b", a="a", b="b"),
                y=output("sum", path="inner.npy"))  # fmt: skip
    (tmp_path / "body.json").write_text(json.dumps(body))
    nodes = data(
        first=node("subgraph", {"a": [1, 2]}, graph="body.json"),
        second=node("subgraph", {"a": "first", "b": "first.y"}, graph=body),
        out=output("second"),
    )
    result = kw.Graph.from_dict(nodes, tmp_path).run(output_dir=tmp_path)
    assert result["out"].tolist() == [22, 24]
    assert [(one.node, one.fused) for one in result.launches] == [("second.sum", ("first.sum",))]
    assert (result.nodes["first"].status, result.written) == ("fused", [])


@pytest.mark.parametrize("fuse", [True, False])
@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_count_and_step(count, fuse):
    result = looped(stepping("v * 2 + s"), {"v": [1, 0]}, ("next", "passes"), count=count).run(
        fuse=fuse
    )
    expected = np.array([1, 0])
    for step in range(count):
        expected = expected * 2 + step
    assert (result["next"].tolist(), result["passes"]) == (expected.tolist(), count)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 10])
def test_carries_that_swap_share_or_stand_still(count):
    body = data(
        a=node("input"), b=node("input"), c=node("input"), d=node("input", default=[5, 5]),
        sum=formula("a + b", a="a", b="b"),
        to_a=output("b", feeds="a"), to_b=output("sum", feeds="b"),
        to_c=output("sum", feeds="c"), to_d=output("d", feeds="d"),
        old_c=output("c"), fixed=output([3, 4]),
    )  # fmt: skip
    ports = ("to_a", "to_b", "to_d", "old_c", "fixed")
    result = looped(body, {"a": [0, 2], "b": [1, 1], "c": [9, 9]}, ports, count=count).run()
    a, b, c = np.array([0, 2]), np.array([1, 1]), np.array([9, 9])
    for _ in range(count):
        old_c, a, b, c = c, b, a + b, a + b
    assert [result[port].tolist() for port in ports] == [[*a], [*b], [5, 5], [*old_c], [3, 4]]


def test_until_stops_and_warns_if_it_never_does():
    body = stepping("v + 1", big=formula("a >= 5", a="new"), done=output("big"))
    session = kw.Session(looped(body, {"v": 0}, ("next", "passes"), count=9, until="done"))
    assert (dict(session.run()), session.run().warnings) == ({"next": 5, "passes": 5}, [])
    assert session.run(params={"loop.count": 5}).warnings == []
    assert session.run(params={"loop.count": 3}).warnings == [
        "loop: done was not true in any of the 3 passes."
    ]


def test_nested_loops_have_their_own_step():
    inner = node("repeat", {"v": "new"}, graph=stepping("v + s"), count=4)
    body = stepping("v + 100 * s", inner=inner)
    body["nodes"]["next"] = output("inner", feeds="v")
    result = looped(body, {"v": [0, 1]}, count=3).run()
    assert result["next"].tolist() == [318, 319]
    assert {one.runs for one in result.launches if one.node.startswith("loop.inner")} == {12}


def test_what_does_not_change_is_computed_once():
    body = stepping("v + k", x=node("input"), k=formula("sqrt(x)", x="x"))
    result = looped(body, {"v": [0.0, 0.0], "x": [4.0, 9.0]}, count=50).run()
    assert result["next"].tolist() == [100, 150]
    assert [(one.node, one.runs) for one in result.launches] == [("loop.k", 1), ("loop.new", 50)]


def test_passes_allocate_compile_and_read_nothing(monkeypatch):
    session, gpu = kw.Session(looped(stepping("v + 1"), {"v": [0, 0]}, count=2)), device()
    session.run()
    calls, compiled = [], gpu.programs.compiled
    for owner, name in [(gpu.pool, "take"), (gpu.transfers, "download")]:
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, real=real: calls.append(1) or real(*a))
    assert session.run(params={"loop.count": 3000})["next"].tolist() == [3000, 3000]
    assert len(calls) < 20 and gpu.programs.compiled == compiled


def test_a_carry_that_changes_type_or_grows():
    result = looped(stepping("v * 0.5 + s"), {"v": [8, 16]}, ("next", "passes"), count=3).run()
    assert (result["next"].tolist(), result["passes"]) == ([3.5, 4.5], 3)
    grows = data(
        v=node("input"),
        new=node("concatenate", {"a": "v", "b": [1]}),
        next=output("new", feeds="v"),
    )
    assert looped(grows, {"v": [0]}, count=200).run()["next"].tolist() == [0] + [1] * 200


def test_a_size_that_depends_on_the_data_in_a_loop():
    body = data(
        v=node("input"), less=formula("v - 1", v="v"), alive=formula("a > 0", a="less"),
        kept=node("compact", {"x": "less", "mask": "alive"}), few=formula("a < 2", a="kept.count"),
        next=output("kept", feeds="v"), done=output("few"),
    )  # fmt: skip
    session = kw.Session(
        looped(body, {"v": [1, 5, 3, 9]}, ("next", "passes"), count=99, until="done")
    )
    for _ in range(2):
        result = session.run()
        assert (result["next"].tolist(), result["passes"]) == ([4], 5)


def test_a_fault_in_an_early_pass_is_not_lost():
    at = formula("where(s == 1, 7, 0)", s="s")
    body = stepping("v + k", at=at, k=node("gather", {"x": [1, 2], "indices": "at"}))
    with pytest.raises(kw.NodeError, match=r"^loop\.k: .*7"):
        looped(body, {"v": 0}, count=4).run()
    body = stepping(
        "v + 1", odd=formula("a != 2", a="v"), check=node("expect", {"x": "odd", "expected": True})
    )
    with pytest.raises(kw.ExpectationError, match=r"^loop\.check"):
        looped(body, {"v": 0}, count=4).run()


def test_a_graph_that_includes_itself_shows_the_chain(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.json").write_text(
            json.dumps(data(it=node("subgraph", graph=f"{other}.json")))
        )
    with pytest.raises(kw.GraphError, match=r"a\.json → b\.json → a\.json"):
        kw.load(tmp_path / "a.json").run()


@pytest.mark.parametrize(
    ("copies", "message"), [(1, "nested more than 32"), (9, "expands to more")]
)
def test_nesting_has_limits(tmp_path, copies, message):
    depth = 40 if copies == 1 else 20
    for level in range(depth):
        inner = {f"n{i}": node("subgraph", graph=f"{level + 1}.json") for i in range(copies)}
        (tmp_path / f"{level}.json").write_text(json.dumps(data(**inner)))
    (tmp_path / f"{depth}.json").write_text(json.dumps(data()))
    with pytest.raises(kw.GraphError, match=message):
        kw.load(tmp_path / "0.json").validate()


def playable(**params):
    nodes = stepping("v + k + s", rate=node("input", default=[1, 1]), k=formula("a * 10", a="rate"))
    nodes["nodes"] |= {
        "v": node("input", default=[0, 1]),
        "next": output("new", feeds="v", **params),
    }
    return kw.Graph.from_dict(nodes)


@pytest.mark.parametrize("cache", [False, True])
def test_playing_keeps_its_state_through_an_edit(cache):
    played = playable()
    session = kw.Session(played, cache=cache)
    assert session.step()["next"].tolist() == [10, 11]
    assert session.step(steps=4)["next"].tolist() == [60, 61]
    played.set({"rate.default": [0, 0]})
    assert session.inspect()["next"].numpy().tolist() == [50, 51]
    assert (session.step()["next"].tolist(), session.inspect().step) == ([55, 56], 5)
    session.reset()
    assert session.step()["next"].tolist() == session.run()["next"].tolist() == [0, 1]


def test_steps_compute_what_does_not_change_once():
    session = kw.Session(playable())
    for rate in (1, 2):
        result = session.run({"rate": np.array([rate, 0], np.int32)}, steps=6)
        assert (result["next"].tolist(), statuses(result)["k"]) == ([60 * rate + 15, 16], "cached")


def test_a_file_for_each_step(tmp_path):
    result = playable(path="v{step}.npy").run(steps=3, output_dir=tmp_path)
    assert [path.name for path in result.written] == ["v0.npy", "v1.npy", "v2.npy"]
    assert [np.load(path)[0] for path in result.written] == [10, 21, 33]


def test_an_inner_until_that_misses_in_an_early_pass_is_warned_of():
    inner = stepping("v + 1", third=formula("a % 3 == 0", a="new"), done=output("third"))
    loop = node("repeat", {"v": "v"}, graph=inner, count=1, until="done")
    body = data(v=node("input"), inner=loop, next=output("inner.next", feeds="v"))
    assert looped(body, {"v": 1}, count=2).run().warnings == [
        "loop.inner: done was not true in any of the 1 passes."
    ]


def test_a_warning_of_several_steps_says_how_many():
    pushed = node("enqueue", {"queue": "q", "values": [1, 2]})
    items = node("queue_items", {"queue": "pushed"})
    it = graph(q=node("queue", capacity=1), pushed=pushed, items=items, out=output("items.count"))
    assert it.run(steps=2).warnings[0].endswith("(2 times)")


def test_no_passes_give_no_value_to_what_is_not_fed():
    body = stepping("v + 1", old=output("v"))
    with pytest.raises(kw.NodeError, match="count of 0, old has no value"):
        looped(body, {"v": 1}, ("old",), count=0).run()


def test_an_indirect_launch_past_the_group_limit_is_split():
    source = """#version 430
    layout(local_size_x = 1) in;
    buffer Seen { uint seen[]; };
    void main() { atomicAdd(seen[0], 1u); atomicMax(seen[1], gl_GlobalInvocationID.x); }"""
    setting = {"mode": "indirect", "from": "n"}
    counted = node("kernel", None, setting, source=source, outputs={"seen": {"shape": [2]}})
    session = kw.Session(graph(n=node("input"), counted=counted, out=output("counted")))
    for count in (5, 70_000, 9):
        result = session.run({"n": count})
        assert result["out"].tolist() == [count, count - 1]
        assert result.nodes["counted"].launches[0].groups == (count, 1, 1)


@pytest.mark.parametrize("port", ["next", "same"])
def test_a_body_may_pass_on_a_computed_value_untouched(port):
    body = data(v=node("input"), k=node("input"), next=output("k", feeds="v"), same=output("k"))
    loop = node("repeat", {"v": [0, 0], "k": "twice"}, graph=body, count=3)
    whole = graph(twice=formula("a * 2", a=[1, 2]), loop=loop, out=output(f"loop.{port}"))
    assert whole.run()["out"].tolist() == [2, 4]
