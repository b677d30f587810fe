import itertools
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelwire import Dispatch, DispatchError
from kernelwire.dtypes import FLOAT32
from kernelwire.ir.dispatch import resolve, split
from kernelwire.kernel import Form, Geometry, Limits

LIMITS = Limits()
PICTURE = Form((303, 384, 3), FLOAT32, channels=True)


def groups(form, params=None, **setting):
    return resolve(Dispatch(**setting), form, (64, 1, 1), LIMITS, params)[1]


@pytest.mark.parametrize(
    ("form", "setting", "expected"),
    [
        (Form((100,), FLOAT32), {"mode": "cover", "local": [16]}, (7, 1, 1)),
        (PICTURE, {"mode": "cover", "local": [16, 16]}, (24, 19, 1)),
        (Form((5, 9, 17), FLOAT32), {"mode": "cover", "local": [8, 4, 2]}, (3, 3, 3)),
        (PICTURE, {"mode": "cover", "local": [16, 16], "size": [33, 1]}, (3, 1, 1)),
        (PICTURE, {"mode": "cover", "local": [16, 16], "per_thread": 4}, (6, 19, 1)),
        (PICTURE, {"mode": "element_count"}, (5, 1, 1)),
        (Form((), FLOAT32), {"mode": "element_count"}, (1, 1, 1)),
        (Form((0,), FLOAT32), {"mode": "element_count"}, (0, 1, 1)),
        (Form((100,), FLOAT32), {"mode": "buffer_size"}, (7, 1, 1)),
        (PICTURE, {"mode": "manual", "groups": [2, 3]}, (2, 3, 1)),
        (
            PICTURE,
            {"mode": "custom", "groups": ["ceil_div(width, local_x)", "height"]},
            (6, 303, 1),
        ),
        (PICTURE, {"mode": "custom", "groups": lambda bytes, n: bytes // n}, (4, 1, 1)),
        (PICTURE, {}, (1818, 1, 1)),
    ],
)
def test_modes(form, setting, expected):
    assert groups(form, **setting) == expected


def test_custom_groups_see_the_nodes_parameters():
    assert groups(PICTURE, {"radius": 3}, mode="custom", groups=["2 * radius + 1"]) == (7, 1, 1)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"local": [64, 64]}, "4,096 threads a group, and this device allows 1,024. Try 32×32"),
        ({"local": [1, 1, 128]}, "128 threads along z"),
        ({"mode": "custom", "groups": ["n / 7"]}, "whole numbers"),
        ({"mode": "custom", "groups": ["widht"]}, "Did you mean 'width'"),
        ({"mode": "custom", "groups": ["n // 0"]}, "cannot be worked out"),
        ({"mode": "custom", "groups": ["-1"]}, "negative"),
        ({"mode": "manual", "groups": [2**40]}, "too many"),
    ],
)
def test_refusals(setting, message):
    with pytest.raises(DispatchError, match=message):
        groups(PICTURE, **setting)


@given(st.tuples(*[st.integers(0, 9)] * 3))
def test_a_split_launch_has_each_group_once(counts):
    parts = split(counts, (4, 3, 2))
    ids = [
        id
        for first, size in parts
        for id in itertools.product(*(range(a, a + n) for a, n in zip(first, size, strict=True)))
    ]
    assert len(set(ids)) == len(ids) == prod(counts)
    assert all(
        size <= most for _, sizes in parts for size, most in zip(sizes, (4, 3, 2), strict=True)
    )


def test_idle_threads_and_uncovered_elements():
    geometry = Geometry("manual", (8, 8, 1), (3, 1, 1), (17, 9, 1), flat=False)
    assert (geometry.threads, geometry.idle, geometry.uncovered) == (192, 192 - 17 * 8, 17)
