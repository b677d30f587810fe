import subprocess
import sys

import kernelwire as kw
from tests.debugging.planted import PLANTED


def kernelwire(folder, *arguments, mended=False):
    graph = kw.Graph()
    (folder / "reverse.comp").write_text(PLANTED["reverse"].source(mended))
    graph.add("kernel", {"x": list(range(32))}, {"file": str(folder / "reverse.comp")}, id="k")
    graph.add("expect", {"x": "k.y", "expected": "k.y"})
    graph.save(folder / "g.json")
    command = [sys.executable, "-m", "kernelwire", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_debug_prints_a_trace(tmp_path):
    done = kernelwire(tmp_path, "debug", "g.json", "k", "--thread", "5,0,0", mended=True)
    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    assert lines[:2] == ["k: thread (5, 0, 0) in group (0, 0, 0)", "reverse.comp:5   i = 5; l = 5"]
    assert lines[-2].startswith("reverse.comp:9   shared tile = [0.0, 1.0, ")
    assert lines[-1] == "reverse.comp:10  reads tile[26] = 26.0; writes y[5] = 26.0"
    assert kernelwire(tmp_path, "debug", "g.json", "k", "--thread", "five").returncode == 2


def test_strict_makes_a_warning_a_failure(tmp_path):
    done = kernelwire(tmp_path, "run", "g.json", "--check", "--strict")
    assert (done.returncode, "race on tile" in done.stderr) == (1, True)
    done = kernelwire(tmp_path, "test", "g.json", "--check", "--strict", "--junit", "report.xml")
    assert (done.returncode, "0 passed, 1 failed" in done.stdout) == (1, True)
    assert "race on tile" in (tmp_path / "report.xml").read_text()
    assert kernelwire(tmp_path, "test", "g.json", "--check").returncode == 0
    assert kernelwire(tmp_path, "run", "g.json", "--check", "--strict", mended=True).returncode == 0
