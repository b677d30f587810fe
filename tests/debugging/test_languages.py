import numpy as np
import pytest

import kernelwire as kw
from kernelwire.api.debugging import line_counts, writer
from tests.debugging.test_debug import kernel

pytest.importorskip("slangpy")

X = {"x": np.arange(16, dtype=np.float32)}
TWICE = """#pragma once
float twice(float v, out int calls) {
    calls = 1;
    return 2 * v;
}"""
SUMS = """#include "twice.hlsli"
StructuredBuffer<float> x; RWStructuredBuffer<float> y;
groupshared float tile[8];
struct Pair { float a; int b[2]; };
[numthreads(8, 1, 1)]
void Sums(uint3 id : SV_DispatchThreadID, uint l : SV_GroupIndex) {
    float once = x[id.x] * 3, sum = 0;
    tile[l] = once;
    GroupMemoryBarrierWithGroupSync();
    float other = tile[7 - l];
    int calls; Pair pair = { other, { 4, 5 } };
    [loop] for (uint k = 0; k < l % 3; k++)
        sum += twice(other, calls);
    if (l == 7) return;
    y[id.x] = sum;
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hlsl")
    (folder / "twice.hlsli").write_text(TWICE)
    (folder / "sums.hlsl").write_text(SUMS)
    (folder / "racy.hlsl").write_text(SUMS.replace("GroupMemoryBarrierWithGroupSync();", ""))
    return folder


def test_hlsl_keeps_its_own_lines_and_variables(folder):
    graph = kernel(None, file=str(folder / "sums.hlsl"))
    steps = kw.debug(graph, "k", X, thread=9).steps
    assert [step.line for step in steps] == [7, 8, 9, 10, 11, 11, 12, 3, 4, 13, 12, 14, 15]
    inner, last = steps[8], steps[-1].values
    assert (inner.file, inner.function, inner.depth) == (str(folder / "twice.hlsli"), "twice", 1)
    assert inner.values == {"v": 42, "calls": 1}
    assert (last["once"], last["sum"], last["calls"], last["id"].tolist()) == (27, 84, 1, [9, 0, 0])
    assert (last["pair"]["a"], last["pair"]["b"].tolist()) == (42, [4, 5])
    assert steps[2].shared["tile"].tolist() == (3 * X["x"][8:]).tolist()
    assert [own.name for own in steps[3].accesses] == ["tile[6]"]

    np.testing.assert_array_equal(kw.watch(graph, "k", "once", X, line=7), 3 * X["x"])
    assert kw.watch(graph, "k", "sum", X, line=15).mask.tolist() == ([False] * 7 + [True]) * 2
    assert line_counts(graph, "k", X).per_thread.tolist() == [0, 1, 2, 0, 1, 2, 0, 1] * 2
    assert writer(graph, "k", "y", 9, X).line == 15


def test_a_race_in_hlsl_names_its_lines(folder):
    result = kernel(None, file=str(folder / "racy.hlsl")).run(X, check=True)
    (race,) = (own for own in result.nodes["k"].findings if own.kind == "race")
    assert (race.variable, [access.line for access in race.accesses]) == ("tile", [8, 10])


def test_hlsl_with_macros_branches_of_the_preprocessor_and_globals():
    source = """#define SWAP(a, b) { float t = a; a = b; b = t; }
    RWStructuredBuffer<float> y; static uint seed = 3;
    void stir() { seed *= 2; }
    [numthreads(4, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
        float a = 1, b = 2;
        SWAP(a, b)
        float2x3 m = float2x3(1, 2, 3, 4, 5, 6);
    #if 0
        float z = 1;
    #else
        float z = 2;
    #endif
        do { stir(); } while (--z > 0);
        y[id.x] = a + m[1][0] + seed;
    }"""
    graph = kernel(source, (), language="hlsl", outputs={"y": {"shape": [4]}})
    steps = kw.debug(graph, "k").steps
    assert [step.line for step in steps] == [5, 6, 7, 11, 3, 13, 13, 3, 13, 13, 14]
    values = steps[-1].values
    assert (values["a"], values["b"], values["z"], values["seed"]) == (2, 1, 0, 12)
    assert values["m"].tolist() == [[1, 2, 3], [4, 5, 6]]
