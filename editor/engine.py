"""What the editor takes from the engine, besides its errors: documents, descriptions of node types,
reports, files and the worker process. None of it opens a GPU context.

Only this module and `worker/gpu.py` import the engine, which import-linter checks.
"""

from kernelwire import files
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
from kernelwire.graph import load as load_graph
from kernelwire.graph import save as save_graph
from kernelwire.graph.annotations import FrameColor
from kernelwire.graph.document import ARRAY_INPUTS, CONTROL_PARAMS, Socket, wired_from
from kernelwire.graph.file import check_id
from kernelwire.graph.library import PREFIX as LIBRARY
from kernelwire.graph.library import library_graphs
from kernelwire.graph.numbers import is_small
from kernelwire.graph.relocate import relocated
from kernelwire.graph.resolve import dispatch_of
from kernelwire.graph.resolve import wiring as dependencies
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

__all__ = [  # noqa: RUF022
    # Documents.
    "Document", "Node", "NodeFrame", "FrameColor", "Note", "OpeningView", "Reroute", "Socket",
    "Wire", "ARRAY_INPUTS", "CONTROL_PARAMS", "LIBRARY", "NESTING", "affected", "body_document",
    "check_id", "dependencies", "examples", "from_dict", "from_json", "is_small", "layout",
    "library_graphs", "load_graph", "relocated", "save_graph", "to_dict", "to_json", "to_python",
    "wired_from",
    # Node types.
    "NodeType", "Param", "Port", "Ports", "Range", "OPERATIONS", "REQUIRED", "node_type",
    "node_types", "ports_of",
    # Shapes and dispatch settings.
    "Array", "Form", "Limits", "Mode", "Triple", "ceil_div", "check_local", "common_shape",
    "covering", "dispatch_of", "spell", "trimmed", "triple",
    # Users' shaders.
    "SHADERS", "SHADER_SUFFIXES", "SHADERTOY_UNIFORMS", "is_hlsl", "is_shader", "read_shader",
    "shader_source",
    # Running, and what a run or the debugger reports.
    "Worker", "WorkerDied", "Live", "KEYS", "Take", "LaunchReport", "NodeReport", "Tuning",
    "top_level", "Access", "Finding", "LineCounts", "MemoryAccess", "Step", "ThreadTrace",
    # Files and caches.
    "LruCache", "Overwrites", "READABLE", "Stamp", "files", "pictures", "replacing", "stamp",
]  # fmt: skip
