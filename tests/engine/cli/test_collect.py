import csv
from pathlib import Path

import numpy as np
import pytest
import tifffile

import kernelwire as kw
from kernelwire import files
from kernelwire.cli import main

CALL = ["batch", "graph.json", "--input", "x=*.tif", "--collect", "table=all.csv"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = kw.Graph()
    graph.add("input", id="x")
    spacing = {"spacing": {"from": "x.spacing"}}
    graph.add("measure", {"labels": "x"}, spacing, id="measures")
    graph.add("output", {"x": "measures.table"}, id="table")
    graph.add("reduce", {"x": "x"}, {"op": "max"}, id="most")
    graph.add("output", {"x": "most"}, id="count")
    graph.add("output", {"x": "x"}, spacing, id="copy")
    graph.save("graph.json")


def picture(name, labels, step=1):
    array = np.array([labels, labels], np.uint8)
    tifffile.imwrite(name, array, imagej=True, resolution=(1 / step,) * 2, metadata={"unit": "mm"})


def command(capsys, *arguments):
    try:
        main(list(arguments))
    except SystemExit as end:
        return end.code or 0, "".join(capsys.readouterr())
    return 0, "".join(capsys.readouterr())


def columns(*names, path="all.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return [tuple(row[name] for name in names) for row in csv.DictReader(stream)]


def test_the_table_has_every_run_whether_it_was_done_or_skipped(capsys):
    picture("=a, é.tif", [1, 2, 2])
    picture("c.tif", [0, 0, 0])
    picture("d.tif", [1, 1, 1], step=0.5)
    Path("b.tif").write_text("not yet")
    more = "--output", "copy=out/{stem}.tif", "--collect", "count=counts.csv"
    status, said = command(capsys, *CALL, *more)
    assert status == 1 and "Collected 3 of 4 runs" in said
    rows = [("'=a, é.tif", "1", "2.0"), ("'=a, é.tif", "2", "4.0"), ("d.tif", "1", "1.5")]
    assert columns("file", "label", "area") == rows
    assert columns("count", path="counts.csv") == [("2",), ("0",), ("1",)]
    grid = files.read(Path("out/d.tif")).grid
    assert (grid.spacing, grid.unit) == ((0.5, 0.5), "mm")

    picture("b.tif", [7, 0, 0])
    Path("d.tif").unlink()
    status, said = command(capsys, *CALL, *more)
    assert status == 0 and "1 done, 2 skipped" in said
    assert columns("file", "label", "area") == [*rows[:2], ("b.tif", "7", "2.0")]

    with Path("all.csv").open("a", newline="") as stream:
        stream.write("my note\n")
    status, said = command(capsys, *CALL, *more)
    assert status == 2 and "will not write over" in said
    assert Path("all.csv").read_bytes().endswith(b"my note\n")


def test_swept_values_get_a_column(capsys):
    picture("a.tif", [1, 2, 2])
    command(capsys, *CALL[:-1], "count=all.csv", "--sweep", "most.op=min,max")
    assert columns("file", "most.op", "count") == [("a.tif", "min", "1"), ("a.tif", "max", "2")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table=mine.csv"], "will not write over"),
        (["table=all.npy"], "one .csv or .tsv file"),
        (["tabel=all.csv"], "table"),
        (["table=all.csv", "--collect", "count=all.csv"], "would both write"),
        (["table=a.csv", "--output", "table={stem}.csv"], "would both write"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_written(capsys, arguments, message):
    picture("a.tif", [1])
    Path("mine.csv").write_text("mine")
    status, said = command(capsys, *CALL[:-1], *arguments)
    assert status == 2 and message in said
    assert {path.name for path in Path().iterdir()} == {"a.tif", "graph.json", "mine.csv"}
    assert Path("mine.csv").read_text() == "mine"
