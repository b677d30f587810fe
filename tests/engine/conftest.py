import pytest

from kernelwire.gpu.device import device


@pytest.fixture
def gpu():
    """The device, held for a test that calls OpenGL itself."""
    with device() as held:
        yield held
