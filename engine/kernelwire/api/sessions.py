"""Sessions that outlast one call, for a process that is sent many pieces of the same work."""

from ..graph import Document
from ..runtime.session import Session

# Few, since each holds GPU memory. More than one, since Dask interleaves chained graphs.
KEPT = 4

_sessions: dict[str, Session] = {}


def session_for(key: str, document: Document) -> Session:
    """The session of the work called `key`, which runs `document`."""
    _sessions[key] = _sessions.pop(key) if key in _sessions else Session(document)
    if len(_sessions) > KEPT:
        del _sessions[next(iter(_sessions))]
    return _sessions[key]
