"""Tables that could be read in more than one way, and the options that settle it."""

import numpy as np
import pytest

from kernelwire import files
from kernelwire.errors import FileError

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_text(text, encoding="utf-8")
        return files.read(tmp_path / "a.csv", **options)

    return read


def columns(table):
    return {name: table[name].tolist() for name in table.dtype.names}


def test_two_whole_columns_under_a_comment_are_not_one_with_decimal_commas(read):
    loaded = read("# my points\n10,5\n20,25\n30,7\n")
    assert (loaded.array.tolist(), loaded.warnings) == ([[10, 5], [20, 25], [30, 7]], ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("day,mean\n2024-01-01,NA\n2024-01-02,NA\n2024-01-03,1.5\n", {"mean": [NAN, NAN, 1.5]}),
        ("name,city,age\nA,Rome,\nB,Oslo,31\n", {"age": [NAN, 31]}),
        ("name,age\n" + "A,\n" * 400 + "B,31\n", {"age": [NAN] * 400 + [31]}),
        ("a,b,c\n1,,\n2,3,4\n", {"a": [1, 2], "b": [NAN, 3], "c": [NAN, 4]}),
        ("Depth, in metres\nx,y\n1,2\n", {"x": [1], "y": [2]}),
        ("x,y\n# new pump, again\n1,2\n", {"x": [1], "y": [2]}),
        ("Operator,Kim\n\n# x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("x,shape\n1," + "POINT" * 30_000 + "\n", {"x": [1]}),
    ],
    ids=range(8),
)
def test_the_header_is_found_above_gaps_and_below_titles(read, text, expected):
    np.testing.assert_equal(columns(read(text).array), expected)


@pytest.mark.parametrize("column", [None, ["time", "heat"]])
@pytest.mark.parametrize("units", ["s,degC", "(h),[°F]", "ms,-", "min,W/m²"])
def test_a_row_of_units_is_left_out_and_named(read, units, column):
    loaded = read(f"time,heat\n{units}\n0,20.5\n1,21.5\n", column=column)
    assert columns(loaded.array) == {"time": [0, 1], "heat": [20.5, 21.5]}
    assert loaded.warnings == (f"a.csv: row 2 was taken for units, and not read: {units!r}.",)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("time,heat\nseconds,Celsius\n0,20.5\n", {"header": 1}, [(0, 20.5)]),
        ("Operator,Kim\ntime,heat\n0,20.5\n", {"header": 2}, [(0, 20.5)]),
        ("Gain,2\n" * 400 + "time,heat\n0,20.5\n", {"header": 401}, [(0, 20.5)]),
        ("site,2020,2021\na,1,2\n", {"header": True}, [(1, 2)]),
        ("2024-01-05,1.5,2\n2024-01-06,2.5,3\n", {"header": False}, [[1.5, 2], [2.5, 3]]),
        ("x|y\n1|2\n", {"separator": "|"}, [(1, 2)]),
        ("site x y\na  1  2\n", {"separator": " "}, [(1, 2)]),
        ("x;y\n1.234;7\n", {"decimal": ","}, [(1234, 7)]),
        ("x;y\n1.250;7\n", {"decimal": "."}, [(1.25, 7)]),
        ('x,y\n"1,234",7\n', {"decimal": "."}, [(1234, 7)]),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_option_that_settles_it(read, text, options, expected):
    with pytest.raises(FileError, match=next(iter(options))):
        read(text)
    assert read(text, **options).array.tolist() == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1,5\n2,5\n", {"decimal": ","}, [1.5, 2.5]),
        ("1,5\n2,5\n", {"separator": ";"}, [1.5, 2.5]),
        ("depth\n1,5\n2,5\n", {"header": True}, [1.5, 2.5]),
        ("Points\n1,5\n2,5\n", {"separator": ","}, [[1, 5], [2, 5]]),
        ("Points\n1,5\n2,5\n", {"header": False}, [[1, 5], [2, 5]]),
        ("400,500\n1,2\n", {"header": True}, [(1, 2)]),
        ("0,1\n1,2\n", {"header": False}, [[0, 1], [1, 2]]),
        ("x\ty\n1.234\t2\n", {"decimal": ","}, [(1234, 2)]),
    ],
)
def test_an_option_overrules_what_would_be_inferred(read, text, options, expected):
    loaded = read(text, **options)
    assert (loaded.array.tolist(), loaded.warnings) == (expected, ())


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("site,depth,note\na,1,ok\n", "left out: 'site', 'note'"),
        (",x\n0,1.5\n", "left out: 1"),
        ("x,y\n1,2\n,\n3,4\n", "row 3 is blank"),
        ("x\n1\n\n3\n", "row 3 is blank"),
        ("x,y\n1,2\n3\n", "row 3 has fewer than 2 cells"),
        ("x,y\n1,2\nb\n", "row 3 was taken for a note"),
        ("Gain,2\nx,y,z\n1,2,3\n", "row 1 was taken for a title"),
        ("depth\n1,5\n2,5\n", "'1,5' was read as one number"),
        ("# depth\n1,5\n2,5\n", "'1,5' was read as two numbers"),
    ],
)
def test_what_is_left_out_or_in_doubt_is_named(read, text, warning):
    (found,) = read(text).warnings
    assert warning in found


def test_a_title_comments_and_trailing_blanks_go_unremarked(read):
    assert read("Tank 7,,\n\nx,y,\n1,2,\n# paused\n\n3,4,\n,,\n\n").warnings == ()


def test_a_header_past_the_end_is_refused(read):
    with pytest.raises(FileError, match="no row 9"):
        read("x\n1\n", header=9)
