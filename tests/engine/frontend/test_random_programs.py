"""Hypothesis writes NumPy programs, which must give under `jit` what they give in NumPy.

A program grows a statement at a time, and keeps those that NumPy accepts. Its floats stay small
multiples of 1/64, for which float32 is exact, so every result must be equal and rounding cannot
flip a comparison. The graph then runs on other sizes and another slider value.
"""

import re

import numpy as np
from hypothesis import given, note
from hypothesis import strategies as st

import kernelwire as kw

# A is any variable and E any arithmetic; X is an axis, I a slice and N a small number.
ARITHMETIC = """(E + E); (E - E); (E * E); (-E); abs(E); (E / 2); (E // 2); (E % 3); (E ** 2)
np.maximum(E, E); np.where(E > E, E, E); np.clip(E, -1, 2); np.floor(E); np.sign(E); np.rint(E)
((E < E) * 2); (((E >= E) & ~(E == E)) * 1); (E * gain); (gain - E); (N - E); np.roll(E, N, X)"""
VALUES = """E; E; E; E.sum(X); E.max(X, keepdims=True); np.min(E); E.argmax(X); (E > N).any(X) * 1
A[I]; A[I, I]; A[..., N]; A[None, I]; A[A > N]; A[[0, -1, 1]]; A[I, k % 2]; A[k % 2, -k % 3]; A.T
E.reshape(-1); np.flip(E, X); E.astype(np.int32); E.astype(np.float32); np.stack([A, E], X)
np.concatenate([A, E], X); np.pad(E, 1); np.pad(E, (2, 0), "reflect"); np.diff(E, axis=X)
np.gradient(E, axis=X); np.cumsum(E, X); np.sort(E, X); np.argsort(E, X, kind="stable"); E @ A.T
np.median(E, X); np.zeros_like(A) + E; np.bincount(abs(E).astype(int).ravel()); np.roll(E, N)
np.histogram(E, 4, (-2, 2))[0]; np.take_along_axis(A, np.argsort(A, X, kind="stable"), X)
kw.repeat(lambda state: np.roll(state, 1) - A, A * 1.0, 2)"""
WRITES = """V[I] = E[I]; V[I, I] = N; V[I] += 1; V[..., 0] = E[..., -1]; V[V > N] = gain; V -= E
V[A < N] *= 2; V[V < 0] = -V[V < 0]; V[[1, 0]] = E[:2]; V[:, [0, 2]] = N; np.add.at(V, k % 2, 1)"""
SLICES = [":", "1:", ":-1", "::2", "::-1", "1:-1", "-2::-2"]


def forms(text):
    return st.sampled_from([form.strip() for form in text.replace("\n", ";").split(";")])


def filled(draw, form, names, depth=2):
    def word(letter):
        if letter == "E" and depth and draw(st.booleans()):
            return filled(draw, draw(forms(ARITHMETIC)), names, depth - 1)
        if letter not in chosen or letter in "EN":
            options = {"X": ["0", "-1", "1"], "I": SLICES, "N": ["1", "0", "2", "-1"]}
            chosen[letter] = draw(st.sampled_from(options.get(letter, names[::-1])))
        return chosen[letter]

    chosen = {}
    return re.sub(r"\b[AEXIN]\b", lambda match: word(match[0]), form)


def arguments(rows, columns, gain):
    random = np.random.default_rng(rows)
    x, y = random.integers(-8, 9, (2, rows, columns)).astype(np.float32) / 4
    return {"x": x, "y": y, "k": random.integers(-3, 4, columns, np.int32), "gain": gain}


FIRST, OTHER = arguments(4, 5, 0.5), arguments(7, 3, -2.0)


def function_of(lines, names):
    results = ", ".join(f"'result_{name}': {name}" for name in names[3:] or names)
    source = "\n    ".join(["def program(x, y, k, gain):", *lines, f"return {{{results}}}"])
    space = {"np": np, "kw": kw}
    exec(source, space)
    return space["program"], source


def is_exact(lines, names):
    try:
        with np.errstate(all="raise"):
            results = [function_of(lines, names)[0](**given) for given in (FIRST, OTHER)]
    except (ValueError, TypeError, IndexError, AttributeError):
        return False
    values = [np.asarray(x, float) for result in results for x in result.values()]
    return all(x.size and (abs(x) <= 16).all() and not (x * 64 % 1).any() for x in values)


@st.composite
def programs(draw):
    lines, names = [], ["k", "y", "x"]
    for _ in range(draw(st.integers(6, 14))):
        name = f"v{len(lines)}"
        if draw(st.integers(0, 3)) == 3:
            write = filled(draw, draw(forms(WRITES)), names).replace("V", name)
            line = f"{name} = {draw(st.sampled_from(names[::-1]))}.copy(); {write}"
        else:
            # NumPy lets a few functions name an axis of a single number, which has none.
            form, values = draw(forms(VALUES)), FIRST | function_of(lines, names)[0](**FIRST)
            arrays = [n for n in names if np.ndim(values.get(f"result_{n}", values.get(n)))]
            line = f"{name} = {filled(draw, form, arrays if 'X' in form else names)}"
        if is_exact([*lines, line], [*names, name]):
            lines, names = [*lines, line], [*names, name]
    return function_of(lines, names)


@given(programs())
def test_a_random_program_gives_what_numpy_does(program):
    function, source = program
    note(source)
    jitted = kw.jit(function)
    arrays = {name: value for name, value in OTHER.items() if name != "gain"}
    graph = jitted.graph(**FIRST)
    assert "gain" in graph.inputs
    for ours, theirs in [
        (jitted(**FIRST), function(**FIRST)),
        (graph.run(arrays, {"gain.default": OTHER["gain"]}), function(**OTHER)),
    ]:
        for name, expected in theirs.items():
            assert (ours[name].shape, ours[name].dtype.kind) == (
                expected.shape,
                expected.dtype.kind,
            )
            np.testing.assert_array_equal(ours[name], expected, name)
