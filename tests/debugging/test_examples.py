"""No example's kernel raises an alarm. They are made small, since only their text matters."""

import pytest

import kernelwire as kw
from kernelwire.ir.findings import HAZARDS

SMALL = {
    "cavity_flow": {"flow.count": 2},
    "curve_fit": {"descent.count": 2},
    "fluid": {"advance.count": 1, "blank.shape": [36, 48, 4]},
    "isosurface": {"grid.shape": [24, 24, 24], "smooth.shape": [60, 60]},
    "n_bodies": {"gravity.count": 1},
    "path_tracer": {"width.default": 24, "height.default": 16},
    "ray_marching": {"scene.outputs": {"out": {"shape": [18, 32]}}},
    "slime": {"grow.count": 2, "scattered.shape": [4000, 4]},
    "trails": {"drift.count": 2},
}


@pytest.mark.parametrize("name", SMALL)
def test_no_alarm(name):
    if name == "curve_fit":
        pytest.importorskip("slangpy")
    session = kw.Session(kw.load(name))
    result = session.inspect(params=SMALL[name], check=True, fuse=True, previews=False)
    kernels = [report for report in result.nodes.values() if report.type == "kernel"]
    assert kernels
    assert [report.id for report in kernels if report.status == "failed"] == []
    assert any(report.status == "ran" for report in kernels)
    assert [str(own) for one in kernels for own in one.findings if own.kind in HAZARDS] == []
    assert [text for text in result.warnings if "unchecked" in text] == []
