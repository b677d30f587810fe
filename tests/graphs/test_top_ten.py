import pandas as pd

import kernelwire as kw


def test_the_rows_are_those_that_pandas_finds(tmp_path):
    graph = kw.load("top_ten")
    graph.run(output_dir=tmp_path)
    days = pd.read_csv(graph.document.folder / "data/rainfall.csv", sep=";", decimal=",", header=1)
    expected = days.nlargest(10, "Rain (mm)").drop(columns="Remark").reset_index(drop=True)
    assert days["Rain (mm)"].isna().any()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "wettest.csv"), expected)
