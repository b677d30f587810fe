"""NumPy code as a graph. It builds a `Graph` and runs a `Session`, and has no engine of its own.

A function is called once with a `TracedArray` for each array and number. NumPy's protocols hand
each call on those to a translation, which records `Step`s: nodes that have no names yet. The node's
own function, traced dry, gives each step's shapes and types. Then the steps that the result needs
are named, and joined into expressions.

    function                the decorator: arguments, the cache of sessions, `graph` and `edit`
    control                 `call` and `repeat`
    arithmetic, indexing,   the translations, which `array.translates` registers
    shapes, statistics, algebra, fourier, makers
    array                   `TracedArray`: NumPy's and Python's protocols
    memory                  which arrays would share memory, and so see each other's writes
    steps                   recording a step, and finding its shapes and types
    building                from steps to a document
    integers                whether whole-number sliders still mean what they would in Python
    values                  the records, and the state of one trace

A translation takes sizes from `shape` nodes, and not from the example, so that the graph serves
other sizes too.
"""

from . import algebra, arithmetic, fourier, indexing, makers, shapes, statistics
from .control import call, repeat
from .function import Jitted, jit

__all__ = [
    "Jitted",
    "algebra",
    "arithmetic",
    "call",
    "fourier",
    "indexing",
    "jit",
    "makers",
    "repeat",
    "shapes",
    "statistics",
]
