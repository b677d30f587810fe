import pytest

from kernelwire.kernel.node import node_types
from tests.random_graphs import loops, rows
from tests.random_graphs.generator import check_seed
from tests.random_graphs.recipes import RECIPES


@pytest.mark.parametrize("first", range(0, 100, 10))
def test_random_graphs_agree_with_numpy_however_they_are_run(first):
    assert len(set().union(*map(check_seed, range(first, first + 10)))) > 5


@pytest.mark.parametrize("seed", range(50, 75))
def test_random_simulations_agree_with_numpy(seed):
    loops.check_seed(seed)


@pytest.mark.parametrize("first", range(0, 30, 10))
def test_row_fusion_changes_no_result(first):
    assert "rows" in set().union(*map(rows.check_seed, range(first, first + 10)))


def test_there_is_a_recipe_for_every_node():
    ours = {
        n
        for n, kind in node_types().items()
        if "." not in n and kind.family not in ("graph", "queue")
    }
    assert ours == RECIPES.keys()
