"""A run writes over a file that it reads only where that is plainly meant."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import kernelwire as kw
from kernelwire import atomic, overwrites
from tests.building import data, formula, graph, node, output


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.npy", "b.npy", "a_2.npy"):
        np.save(name, np.ones((2, 2), "f4"))


def doubling(source, target, **others):
    x = node("input", path=source)
    return graph(x=x, twice=formula("2 * x", x="x"), y=output("twice", path=target), **others)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


INNER = data(v=node("input", path="b.npy"), w=output("v"))
ACCIDENTS = {
    "passed": lambda: doubling("a.npy", "b.npy").run({"x": "b.npy"}),
    "mapped": lambda: doubling("a.npy", "b.npy").run({"x": np.load("b.npy", mmap_mode="r")}),
    "input set": lambda: doubling("a.npy", "b.npy").run(params={"x.path": "b.npy"}),
    "output set": lambda: doubling("a.npy", "b.npy").run(params={"y.path": "a.npy"}),
    "folder": lambda: doubling(f"../{Path.cwd().name}/a.npy", "a.npy").run(output_dir="."),
    "a pass": lambda: doubling("a_2.npy", "a_{step}.npy").run(steps=3),
    "a chosen pass": lambda: doubling("a_2.npy", None).run(steps=3, outputs={"y": "a_{step}.npy"}),
    "expected": lambda: doubling(
        "a.npy", "b.npy", e=node("expect", {"x": "x"}, path="b.npy")
    ).run(),
    "in a body": lambda: doubling("a.npy", "b.npy", part=node("subgraph", graph=INNER)).run(),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_is_refused_before_anything_is_written(accident):
    before = contents()
    with pytest.raises(kw.FileError, match=r"y: will not write over the input .*--output y="):
        ACCIDENTS[accident]()
    assert contents() == before


def test_a_picture_that_was_opened_from_the_outputs_file():
    Image.new("L", (2, 2)).save("p.png")
    with Image.open("p.png") as picture, pytest.raises(kw.FileError, match="over the input"):
        doubling(None, "p.png").run({"x": picture})


def test_what_is_plainly_meant_is_done():
    doubling("./a.npy", "a.npy").run()
    doubling("a.npy", None).run(outputs={"y": Path.cwd() / "a.npy"})
    assert np.load("a.npy").max() == 4


def test_a_file_that_is_named_but_not_read_may_be_written():
    doubling("a.npy", "b.npy").run({"x": [5]}, {"y.path": "a.npy"})
    doubling("a.npy", "b.npy", part=node("subgraph", {"v": "x"}, graph=INNER)).run()
    assert np.load("b.npy").tolist() == [20]


def test_a_session_is_checked_for_the_passes_that_it_has_come_to():
    session = kw.Session(doubling("a_2.npy", "a_{step}.npy"))
    session.step(steps=2)
    with pytest.raises(kw.FileError, match=r"over the input a_2\.npy"):
        session.step()


@pytest.mark.skipif(os.name == "nt", reason="Windows has links only for administrators")
def test_links():
    Path("link.npy").symlink_to("b.npy")
    with pytest.raises(kw.FileError, match="over the input"):
        doubling("link.npy", "b.npy").run()
    Path("hard.npy").hardlink_to("a.npy")
    doubling("a.npy", "hard.npy").run()
    assert (np.load("a.npy").max(), np.load("hard.npy").max()) == (1, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_no_graph_is_written_over_even_when_it_is_named_and_broken(encoding):
    Path("g.csv").write_text('{"nodes": {},\n "kernelwire": 1,', encoding)
    with pytest.raises(kw.FileError, match="over the graph"):
        doubling("a.npy", None).run(outputs={"y": "g.csv"})


def test_two_outputs_meet_on_a_later_pass():
    with pytest.raises(kw.FileError, match=r"writes n_1\.npy too"):
        doubling("a.npy", "n_{step}.npy", z=output("x", path="n_1.npy")).run(steps=2)
    assert not Path("n_0.npy").exists()


def test_names_that_differ_in_case_clash_where_the_file_system_ignores_it(monkeypatch):
    assert overwrites.ignores_case(Path("not/yet").absolute()) == Path("A.NPY").exists()
    both = doubling("a.npy", "Img.npy", z=output("x", path="img.npy"))
    for ignored in (False, True):
        monkeypatch.setattr(overwrites, "ignores_case", lambda _, answer=ignored: answer)
        assert len(both.problems()) == ignored


@pytest.mark.parametrize("name", ["con.csv", "NUL/a.csv", "com1 .a.csv", "at 12:30.csv", "a?.csv"])
def test_a_name_that_windows_gives_no_file(monkeypatch, name):
    monkeypatch.setattr(atomic, "_WINDOWS", True)
    for target, options in ((name, {}), (None, {"outputs": {"y": name}})):
        with pytest.raises(kw.FileError, match=r"y: cannot write .*: Windows"):
            doubling("a.npy", target).run(**options)
    assert doubling("a.npy", "contour.csv").run().written == [Path("contour.csv")]


@pytest.mark.skipif(os.name != "nt", reason="elsewhere an open file can be replaced")
def test_a_file_that_is_open_elsewhere_says_so():
    before = contents()
    with Path("b.npy").open(), pytest.raises(kw.FileError, match="open in another program"):
        doubling("a.npy", "b.npy").run()
    assert contents() == before
