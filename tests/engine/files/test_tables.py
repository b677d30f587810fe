import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelwire import files
from kernelwire.errors import FileError
from kernelwire.files.tables import reader

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(text, column="depth", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return files.read(path, column=column, **options).array

    return read


@pytest.mark.parametrize(
    "text",
    [
        "site,depth\na,1.5\nb,\nc,-10.25\n",
        "site;depth\na;1,5\nb;\nc;-10,25",
        "site;depth\na;1.5\nb;NA\nc;-10.25",
        "site\tdepth\na\t1,5\nb\tn/a\nc\t-10,25\n",
        "depth\tsite\n1.5\ta\n\tb\n-10.25\tc\n",
        '"site","depth"\n"a, b","1,5"\n"b\nc",""\nc,"-10,25"\n',
        "\ufeffdepth,site\r\n1.5,a\r\n#N/A,b\r\n-10.25,c\r\n",
        "site,depth\ra,1.5\rb,NaN\rc,-10.25\r",
        "\n\nsite;depth\n\na;1,5\n;\nb;\n  \n ; \nc;-10,25\n;\n\n",
        "Tank readings, March\n\nsite;depth\na;1,5\nb;\nc;-10,25\n",
        "Depth\nsite,depth\na,1.5\nb,\nc,-10.25\n",
        "Depth, by site,,\n,,\nsite,depth,note\na,1.5,\nb,,\nc,-10.25,\n",
        '"An open quote\nsite,depth\na,1.5\nb,\nc,-10.25\n'.replace('"An', 'A 5"'),
        "site,depth\na\0,1.5\nb,\nc,-10.25\n\nMeasured at noon\n",
        "# Tank 7\nsite,depth\na,1.5\n# pump changed\nb,\nc,-10.25\n",
        "site,depth\na,1.5\n# new pump, again\nb,\nc,-10.25\n",
        "n,depth\n1,1.5\n# 2,7\n3,\n4,-10.25\n",
        "site,depth\n# 1,1.5\nb,\n# 3,-10.25\n",
        "#depth,site\n1.5,a\n,b\n-10.25,c\n",
        "Depth, in metres\nsite,depth\na,1.5\nb,\nc,-10.25\n",
        "site,depth\r\r\na,1.5\r\r\nb,\r\r\nc,-10.25\r\r\n",
        'depth,site\n1.5,a\n,b\n-10.25,"two\n\nparts of it"\n',
        "# Tank 7 at noon\n# n depth\n1   1.5\n 2 nan \n3 -1.025e+01\n",
        "sep=;\nsite;depth\na;1,5\nb;\nc;-10,25\n",
        " Site , DEPTH \n a , 1.5 \n b , NA \n c , −10.25 \n",
        "site,depth,\na,1.5,\nb,,\nc,-1.025E1,\n",
        "site,depth\na,1.5,,\nb\nc,-10.25, \n",
        "depth\n1,5\nNA\n-10,25\n",
        'depth\n1.5\n""\n\n-10.25\n',
        "# depth,site\n1.5,a\nnull,b\n-10.25,c\n",
        "site;depth\nNørre;1,5\nSüd;\n=1+1;-10,25\n".encode("cp1252"),
        "site,depth\ndepth,1.5\n1.2.3,\na;b;c,-10.25\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_numbers(read, text):
    np.testing.assert_array_equal(read(text), np.float32([1.5, NAN, -10.25]), strict=True)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1 2", np.int64([1, 2])),
        ("1,0 2,0", np.int64([1, 2])),
        ("9007199254740993 -1", np.int64([2**53 + 1, -1])),
        ("18446744073709551615 0", np.uint64([2**64 - 1, 0])),
        ("1700000001 NA", np.float64([1700000001, NAN])),
        ("6.02e23 1", np.float32([6.02e23, 1])),
        ("6.02e23 NA", np.float32([6.02e23, NAN])),
        ("inf -inf 2", np.float32([np.inf, -np.inf, 2])),
        ("1.234,5 1.234", np.float32([1234.5, 1234])),
        ("1,234,567 1,234", np.int64([1234567, 1234])),
        ("1'234.5 1\u202f000", np.float32([1234.5, 1000])),
        ("1,234 0,5", np.float32([1.234, 0.5])),
        ("", np.int64([])),
    ],
)
def test_the_type_of_a_column(read, cells, expected):
    text = "site;depth\n" + "".join(f"a;{cell}\n" for cell in cells.split(" ") if cell)
    np.testing.assert_array_equal(read(text), expected, strict=True)


def test_other_columns_settle_the_decimal_mark(read):
    assert read("depth;width\n1,250;0,5\n") == np.float32(1.25)
    assert read("depth;width\n1.250;0.5\n") == np.float32(1.25)
    assert read("depth,width\n1.250,2\n") == np.float32(1.25)
    assert read("depth\tsites\n1.250\t1,2\n2.500\tall\n").tolist() == [1.25, 2.5]


@pytest.mark.parametrize("header", ["", "Counts of the first run"])
@pytest.mark.parametrize("spelling", ["%d", "%6d", "%.18e"])
def test_what_savetxt_writes(tmp_path, header, spelling):
    counts = np.int64([[1, 200, 300], [4, 500, 600]])
    np.savetxt(tmp_path / "a.txt", counts, spelling, header=header, footer="The end")
    np.testing.assert_array_equal(files.read(tmp_path / "a.txt").array, counts, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        "n,depth\n1,2\n3,4\n\nMeasured at noon, 2024\n",
        "site,depth\na,2\nb,4\n\nSource: the lab, 2024\n",
        "site;depth\na;2\nb;4\n;\nMeasured at noon;\n;\n",
        'site,depth\na,2\nb,4\n\n"At noon, in rain"\n\nEnd\n',
        "depth\n2\n4\n\nMeasured at noon\n",
    ],
)
def test_notes_that_look_like_rows_are_left_out_with_a_warning(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    loaded = files.read(tmp_path / "a.csv", column="depth")
    assert loaded.array.tolist() == [2, 4]
    assert "row 5 was taken for a note" in loaded.warnings[0]


def test_a_first_row_that_may_be_header_or_data_is_not_lost_in_silence(read, tmp_path):
    for text in ("2024-01-05,1.5\n2024-01-06,2.5\n", "#DIV/0!,1.5\n1,2.5\n"):
        with pytest.raises(FileError, match=r"row 1 holds text and the number '1\.5'"):
            read(text, None)
    assert read("site,2020\na,1.5\n", "2020").tolist() == [1.5]
    pd.DataFrame(np.full((2, 2), 0.5)).to_csv(tmp_path / "a.csv")
    assert "If it is the header" in files.read(tmp_path / "a.csv").warnings[0]


def test_a_total_row_and_lost_digits_are_warned_of(tmp_path):
    (tmp_path / "a.csv").write_text("site,depth\na,0.5\nTotal,16777217\n")
    total, digits = files.read(tmp_path / "a.csv", column=["depth"]).warnings
    assert "labelled 'Total'" in total and "16777217 to 16777216" in digits


def test_a_dtype_keeps_every_digit(read):
    text = "depth\n0.1\n1e300\n"
    np.testing.assert_array_equal(read(text, dtype=np.dtype("f8")), [0.1, 1e300], strict=True)
    with pytest.raises(FileError, match=r"row 2.*'0\.1' does not fit in int32"):
        read(text, dtype=np.dtype("i4"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('Title\n\nsite,depth\n"a\nb",1\n\n,\nc,deep\n', r"row 8, column 'depth': 'deep' is not a"),
        ("site,depth\na,12 m\n", "row 2.*'12 m'"),
        ("site,depth\na,1_000\n", "row 2.*'1_000'"),
        ("site;depth\na;7\nb;1.234\n", r"row 3.*'1\.234' is ambiguous"),
        ("site;depth\na;1,5\nb;1.234\n", r"row 3.*'1\.234' is ambiguous"),
        ('site,depth\na,"1,234"\n', "row 2.*'1,234' is ambiguous"),
        ("site;depth\na;1,5\nb;2.5\n", r"row 3.*'2\.5' does not go with"),
        ("site,depth\na,1\nb,2,5\n", "row 3 has 3 cells.*'b,2,5'"),
        ("site,depth\n" + "a,1\n" * 300 + "b,2,5,6,7\n", "row 302 has 5 cells"),
        ('site,depth\na,1\n"b,2\n', "row 3 opens a quote"),
        ("site,depth\na,9007199254740993\nb,\n", "row 2.*more digits"),
        ("site;dept\na;1,5\n", "no column 'depth'. Did you mean 'dept'"),
        ("Depth,DEPTH\n1,2\n", "columns 1 and 2 are both"),
        ("1,2\n3,4\n", "no header"),
        ("depth\n1\n".encode("utf-16"), "not UTF-8"),
        ("\n\n", "no rows"),
    ],
)
def test_a_doubtful_table_is_refused_by_row_and_cell(read, text, message):
    with pytest.raises(FileError, match=f"table.csv: .*{message}"):
        read(text)


def test_a_list_of_columns_gives_a_table_under_the_names_asked_for(read):
    table = read("Site;Depth ;N\na;1,5;3\nb;2;4\n", ["n", "depth"])
    assert table.dtype == np.dtype([("n", "i8"), ("depth", "f4")])
    assert table.tolist() == [(3, 1.5), (4, 2)]


@pytest.mark.parametrize("title", ["", "Readings\n", "March, 2024\n\n", "Tank;7\n"])
def test_with_no_column_the_numeric_ones_are_read(read, title):
    table = read(title + "site;depth;n\na;1,5;3\nb;2;4\n", None)
    assert table.dtype.names == ("depth", "n")
    assert table.tolist() == [(1.5, 3), (2, 4)]


def test_a_table_with_no_header_is_a_plain_array(read):
    assert read("1,2\n3,4\n", None).tolist() == [[1, 2], [3, 4]]
    assert read("Title\n1,5;2;0\n3;4;0\n", None).tolist() == [[1.5, 2, 0], [3, 4, 0]]
    for title in ("My report,,\n,,\n", "sep=,\n"):
        assert read(title + "1,2,3\n4,5,6\n", None).tolist() == [[1, 2, 3], [4, 5, 6]]
    assert read("980\n1 200\n", None).tolist() == [980, 1200]
    assert read("depth\n1,5\n2,5\n", None).tolist() == [1.5, 2.5]


def test_a_file_past_the_limit_is_not_read(read, monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 4)
    with pytest.raises(FileError, match="limit for a table"):
        read("depth\n1\n")


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize(
    "array",
    [np.float32([0.1, NAN, 1.234, -np.inf]), np.int64([[2**60 + 1, 2], [3, 4]]), np.int64([7])],
)
def test_a_written_array_reads_back(tmp_path, suffix, array):
    path = tmp_path / f"out{suffix}"
    files.write(path, array, channels=False, warn=pytest.fail)
    np.testing.assert_array_equal(files.read(path).array, array, strict=True)


def test_wide_fields_become_numbered_columns(tmp_path):
    table = np.array([(3, (0.1, 2), True)], [("area", "i4"), ("centroid", "f4", 2), ("edge", "?")])
    files.write(tmp_path / "out.csv", table, channels=False, warn=pytest.fail)
    assert pd.read_csv(tmp_path / "out.csv").to_dict("records") == [
        {"area": 3, "centroid_0": 0.1, "centroid_1": 2, "edge": 1}
    ]


def test_names_stay_text_in_a_spreadsheet_and_read_back(tmp_path):
    risky = ["=1+1", "+a", "-a", "@SUM(A1)", " =a", "\t=b", "007", "1e5", "3/4", "TRUE", "'q"]
    names = [*risky, 'a,"b"', "x;=1", "größe"]
    table = np.array([tuple(range(len(names)))], [(name, "i8") for name in names])
    path = tmp_path / "out.csv"
    files.write(path, table, channels=False, warn=pytest.fail)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        assert next(csv.reader(stream)) == [f"'{name}" for name in risky] + names[len(risky) :]
    np.testing.assert_array_equal(files.read(path, column=names).array, table, strict=True)


@settings(max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'a1.,,;;\t\n\n\r"  #:-e\x0c\u2028', "234", "NA", "9" * 20]), max_size=30
    ),
    st.sampled_from([None, "a", ["a", "e"]]),
)
def test_any_text_gives_numbers_or_a_reason(tmp_path_factory, pieces, column):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        assert files.read(path, column=column).array.ndim in (1, 2)
    except FileError as error:
        assert "damaged" not in str(error)
