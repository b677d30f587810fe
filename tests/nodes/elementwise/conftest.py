from dataclasses import replace

import pytest

from kernelwire.gpu.device import device


@pytest.fixture(params=["software", "hardware"])
def both_branches(request, monkeypatch):
    """The shaders' branches for a software driver, and those for a GPU.

    llvmpipe's `fma` rounds twice, as some GPUs' does, so it is a hard case for the latter.
    """
    real = device().limits
    if request.param == "hardware":
        monkeypatch.setattr(device(), "limits", replace(real, software=False))
    elif not real.software:
        pytest.skip("those branches count on a processor's exact division")
