"""`library:NAME`, and what every graph of the library must have."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.errors import GraphError
from kernelwire.graph.library import library_graphs
from kernelwire.trace.bodies import resolve_deeply
from tests.building import data, node, output


def using(reference):
    user = node("subgraph", {"x": [[1.0, 1.0]]}, graph=reference)
    return kw.Graph.from_dict(data(user=user, out=output("user")))


@pytest.mark.parametrize("name", library_graphs())
def test_each_graph_is_valid_described_and_laid_out(name):
    document = kw.load(f"library:{name}").document
    resolve_deeply(document).resolved.check()
    assert document.title and document.description
    assert document.layout.keys() == document.nodes.keys()


def test_a_reference_survives_saving_elsewhere(tmp_path):
    using("library:sharpen").save(tmp_path / "moved.json")
    moved = kw.load(tmp_path / "moved.json")
    assert moved.document.nodes["user"].params["graph"] == "library:sharpen"
    np.testing.assert_allclose(moved.run()["out"], [[1, 1]], 1e-6)


@pytest.mark.parametrize("name", ["sharpn", "", "../edges", "sharpen.json"])
def test_only_the_librarys_names_are_found(name):
    with pytest.raises(GraphError, match="user: the library has no graph"):
        using(f"library:{name}").run()
