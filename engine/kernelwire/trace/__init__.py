"""Tracing: calling each node's function once, to get a recording that can be run many times."""

from .record import Hit, ResultCache, launches_of, record, replayable, tracing
from .recording import Options, Readback, Recording, RunState, Segment, Varying
from .sources import Given, Sources

__all__ = [
    "Given",
    "Hit",
    "Options",
    "Readback",
    "Recording",
    "ResultCache",
    "RunState",
    "Segment",
    "Sources",
    "Varying",
    "launches_of",
    "record",
    "replayable",
    "tracing",
]
