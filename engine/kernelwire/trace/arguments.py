"""The arguments that let a node's recording serve other numbers.

A node is first tried with these. If it fails, it gets the plain numbers, so neither what works nor
what an error says depends on them.
"""

from dataclasses import replace
from typing import Any

from ..dtypes import FLOAT64, Array, DType, admit
from ..errors import NodeError
from ..graph import Bound
from ..graph.document import with_entry
from ..graph.numbers import numbers_of
from ..ir.buffer import Buffer, constant
from ..ir.parameters import adjustable
from ..ir.variables import Variable, derived
from .recording import Varying


def with_variables(node: Bound, varying: Varying) -> tuple[Bound, dict[str, Variable]]:
    """The node with variables for the numbers that may change, and those variables by name."""
    literals, params, variables = dict(node.literals), node.params, {}
    for name, ((place, *path), value) in numbers_of(node).items():
        literal = literals[str(path[0])] if place == "inputs" else None
        entries = (params[str(path[0])] or {}) if len(path) > 1 else {}
        is_operand = isinstance(literal, int | float) or path[-1] in entries
        if name not in varying.numbers and not (varying.operands and is_operand):
            continue
        variable = variables[name] = Variable(value)
        if isinstance(literal, Buffer):
            dtype = FLOAT64 if literal.dtype == FLOAT64 else None
            literals[str(path[0])] = constant(derived(_admitted, variable, dtype))
        elif literal is not None:
            literals[str(path[0])] = adjustable(variable)
        else:
            params = with_entry({**params, str(path[0]): entries}, path, adjustable(variable))
    return (replace(node, literals=literals, params=params) if variables else node), variables


def _admitted(value: Any, dtype: DType | None) -> Array:
    """A value that calls for a warning gets it from a new trace."""

    def refuse(warning: str) -> None:
        raise NodeError(warning)

    return admit(value, dtype, refuse)
