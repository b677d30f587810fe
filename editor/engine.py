"""What the editor takes from the engine, besides its errors: documents, descriptions of node types,
reports, files and the worker process. None of it opens a GPU context.

Only this module and `worker/gpu.py` import the engine, which import-linter checks.
"""

from kernelwire import files, graph
from kernelwire.api.debugging import Access, Finding, LineCounts, MemoryAccess, Step, ThreadTrace
from kernelwire.api.examples import examples
from kernelwire.api.to_python import to_python
from kernelwire.api.tuning import Tuning
from kernelwire.api.worker import Worker, WorkerDied
from kernelwire.atomic import replacing
from kernelwire.dtypes import Array, from_json, to_json
from kernelwire.files import pictures
from kernelwire.files.formats import READABLE
from kernelwire.files.take import Take
from kernelwire.glsl.operations import OPERATIONS
from kernelwire.glsl.preprocess import read_text as read_shader
from kernelwire.glsl.templates import SHADERS
from kernelwire.glsl.templates import library as shader_source
from kernelwire.graph import (
    Document,
    Node,
    NodeFrame,
    Note,
    OpeningView,
    Reroute,
    Wire,
    affected,
    from_dict,
    layout,
    ports_of,
    to_dict,
)
from kernelwire.graph.annotations import FrameColor
from kernelwire.graph.document import Socket, wired_from
from kernelwire.graph.file import check_id
from kernelwire.graph.library import PREFIX as LIBRARY
from kernelwire.graph.library import library_graphs
from kernelwire.graph.numbers import is_small
from kernelwire.graph.relocate import relocated
from kernelwire.graph.resolve import dispatch_of, wiring
from kernelwire.ir.dispatch import Mode, ceil_div, check_local, covering, spell, trimmed, triple
from kernelwire.ir.limits import Triple
from kernelwire.kernel import Form, Limits, common_shape
from kernelwire.kernel.node import NodeType, node_type, node_types
from kernelwire.kernel.signature import REQUIRED, Param, Port, Ports, Range
from kernelwire.kernel.trace import Stamp, stamp
from kernelwire.live import KEYS, Live
from kernelwire.lru import LruCache
from kernelwire.overwrites import Overwrites
from kernelwire.result import LaunchReport, NodeReport, top_level
from kernelwire.trace.bodies import NESTING, body_document
from kernelwire.user.languages.detection import is_hlsl, is_shader
from kernelwire.user.languages.shadertoy import UNIFORMS as SHADERTOY_UNIFORMS
from kernelwire.user.program import SHADER_SUFFIXES

__all__ = [
    "KEYS",
    "LIBRARY",
    "NESTING",
    "OPERATIONS",
    "READABLE",
    "REQUIRED",
    "SHADERS",
    "SHADERTOY_UNIFORMS",
    "SHADER_SUFFIXES",
    "Access",
    "Array",
    "Document",
    "Finding",
    "Form",
    "FrameColor",
    "LaunchReport",
    "Limits",
    "LineCounts",
    "Live",
    "LruCache",
    "MemoryAccess",
    "Mode",
    "Node",
    "NodeFrame",
    "NodeReport",
    "NodeType",
    "Note",
    "OpeningView",
    "Overwrites",
    "Param",
    "Port",
    "Ports",
    "Range",
    "Reroute",
    "Socket",
    "Stamp",
    "Step",
    "Take",
    "ThreadTrace",
    "Triple",
    "Tuning",
    "Wire",
    "Worker",
    "WorkerDied",
    "affected",
    "body_document",
    "ceil_div",
    "check_id",
    "check_local",
    "common_shape",
    "covering",
    "dispatch_of",
    "examples",
    "files",
    "from_dict",
    "from_json",
    "graph",
    "is_hlsl",
    "is_shader",
    "is_small",
    "layout",
    "library_graphs",
    "node_type",
    "node_types",
    "pictures",
    "ports_of",
    "read_shader",
    "relocated",
    "replacing",
    "shader_source",
    "spell",
    "stamp",
    "to_dict",
    "to_json",
    "to_python",
    "top_level",
    "trimmed",
    "triple",
    "wired_from",
    "wiring",
]
