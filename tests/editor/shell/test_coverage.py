from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kernelwire.editor.panels import coverage
from kernelwire.editor.panels.coverage import IDLE, UNCOVERED, WORKING
from kernelwire.kernel import Geometry

sizes = st.tuples(st.integers(1, 6), st.integers(1, 5), st.integers(1, 2))


@given(sizes, sizes, st.tuples(*[st.integers(0, 30)] * 3), st.integers(1, 3), st.booleans())
def test_the_threads_shown_as_idle_are_those_that_the_report_counts(
    local, groups, extent, work, flat
):
    launch = Geometry("manual", local, groups, (extent[0], 1, 1) if flat else extent, work, 1, flat)
    every = product(*map(range, (launch.group_count, 1, 1) if flat else groups))
    assert sum((~coverage.working_threads(launch, group)).sum() for group in every) == launch.idle
    laid = coverage.coverage(launch, (120, 90))
    assert coverage.painted(laid, None).shape[:2] == laid.kinds.shape
    assert laid.kinds.shape[0] <= 90 and laid.kinds.shape[1] <= 120


def test_areas_are_to_scale():
    launch = Geometry("manual", (16, 16, 1), (7, 2, 1), (100, 50, 1), flat=False)
    laid = coverage.coverage(launch, (112, 50))
    counts = [(laid.kinds == kind).sum() for kind in (WORKING, IDLE, UNCOVERED)]
    assert counts == [100 * 32, launch.idle, launch.uncovered]
    assert (laid.group_x[20, 40], laid.group_y[20, 40], laid.merged) == (2, 1, 1)


def test_a_sliver_of_a_huge_launch_still_shows():
    wide = Geometry("cover", (16, 16, 1), (3001, 3000, 1), (48_001, 48_001, 1), flat=False)
    laid = coverage.coverage(wide, (200, 150))
    assert {IDLE, UNCOVERED} < set(np.unique(laid.kinds))
    assert laid.merged > 1
    short = Geometry("manual", (256, 1, 1), (2**14 - 1, 1, 1), (2**22, 1, 1))
    for grid in (None, (2048, 2048, 1)):
        assert (coverage.coverage(short, (200, 150), grid).kinds == UNCOVERED).any()
