"""Any thread may call. Who opens the device, and who keeps it, shows only in a new process."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kernelwire as kw
from tests.building import formula, graph, node, output

DOUBLING = "void main() { y[gl_GlobalInvocationID.x] = 2.0 * x[gl_GlobalInvocationID.x]; }"
PRELUDE = """
import os, signal, threading, time
from concurrent.futures import ThreadPoolExecutor
import numpy as np, kernelwire as kw
total = lambda n: kw.run_node("reduce", {"x": np.ones(n)})["out"].item()
"""


def passes(program):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + program], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_one_session_serves_a_pool():
    session = kw.Session(graph(x=node("input"), y=formula("x * k", x="x", k=1), out=output("y")))

    def work(n):
        on_gpu = kw.upload(np.full(n % 5 + 1, n, np.float32))
        return session.run({"x": on_gpu}, {"y.k": n}, download=False)["out"].numpy().tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40))) == [[n * n] * (n % 5 + 1) for n in range(40)]


def test_work_that_one_thread_queued_is_read_by_another():
    session = kw.Session(graph(x=node("input"), y=formula("x + 1", x="x"), out=output("y")))
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        for n in range(30):
            given = {"x": np.full(2 ** (n % 3 * 7), n, np.float32)}
            queued = first.submit(session.run, given, download=False).result()["out"]
            assert (second.submit(queued.numpy).result() == n + 1).all()


def test_a_launch_is_awaited_on_another_thread():
    head = "#version 430\nlayout(local_size_x = 2) in;\nreadonly buffer X { float x[]; };\n"
    launcher = kw.Launcher(source=f"{head}writeonly buffer Y {{ float y[]; }};\n{DOUBLING}")

    async def both():
        event = await asyncio.to_thread(launcher.launch, x=[1.0, 2.0])
        return (await asyncio.to_thread(event.wait))["y"]

    assert asyncio.run(both()).numpy().tolist() == [2, 4]


def test_threads_that_open_the_device_together_and_then_end():
    program = """
with ThreadPoolExecutor(6) as pool:
    print(*pool.map(total, range(1, 7)))
for n in (7, 8):
    (thread := threading.Thread(target=lambda: print(total(n)))).start(), thread.join()
print(total(9))
"""
    assert passes(program).split() == [f"{n}.0" for n in range(1, 10)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal to send to oneself")
def test_the_main_thread_hands_over_while_it_waits_and_still_hears_ctrl_c():
    program = """
kept = kw.run_node("math", {"a": np.ones(2), "b": 2}, download=False)["out"]
heard = threading.Event()
# A shell's background job starts with this signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
def later():
    print(kept.numpy().sum())
    while not heard.wait(1):
        os.kill(os.getpid(), signal.SIGINT)
try:
    threading.Thread(target=later).start()
    time.sleep(100)
except KeyboardInterrupt:
    heard.set()
    print(total(3))
"""
    assert passes(program).split() == ["6.0", "3.0"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGURG")
def test_a_programs_own_handler_is_left_alone():
    program = """
signal.signal(signal.SIGURG, print)
print(total(2), ThreadPoolExecutor().submit(total, 3).result())
assert signal.getsignal(signal.SIGURG) is print
"""
    assert passes(program).split() == ["2.0", "3.0"]
