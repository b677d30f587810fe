"""The manual's notebook runs in a real kernel, with every cell run twice."""

from copy import deepcopy
from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parents[1] / "docs" / "notebook.ipynb"


def test_the_notebook_runs_with_each_cell_twice(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(NOTEBOOK, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells = [deepcopy(cell) for cell in code for _ in range(2)]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"run-{number}"
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)

    outputs = [output for cell in notebook.cells for output in cell.outputs]
    assert not [output for output in outputs if output.output_type == "error"]
    pages = [output.get("data", {}).get("text/html") for output in outputs]
    pages = [page for page in pages if page]
    assert pages[::2] == pages[1::2]
    coins, ran, traced, sharpened, with_table = pages[::2]
    assert "<img" in coins and "<th>area</th>" in coins
    assert "<svg" in ran and "groups of" in ran
    assert "<svg" in traced and ">soft<" in traced
    assert "<img" in sharpened
    assert "<th>times</th>" in with_table
    assert any("def main(photo, amount=0.7):" in output.get("text", "") for output in outputs)
