"""All that a node is written with, built in or not. docs/writing-nodes.md shows how.

These names are frozen. The modules that they come from are not public.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..arguments import checked_axis, listed
from ..dtypes import (
    BOOL,
    COMPLEX64,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT32,
    UINT64,
    Array,
    DType,
    DTypeName,
    Shape,
    describe,
    glsl_type,
    glsl_type4,
    promote,
    to_array,
)
from ..glsl.operations import operations
from ..ir.alarms import Alarm
from ..ir.buffer import Buffer, Form, Shaped, Trimmed, constant
from ..ir.dispatch import Dispatch, Geometry, ceil_div
from ..ir.elementwise import as_float32, coordinate, shifted, single, take
from ..ir.limits import Limits
from ..ir.parameters import from_parameter, is_wired
from ..ir.terms import (
    Edge,
    Operand,
    Term,
    apply,
    broadcast,
    common_shape,
    formula,
    position,
    reshaped,
    strided,
    strides,
    term,
)
from .channels import warn_across_channels
from .coverage import cover, each, govern, has_setting
from .evaluate import evaluate
from .expression import Expression
from .kernel import Fused, Kernel, New, Status, Update
from .node import node
from .overflow import apply_checked
from .padding import filled, rows_in_use, rowwise
from .queue import QueueLayout, Queues, empty_queues, queue_counts, queue_layout, settle_queues
from .signature import Code, File, Inputs, Param, Port, Ports, Range
from .trace import check, depends_on, iterate, limits, read, wanted, warn, zeros
from .twin import apply_numpy

if TYPE_CHECKING:
    from ..algorithms.public import (
        argreduce,
        bin_numbers,
        compact,
        expand,
        histogram,
        reduce,
        row_positions,
        scan,
        sort,
        take_rows,
    )

__all__ = [
    "BOOL",
    "COMPLEX64",
    "FLOAT32",
    "FLOAT64",
    "INT32",
    "INT64",
    "UINT32",
    "UINT64",
    "Alarm",
    "Array",
    "Buffer",
    "Code",
    "DType",
    "DTypeName",
    "Dispatch",
    "Edge",
    "Expression",
    "File",
    "Form",
    "Fused",
    "Geometry",
    "Inputs",
    "Kernel",
    "Limits",
    "New",
    "Operand",
    "Param",
    "Port",
    "Ports",
    "QueueLayout",
    "Queues",
    "Range",
    "Shape",
    "Shaped",
    "Status",
    "Term",
    "Trimmed",
    "Update",
    "apply",
    "apply_checked",
    "apply_numpy",
    "argreduce",
    "as_float32",
    "bin_numbers",
    "broadcast",
    "ceil_div",
    "check",
    "checked_axis",
    "common_shape",
    "compact",
    "constant",
    "coordinate",
    "cover",
    "depends_on",
    "describe",
    "each",
    "empty_queues",
    "evaluate",
    "expand",
    "filled",
    "formula",
    "from_parameter",
    "glsl_type",
    "glsl_type4",
    "govern",
    "has_setting",
    "histogram",
    "is_wired",
    "iterate",
    "limits",
    "listed",
    "node",
    "operations",
    "position",
    "promote",
    "queue_counts",
    "queue_layout",
    "read",
    "reduce",
    "reshaped",
    "row_positions",
    "rows_in_use",
    "rowwise",
    "scan",
    "settle_queues",
    "shifted",
    "single",
    "sort",
    "strided",
    "strides",
    "take",
    "take_rows",
    "term",
    "to_array",
    "wanted",
    "warn",
    "warn_across_channels",
    "zeros",
]


def __getattr__(name: str) -> Any:
    # The algorithms are themselves written with this package, so they come on first use.
    if name in __all__:
        return getattr(import_module("kernelwire.algorithms.public"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
