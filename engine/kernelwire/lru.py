"""A bounded cache, for values that `functools.lru_cache` cannot keep: they go stale, or weigh."""

import math
import threading
from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

# One for all caches, so that they can be pickled. Dropping a value may run code that uses another.
_lock = threading.RLock()


class LruCache(Generic[K, V]):
    """Drops the least recently used values while it has more than `capacity` of them, or their
    weights add up to more than `budget`. Any thread may use it.
    """

    def __init__(self, capacity: int, budget: float = math.inf) -> None:
        self.capacity, self.budget, self.weight = capacity, budget, 0
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: K) -> V | None:
        with _lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: K, value: V, weight: int = 0) -> V:
        """Keep a value, and give it back."""
        with _lock:
            self.discard(key)
            self._entries[key] = value, weight
            self.weight += weight
            while self._entries and (len(self) > self.capacity or self.weight > self.budget):
                self.discard(next(iter(self._entries)))
        return value

    def discard(self, key: K) -> None:
        with _lock:
            if entry := self._entries.pop(key, None):
                self.weight -= entry[1]

    def clear(self) -> None:
        with _lock:
            self._entries, self.weight = OrderedDict(), 0
