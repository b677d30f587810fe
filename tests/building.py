"""Writing small graphs in a line or two."""

import kernelwire as kw


def node(type, inputs=None, dispatch=None, **params):
    return {"type": type, "inputs": inputs or {}, "params": params, "dispatch": dispatch}


def formula(expression, dispatch=None, **inputs):
    return node("expression", inputs, dispatch, expression=expression)


def output(wire, **params):
    return node("output", {"x": wire}, **params)


def data(**nodes):
    return {"kernelwire": 1, "nodes": nodes}


def graph(**nodes):
    return kw.Graph.from_dict(data(**nodes))


def chain(length):
    """x + 1 + 1 + …"""
    nodes = {f"n{i}": node("math", {"a": f"n{i - 1}" if i else "x", "b": 1}) for i in range(length)}
    return graph(x=node("input"), **nodes, out=output(f"n{length - 1}"))


def statuses(result):
    return {id: report.status for id, report in result.nodes.items()}
