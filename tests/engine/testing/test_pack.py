import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

METADATA = {
    "METADATA": "Metadata-Version: 2.1\nName: ramps\nVersion: 1.0\n",
    "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "entry_points.txt": "[kernelwire.nodes]\nramps = ramps\n",
    "RECORD": "",
}
USE = """
import kernelwire as kw
from kernelwire.testing import check_node

print(kw.run_node("ramps.leaky", {"x": [-1.5, 2.0]}, {"slope": 0.5})["out"].tolist())
print(check_node("ramps.leaky"))
"""


def test_a_pack_installs_through_its_entry_point(tmp_path):
    # The wheel is written here, since building one would need the network for its backend.
    with ZipFile(wheel := tmp_path / "ramps-1.0-py3-none-any.whl", "w") as archive:
        for name in ("__init__.py", "leaky.comp"):
            archive.write(Path(__file__).with_name("ramps") / name, f"ramps/{name}")
        for name, text in METADATA.items():
            archive.writestr(f"ramps-1.0.dist-info/{name}", text)
    install = ["-m", "pip", "install", "--no-index", "--target", tmp_path / "site", wheel]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", USE], env=environment, capture_output=True, text=True
    )
    assert done.stdout.split("\n")[:2] == ["[-0.5, 2.0]", "72"], done.stderr
