"""Sessions that outlast one call, for a process that is sent many pieces of the same work."""

from ..graph import Document
from ..lru import LruCache
from ..runtime.session import Session

# Few, since each holds GPU memory. More than one, since Dask interleaves chained graphs.
_sessions: LruCache[str, Session] = LruCache(4)


def session_for(key: str, document: Document) -> Session:
    """The session of the work called `key`, which runs `document`."""
    return _sessions.get(key) or _sessions.put(key, Session(document))
