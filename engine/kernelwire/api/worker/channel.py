"""Messages between a worker and its parent."""

import mmap
import pickle
from itertools import pairwise
from typing import Any

NAME_BYTES = 512
# Room for a 4K frame of half floats. Pages that are never written are never allocated.
SHARED_BYTES = 2**26
# Smaller arrays fit the pipe's own buffer.
LEAST_SHARED = 2**14


class Channel:
    """One end of a pipe, and the memory that both ends share.

    A message is pickled into the pipe, but its large arrays go through the memory for as long as
    there is room. The two ends take turns, so one message at most is there at a time, and its
    arrays are copied out when it is received.
    """

    def __init__(self, pipe: Any, memory: mmap.mmap) -> None:
        self.pipe, self._memory = pipe, memory

    @property
    def node(self) -> str | None:
        """The node that the worker is at. It can be read during a call, and after a crash."""
        return self._memory[:NAME_BYTES].partition(b"\0")[0].decode(errors="ignore") or None

    def announce(self, node: str) -> None:
        name = node.encode(errors="replace")[: NAME_BYTES - 1] + b"\0"
        self._memory[: len(name)] = name

    def send(self, message: object) -> None:
        """A message that cannot be pickled raises before any of it is sent."""
        bounds = [NAME_BYTES]

        def stays_in_pickle(buffer: pickle.PickleBuffer) -> bool:
            data, start = buffer.raw(), bounds[-1]
            if not LEAST_SHARED <= len(data) <= len(self._memory) - start:
                return True
            self._memory[start : start + len(data)] = data
            bounds.append(start + len(data))
            return False

        rest = pickle.dumps(message, 5, buffer_callback=stays_in_pickle)
        self.pipe.send(bounds)
        self.pipe.send_bytes(rest)

    def receive(self) -> Any:
        bounds, rest = self.pipe.recv(), self.pipe.recv_bytes()
        with memoryview(self._memory) as memory:
            arrays = [bytearray(memory[start:end]) for start, end in pairwise(bounds)]
        return pickle.loads(rest, buffers=arrays)

    def close(self) -> None:
        self.pipe.close()
        self._memory.close()
