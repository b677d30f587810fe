import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from distributed import LocalCluster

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
            if language == "json":
                (tmp_path / "bright.json").write_text(code)
            elif language != "text":
                line = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
                done = subprocess.run(
                    line, cwd=tmp_path, env=environment, capture_output=True, text=True
                )
                assert done.returncode == 0, done.stderr
                printed += done.stdout

    def mask(name):
        return files.read(tmp_path / name).array > 0

    assert printed.count("count = 24") == 2
    assert re.findall(r"tray\d\.png +done +\S+ +(\d+)", printed) == ["24", "18", "12", "6"] * 2
    for name in ("masks/tray0.png", "trials/sigma2.png", "cluster/tray0.png", "mask.npy"):
        np.testing.assert_array_equal(mask(name), mask("mask.png"))
    assert (mask("trials/sigma4.png") != mask("mask.png")).any()
