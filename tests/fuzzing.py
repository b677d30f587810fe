"""What the tests that fuzz a reader share. FUZZ=50 makes them 50 times as long."""

import os
import re

from hypothesis import strategies as st


def examples(count):
    return count * int(os.environ.get("FUZZ", "1"))


def damaged(*seeds, most=3):
    """One of the texts, with some of its tokens changed for others."""
    texts = [re.findall(r"\w+|\s+|.", seed) for seed in seeds]
    odd = {"", "0", "1e99", "9" * 30, "\\", "é", "\0"}
    words = sorted({word for text in texts for word in text} | odd)

    def changed(tokens, changes):
        tokens = list(tokens)
        for at, word in changes:
            tokens[at % len(tokens)] = word
        return "".join(tokens)

    change = st.tuples(st.integers(0, 9999), st.sampled_from(words))
    return st.builds(changed, st.sampled_from(texts), st.lists(change, min_size=1, max_size=most))
