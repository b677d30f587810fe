"""What a node is written with. docs/architecture.md shows how."""

import sys

from ..ir.alarms import Alarm
from ..ir.buffer import Buffer, Form, Shaped, Trimmed, constant
from ..ir.dispatch import Dispatch, Geometry, ceil_div
from ..ir.elementwise import (
    apply,
    as_float32,
    broadcast,
    common_shape,
    coordinate,
    formula,
    position,
    reshaped,
    shifted,
    strided,
    strides,
    take,
    term,
)
from ..ir.limits import Limits
from ..ir.parameters import from_parameter, is_wired
from ..ir.terms import Edge, Operand, Term
from .coverage import cover, each, govern, has_setting
from .evaluate import evaluate
from .kernel import Fused, Kernel, New, Status, Update
from .node import node
from .padding import filled, rows_in_use, rowwise
from .signature import Code, File, Inputs, Param, Port, Ports, Range
from .trace import check, depends_on, limits, read, wanted, warn, zeros

__all__ = [
    "Alarm",
    "Buffer",
    "Code",
    "Dispatch",
    "Edge",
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
    "Range",
    "Shaped",
    "Status",
    "Term",
    "Trimmed",
    "Update",
    "apply",
    "as_float32",
    "broadcast",
    "ceil_div",
    "check",
    "common_shape",
    "constant",
    "coordinate",
    "cover",
    "depends_on",
    "each",
    "evaluate",
    "filled",
    "formula",
    "from_parameter",
    "govern",
    "has_setting",
    "is_wired",
    "limits",
    "node",
    "position",
    "read",
    "reshaped",
    "rows_in_use",
    "rowwise",
    "shifted",
    "strided",
    "strides",
    "take",
    "term",
    "wanted",
    "warn",
    "zeros",
]

# The editor still imports these by their old names.
for _name in ("buffer", "dispatch", "limits"):
    sys.modules[f"{__name__}.{_name}"] = sys.modules[f"kernelwire.ir.{_name}"]
