"""The work and the text of a graph's problems grow only as the graph does."""

import importlib

from tests.building import graph, node, output

resolve = importlib.import_module("kernelwire.graph.resolve")


def test_only_the_first_missing_names_are_looked_for_among_all_nodes():
    lost = {f"n{at}": output(f"m{at}") for at in range(100)}
    unfed = {f"o{at}": output("x", feeds=f"y{at}") for at in range(100)}
    problems = list(map(str, graph(x=node("input"), **lost, **unfed).problems()))
    assert len(problems) == 200
    assert sum("Did you" in text or "Choose" in text for text in problems) == resolve.MOST_HINTS


def test_a_long_cycle_is_shortened_in_each_of_its_problems():
    ring = {f"n{at}": node("cast", {"x": f"n{(at + 1) % 500}"}) for at in range(500)}
    problems = graph(**ring).problems()
    assert len(problems) == 500
    assert all("→ … → n0." in str(each) and len(str(each)) < 300 for each in problems)
