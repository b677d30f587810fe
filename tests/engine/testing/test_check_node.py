from pathlib import Path

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.kernel import Buffer, apply, node
from kernelwire.testing import CheckFailure, check_node

REVERSE = Path(__file__).with_name("reverse.comp")


def scaled(x, gain):
    return gain * x


def failure(*arguments, **options):
    with pytest.raises(CheckFailure) as caught:
        check_node(*arguments, **options)
    return caught.value


def test_a_correct_kernel_passes_every_case():
    assert check_node(REVERSE, scaled) == 17 * 4


def test_a_missing_bounds_guard_is_caught():
    error = failure(REVERSE, scaled, params={"defines": {"NO_GUARD": 1}})
    assert error.size == 1
    assert "reverse.comp:19: index out of range" in str(error)


def test_a_dispatch_that_rounds_down_is_caught_at_its_smallest_size():
    dispatch = {"mode": "custom", "groups": ["max(n // local_x, 1)"]}
    error = failure(str(REVERSE), scaled, dispatch=dispatch)
    assert (error.size, error.local, error.inputs["x"].shape) == (5, (4, 1, 1), (5,))
    assert "1 of 5 elements differ" in str(error)
    assert "never written" in str(error)


def test_a_missing_barrier_is_caught_at_any_local_size():
    error = failure(REVERSE, scaled, params={"defines": {"NO_BARRIER": 1}}, locals=[None])
    assert "race on" in str(error)


def test_images_tables_and_results_that_depend_on_the_local_size():
    source = """layout(rgba8) uniform image2D a;
    void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID.xy);
        if (all(lessThan(at, imageSize(a)))) imageStore(a, at, imageLoad(a, at).abgr);
    }"""
    assert check_node(source, lambda picture: picture[..., ::-1], sizes=[1, 33]) == 8
    source = """layout(local_size_x = 8) in; shared int pinned[8];
    struct P { vec3 at; int id; }; buffer B { P p[]; }; writeonly buffer Y { int y[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        if (i < p.length()) y[i] = p[i].id + int(gl_WorkGroupSize.x);
    }"""
    assert check_node(source, lambda p, local: {"y": p["id"] + local[0]}, sizes=[9]) == 1


def test_a_node_is_checked_against_its_own_twin_and_examples():
    @node("check.power", reference=lambda x, n: x**n, examples=[{"n": 2}, {"n": 3}])
    def power(x: Buffer, n: int = 2):
        return apply("multiply", x, x)

    assert check_node(power, params={}, inputs={"x": "int32"}, sizes=[0, 5], locals=[None]) == 2
    error = failure("check.power", sizes=[0, 5], locals=[None])
    assert (error.params, error.size) == ({"n": 3}, 1)
    assert isinstance(error, AssertionError)
    assert check_node("math", np.negative, params={"op": "negate"}, sizes=[3], ndim=2)


@pytest.mark.parametrize(
    ("reference", "message"), [(None, "needs a reference"), (lambda x, z: x, "asks for 'z'")]
)
def test_a_reference_that_does_not_fit(reference, message):
    with pytest.raises(kw.GraphError, match=message):
        check_node(REVERSE, reference)


@pytest.mark.parametrize(
    ("kind", "reference"), [("sort", np.sort), ("scan", np.cumsum), ("math", lambda a, b: a + b)]
)
def test_a_reference_is_not_held_to_examples_that_it_has_no_arguments_for(kind, reference):
    assert check_node(kind, reference, sizes=np.array([17]), locals=np.array([8])) >= 1
