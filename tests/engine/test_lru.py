import pickle
from concurrent.futures import ThreadPoolExecutor

from kernelwire.lru import LruCache


def test_the_least_recently_used_goes_first():
    cache = LruCache(2)
    cache.put("a", 1), cache.put("b", 2), cache.get("a"), cache.put("c", 3)
    assert [pickle.loads(pickle.dumps(cache)).get(key) for key in "abc"] == [1, None, 3]


def test_weights_stay_within_the_budget():
    cache = LruCache(9, budget=10)
    cache.put("a", 1, 4), cache.put("b", 2, 4), cache.put("a", 3, 5)
    assert (len(cache), cache.weight) == (2, 9)
    cache.put("c", 4, 2)
    assert (cache.get("b"), cache.weight) == (None, 7)
    assert (cache.put("d", 5, 11), len(cache), cache.weight) == (5, 0, 0)


def test_threads_share_one():
    cache = LruCache(5)

    def use(start):
        for key in range(start, start + 5000):
            assert cache.get(key % 7) in (None, key % 7)
            cache.put(key % 7, key % 7, 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(4)))
    assert len(cache) == cache.weight == 5
