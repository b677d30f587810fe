import pytest

import kernelwire as kw
from kernelwire.api.examples import examples


@pytest.mark.parametrize("name", examples())
def test_each_example_meets_its_expectations(name, tmp_path):
    if name == "curve_fit":
        pytest.importorskip("slangpy")
    example = kw.load(name)
    document = example.document
    assert document.title and document.description
    assert document.layout.keys() == document.nodes.keys()
    result = example.run(output_dir=tmp_path)
    assert {result.nodes[id].status for id in document.of_type("expect")} <= {"ran"}
    assert result.warnings == []
    assert all(path.stat().st_size for path in result.written)
