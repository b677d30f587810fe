"""Both ways of moving bytes, whichever this device would choose."""

import numpy as np
import pytest

from kernelwire.gpu import transfer
from kernelwire.gpu.memory import Arena, MemoryRange, immutable_buffer


@pytest.mark.parametrize("kind", [transfer.Transfers, transfer.StagedTransfers])
@pytest.mark.parametrize("words", [1, 7, 2**14, 2**14 + 1, 200_003])
def test_bytes_arrive(kind, words, gpu, monkeypatch):
    monkeypatch.setattr(transfer, "STAGING", 2**18)
    monkeypatch.setattr(transfer, "LEAST_PIECE", 2**16)
    size = 2**20
    transfers = kind(gpu.context, gpu.gl, gpu.fences)
    arena = Arena(immutable_buffer(gpu.context, gpu.gl, 2 * size, kind.flags), 2 * size)
    first, second = MemoryRange(arena, 0, size), MemoryRange(arena, size, size)
    sent, got = np.arange(1, words + 1, dtype=np.uint32), np.zeros(words, np.uint32)
    transfers.upload(first, sent)
    transfers.copy(first, second, sent.nbytes)
    transfers.clear(first, sent.nbytes)
    transfers.download(second, got)
    np.testing.assert_array_equal(got, sent)
    transfers.download(first, got)
    assert not got.any()
    gpu.check()
    arena.buffer.release()


def test_small_uploads_in_a_row_keep_apart(gpu):
    transfers, blocks = transfer.StagedTransfers(gpu.context, gpu.gl, gpu.fences), []
    for value in range(600):
        blocks.append(gpu.pool.take(4724))
        transfers.upload(blocks[-1].range, np.full(1181 if value % 2 else 1, value, np.uint32))
    first = np.zeros(1, np.uint32)
    assert [block.read(first) or int(first[0]) for block in blocks] == list(range(600))


def test_transfers_go_on_after_python_has_shut_the_helpers_down(gpu):
    transfers = transfer.StagedTransfers(gpu.context, gpu.gl, gpu.fences)
    transfers._threads.shutdown()
    sent, got = np.arange(2**19, dtype=np.uint32), np.zeros(2**19, np.uint32)
    block = gpu.pool.take(sent.nbytes)
    transfers.upload(block.range, sent)
    transfers.download(block.range, got)
    np.testing.assert_array_equal(got, sent)
