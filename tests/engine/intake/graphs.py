import kernelwire as kw


def through(kind="input", *middle, **params):
    """A graph from the input "x", through (type, params) pairs, to the output "out"."""
    graph = kw.Graph()
    last = graph.add(kind, {}, params, id="x")
    for type, values in middle:
        last = graph.add(type, {"x": last}, values)
    graph.add("output", {"x": last}, id="out")
    return graph
