"""Any file gives a take that plays and is saved as it was read, or a message that says why not."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kernelwire as kw
from tests.building import formula, graph, node, output
from tests.fuzzing import damaged, examples

WHOLE = """{"take": 1, "rate": 60.0, "passes": [
{"time": 0.0, "dt": 0.017, "set": {"gain.default": 0.15, "now.fps": 30}},
{"time": 0.017, "dt": 0.017, "x": 0.25, "down": true, "keys": ["a"], "pressed": ["a"]}
]}"""
NUMBERS = st.floats() | st.integers() | st.sampled_from([0, 0.5, 1, 10**400, 3.4e38])
ANYTHING = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.text(max_size=3) | st.sampled_from(["a", "Space"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["from", "value", "dtype", "mode"]), inner, max_size=2)
    ),
    max_leaves=4,
)
SETTINGS = st.sampled_from(
    ["gain.default", "gain.dtype", "now.fps", "sum.dispatch", "sum.dispatch.local", "sum.t", "gain"]
)
PASSES = st.dictionaries(st.sampled_from(list(vars(kw.Live()))), ANYTHING, max_size=2) | st.builds(
    dict, set=st.dictionaries(SETTINGS, ANYTHING, max_size=2)
)
TAKES = st.fixed_dictionaries(
    {"take": st.just(1), "passes": st.lists(PASSES, min_size=1, max_size=3)},
    optional={"rate": st.just(30) | NUMBERS},
)
PLAYED = graph(
    gain=node("input", {"default": 1.0}),
    now=node("clock"),
    pointer=node("mouse"),
    a=node("key", name="a"),
    sum=formula("g * t + x + k", g="gain", t="now", x="pointer", k="a"),
    out=output("sum"),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("takes") / "a.take.json"


@settings(max_examples=examples(200))
@given(data=(TAKES.map(json.dumps) | damaged(WHOLE)).map(str.encode) | st.binary())
def test_any_file(path, data):
    path.write_bytes(data)
    try:
        take = kw.Take.load(path)
        take.save(path)
        saved = path.read_bytes()
        kw.Take.load(path).save(path)
        assert path.read_bytes() == saved
        assert PLAYED.run(take=take, steps=len(take) + 1).step == len(take)
    except kw.KernelwireError as error:
        assert "Kernelwire failed" not in str(error)
