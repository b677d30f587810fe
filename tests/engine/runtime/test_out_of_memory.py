from functools import partial
from itertools import count

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.gpu import memory, transfer
from kernelwire.gpu.device import device
from kernelwire.gpu.memory import Pool
from tests.building import data, formula, graph, node, output

X = np.arange(64, dtype=np.float32).reshape(8, 8)
HALVING = data(v=node("input"), half=formula("v / 2", v="v"), next=output("half", feeds="v"))
WORK = {
    "a constant": node("math", {"a": "x", "b": X.tolist()}),
    "weights": node("gaussian", {"x": "x"}),
    "several launches": node("scan", {"x": "x"}),
    "a loop": node("repeat", {"v": "x"}, count=3, graph=HALVING),
}


def test_a_buffer_that_does_not_fit(gpu, monkeypatch):
    session = kw.Session(graph(big=node("fill", shape=[2**28], value=1.0), out=output("big")))
    pool = gpu.pool
    pool.trim()
    create = pool._create
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_create", lambda size: create(size) if size < 2**30 else None)
        with pytest.raises(kw.NodeError, match="big: the GPU has no room for 1,024 MiB"):
            session.run()
    assert session.run(params={"big.shape": [1]})["out"].tolist() == [1]


def test_a_small_need_is_not_called_nothing():
    with pytest.raises(kw.NodeError, match="no room for 1 MiB more"):
        Pool(lambda size: None, device().download, 2**20).take(4)


@pytest.mark.parametrize("work", WORK)
def test_whichever_allocation_fails_a_node_is_named_and_the_session_goes_on(work, monkeypatch):
    whole = graph(x=node("input"), work=WORK[work], out=output("work"))
    expected, take, named = whole.run({"x": X})["out"], Pool.take, []
    for refused in count():
        session, asked = kw.Session(whole), count()

        def scarce(pool, nbytes, refused=refused, asked=asked):
            full = Pool(lambda size: None, pool.download, 1)
            return take(full if next(asked) == refused else pool, nbytes)

        try:
            with monkeypatch.context() as patch:
                for pool in (device().pool, device().uniforms):
                    patch.setattr(pool, "take", partial(scarce, pool))
                session.run({"x": X})
            break
        except kw.NodeError as error:
            assert "no room" in error.reason
            named.append(error.node and error.node.partition(".")[0])
        np.testing.assert_array_equal(session.run({"x": X})["out"], expected)
    assert set(named) == {"x", "work"}


def test_no_pinned_memory_for_a_transfer(gpu, monkeypatch):
    transfers, block = (
        transfer.StagedTransfers(gpu.context, gpu.gl, gpu.fences),
        gpu.pool.take(X.nbytes),
    )
    monkeypatch.setattr(memory, "immutable_buffer", lambda *_: None)
    with pytest.raises(kw.NodeError, match="no memory for transfers"):
        transfers.upload(block.range, X)
