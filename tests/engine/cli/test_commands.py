import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from kernelwire.gpu.device import device
from tests.building import data, formula, node, output
from tests.platforms import needs_posix

COMMAND = [sys.executable, "-m", "kernelwire"]
DOUBLING = data(
    x=node("input", default=[1.0, 2.0]),
    scaled=formula("x * k", x="x", k=2),
    y=output("scaled", path="y.npy", feeds="x"),
)
# Each pass is short, so this is safe on any device.
LONG = data(
    spin=node(
        "repeat", {"v": [0.0, 1.0]}, count=2**31 - 1,
        graph=data(v=node("input"), new=formula("sin(v)", v="v"), next=output("new", feeds="v")),
    ),
    out=output("spin", path="y.npy"),
)  # fmt: skip


@pytest.fixture
def kernelwire(tmp_path):
    def run(*arguments, graph=DOUBLING, **environment):
        (tmp_path / "g.json").write_text(json.dumps(graph))
        done = subprocess.run(
            [*COMMAND, *arguments], cwd=tmp_path, env=os.environ | environment,
            capture_output=True, encoding="utf-8",
        )  # fmt: skip
        assert "Traceback" not in done.stderr
        return done

    return run


def test_run_with_every_option(kernelwire, tmp_path):
    np.save(tmp_path / "in.npy", np.array([1.0, 10.0]))
    options = (
        "--input x=in.npy --set scaled.k=3 --steps 2 --output-dir out --report r.json --no-fuse"
    )
    done = kernelwire("run", "g.json", *options.split(), "--check", "--timeout", "300")
    assert done.returncode == 0
    assert np.load(tmp_path / "out" / "y.npy").tolist() == [9, 90]
    assert all(word in done.stdout for word in ("scaled", "groups", f"Wrote out{os.sep}y.npy"))
    assert ("software renderer" in done.stdout) == device().limits.software
    launch = json.loads((tmp_path / "r.json").read_text())["nodes"]["scaled"]["launches"][0]
    assert (launch["groups"], launch["idle"], launch["gpu_ms"] > 0) == ([1, 1, 1], 254, True)


@pytest.mark.parametrize(
    ("arguments", "graph", "status", "message"),
    [
        ("run gone.json", DOUBLING, 2, "cannot read gone.json"),
        ("run edge", DOUBLING, 2, "Did you mean 'edges'"),
        ("rnu", DOUBLING, 2, "Did you mean 'run'"),
        ("run g.json --set scaled", DOUBLING, 2, "--set takes NAME=VALUE"),
        ("run g.json --output y=y.xyz", DOUBLING, 2, "y: cannot write y.xyz"),
        ("run g.json --device 15", DOUBLING, 2, "no device 15"),
        ("run g.json --set scaled.k=1,2,3", DOUBLING, 1, "scaled: the shapes 2 and 3 do not fit"),
        ("run g.json --set scaled.dispatch.local=64,64", DOUBLING, 1, "scaled: local size 64×64"),
        ("run g.json --timeout 5", LONG, 1, "spin.new: it was still running after 5 s"),
        ("validate g.json", data(a=node("mth"), b=node("fil")), 2, "b: there is no node type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_failures(kernelwire, tmp_path, arguments, graph, status, message):
    done = kernelwire(*arguments.split(), graph=graph)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["g.json"]


@needs_posix("EGL, whose drivers can be hidden")
def test_without_opengl(kernelwire):
    done = kernelwire("run", "g.json", __EGL_VENDOR_LIBRARY_FILENAMES="none.json")
    assert (done.returncode, "no device with OpenGL 4.3" in done.stderr) == (2, True)
    assert (
        kernelwire("validate", "g.json", __EGL_VENDOR_LIBRARY_FILENAMES="none.json").returncode == 0
    )


def test_listings(kernelwire):
    assert "edges" in kernelwire("examples").stdout
    assert "gaussian" in kernelwire("nodes").stdout
    assert "Parameter `sigma`" in kernelwire("nodes", "gaussian").stdout
    assert device().limits.name in kernelwire("devices").stdout


def children(pid):
    return [child.pid for child in psutil.Process(pid).children()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def busy_worker(parent):
    """The worker once it has used enough processor time to be well inside the loop."""
    while True:
        for pid in children(parent):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            if int(fields[11]) + int(fields[12]) > 5 * os.sysconf("SC_CLK_TCK"):
                return pid
        time.sleep(0.1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")
@pytest.mark.parametrize(
    ("victim", "sent", "status", "message"),
    [
        ("worker", "SIGSEGV", 1, "spin.new: the GPU process died (Segmentation fault)"),
        ("parent", "SIGINT", 130, "spin.new: interrupted"),
        ("parent", "SIGKILL", -9, ""),
    ],
)
def test_faults_name_the_node_and_leave_no_process(tmp_path, victim, sent, status, message):
    (tmp_path / "g.json").write_text(json.dumps(LONG))
    with subprocess.Popen(
        [*COMMAND, "run", "g.json"], cwd=tmp_path, stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:  # fmt: skip
        worker, family = busy_worker(parent.pid), children(parent.pid)
        os.kill(worker if victim == "worker" else parent.pid, signal.Signals[sent])
        said = parent.stderr.read()
    assert (parent.returncode, message in said, "Traceback" in said) == (status, True, False), said
    deadline = time.monotonic() + 60
    while any(map(is_running, family)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(is_running, family))
    assert [path.name for path in tmp_path.iterdir()] == ["g.json"]


@needs_posix("fork")
def test_a_forked_child_is_refused():
    program = (
        "import os, kernelwire as kw\n"
        "kw.synchronize()\n"
        "if os.fork() == 0:\n"
        "    try: kw.upload([1])\n"
        "    except kw.DeviceError as error: print(error, flush=True)\n"
        "    os._exit(0)\n"
        "os.wait()"
    )
    assert "forked" in subprocess.check_output([sys.executable, "-c", program], text=True)
