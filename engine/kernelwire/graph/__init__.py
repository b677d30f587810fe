"""The graph document: its file format, its validation and its order."""

from .annotations import NodeFrame, Note, OpeningView, Reroute
from .document import VERSION, Document, Node, Wire
from .doubles import keep_doubles
from .file import dumps, from_dict, load, loads, save, to_dict
from .overrides import overridden
from .resolve import Bound, Resolved, affected, ports_of, resolve

__all__ = [
    "VERSION",
    "Bound",
    "Document",
    "Node",
    "NodeFrame",
    "Note",
    "OpeningView",
    "Reroute",
    "Resolved",
    "Wire",
    "affected",
    "dumps",
    "from_dict",
    "keep_doubles",
    "load",
    "loads",
    "overridden",
    "ports_of",
    "resolve",
    "save",
    "to_dict",
]
