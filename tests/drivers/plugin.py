"""A pytest plugin that gives the engine another GPU's limits, and keeps the shaders made for it."""

import pickle
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest
from moderngl import Context

import kernelwire.gpu.device as devices
from kernelwire.gpu.programs import Programs


def pytest_addoption(parser):
    parser.addoption("--other-gpu", type=Path, help="the folder with its limits, for its shaders")


@pytest.fixture(autouse=True, scope="session")
def other_limits(pytestconfig):
    other = pickle.loads((pytestconfig.option.other_gpu / "limits").read_bytes())
    query = devices.query_limits

    def shared(*arguments):
        """The other GPU's limits, as far as this driver can run what they allow."""
        real = query(*arguments)
        sizes = ("storage_blocks", "shared_bytes", "buffer_bytes")
        least = {name: min(getattr(real, name), getattr(other, name)) for name in sizes}
        least["groups"] = tuple(map(min, real.groups, other.groups))
        return replace(other, extensions=other.extensions & real.extensions, **least)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "query_limits", shared)
        yield devices.device().limits


@pytest.fixture(autouse=True)
def kept_shaders(request, other_limits):
    """Each goes in a file, beside another that lists the tests that used it."""
    folder, gpu = request.config.option.other_gpu, devices.device()

    def keeping(compile):
        def kept(owner, source):
            program = compile(owner, source)
            # Some tests pretend to have yet another device.
            if gpu.limits == other_limits:
                keep(source, folder, request.node.nodeid)
            return program

        return kept

    with pytest.MonkeyPatch.context() as patch:
        # The first also sees what is in the cache, and the second what goes past it.
        patch.setattr(Programs, "get", keeping(Programs.get))
        patch.setattr(Context, "compute_shader", keeping(Context.compute_shader))
        yield


def keep(source, folder, test):
    code, kind = (source, "spv") if isinstance(source, bytes) else (source.encode(), "comp")
    name = f"{sha256(code).hexdigest()[:12]}.{kind}"
    (folder / name).write_bytes(code)
    with (folder / f"{name}.tests").open("a", encoding="utf-8") as tests:
        print(test, file=tests)
