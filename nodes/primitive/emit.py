"""`emit`: each record yields any number of records, as a geometry shader's would."""

from typing import Any

import numpy as np

from kernelwire.kernel import Buffer, Operand, evaluate, expand, node

from ..table.words import gather_rows


def reference(x: Any, counts: Any) -> Any:
    x = np.atleast_1d(x)
    source = np.repeat(np.arange(len(x)), np.asarray(counts, np.int64))
    return x[source], source, np.arange(len(source)) - np.searchsorted(source, source)


@node(outputs=("out", "source", "copy"), reference=reference)
def emit(x: Buffer, counts: Operand) -> tuple[Buffer, Buffer, Buffer]:
    """Repeat each record as often as its count says: `np.repeat` along the first axis.

    Compute from `source` and `copy` to make each copy different, such as the corners of a quad.

    Args:
        x: The records: the rows of an array or a table.
        counts: A whole number for each record, or one for all. Zero drops the record.

    Returns:
        out: The copies, in order.
        source: The record that each came from.
        copy: Its number among the copies of that record, from 0.
    """
    records = x if x.shape else x.view((1,))
    source, copy = expand(counts, records.shape[0])
    return gather_rows(records, source, main=True), source, evaluate(copy)
