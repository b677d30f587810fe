import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from distributed import LocalCluster

import kernelwire as kw
from kernelwire import files
from tests.platforms import needs_posix

PAGE = Path(__file__).parents[1] / "docs/tutorial-batch.md"


@needs_posix("sh, for which the tutorial is written")
def test_the_tutorial_does_what_it_says(tmp_path):
    printed = ""
    with LocalCluster(host="127.0.0.1", n_workers=1, dashboard_address=None) as cluster:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | {"PATH": path, "SCHEDULER": cluster.scheduler_address}
        for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL):
            if language != "text":
                line = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
                done = subprocess.run(
                    line, cwd=tmp_path, env=environment, capture_output=True, text=True
                )
                assert done.returncode == 0, done.stderr
                printed += done.stdout

    table, trials = (pd.read_csv(tmp_path / name) for name in ("all.csv", "trials.csv"))
    counts = table.groupby("file").size()
    assert list(counts.index) == [f"wells/{well}.tif" for well in ("A1", "A2", "B1", "B2")]
    assert counts.min() > 10
    assert f"count = {counts.iloc[0]}" in printed
    labels = files.read(tmp_path / "labels/A1.tif")
    assert (labels.grid.spacing, labels.grid.unit) == ((0.65, 0.65), "um")
    areas = np.bincount(labels.array.ravel())[1:] * 0.65**2
    np.testing.assert_allclose(table.area[: len(areas)], areas, rtol=1e-5)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "nuclei.csv").area, areas, rtol=1e-5)
    assert (tmp_path / "cluster.csv").read_text() == (tmp_path / "all.csv").read_text()
    assert list(trials["count"][trials["mask.strictness"] == 0.5]) == list(counts)
    edges = kw.load("edges").run({"photo": tmp_path / "wells/A1.tif"}, write=False)["edges"]
    np.testing.assert_allclose(np.load(tmp_path / "edges.npy"), edges, atol=1e-6)
