import json

import pytest

import kernelwire as kw
from kernelwire.errors import GraphError
from kernelwire.graph import dumps, from_dict, loads

NODES = {
    "ramp": {"type": "arange", "params": {"stop": 3}},
    "out": {"type": "output", "inputs": {"x": "ramp"}},
}
ANNOTATED = {
    "kernelwire": 1,
    "nodes": NODES,
    "notes": {"hint": {"text": "12.5", "position": [0, 0], "size": [240, 120]}},
    "frames": {"all": {"title": "Größe", "color": "red", "nodes": ["ramp", "gone"]}},
    "reroutes": {"bend": {"source": "ramp", "position": [10, 2.5], "readers": ["out"]}},
    "view": {"area": [0, 0, 600, 400], "node": "out", "look": "plot", "zoom": 2, "play": True},
}


def test_annotations_are_saved_as_written_and_change_no_result():
    document = from_dict(ANNOTATED)
    assert json.loads(dumps(document)) == ANNOTATED
    assert loads(dumps(document)) == document
    graph = kw.Graph(document)
    assert graph.run()["out"].tolist() == [0, 1, 2]
    graph.add("step")
    assert graph.to_dict()["frames"] == ANNOTATED["frames"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"frames": {"a": {"colour": "red"}}}, "frames.a: there is no key 'colour'.*'color'"),
        ({"frames": {"a": {"color": "pink"}}}, "frames.a: color: it should be 'gray'"),
        ({"reroutes": {"a": {"source": "ramp"}}}, "reroutes.a: the key 'position' is missing"),
        ({"view": {"nodes": "out"}}, "view: there is no key 'nodes'.*'node'"),
        ({"view": {"zoom": 0}}, "view: zoom: it should be greater than 0"),
    ],
)
def test_a_wrong_annotation_is_named(keys, words):
    with pytest.raises(GraphError, match=words):
        from_dict({"kernelwire": 1, "nodes": NODES, **keys})
