"""The planner, with no device. A software driver would hide a missing barrier; these do not."""

from contextlib import contextmanager
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelwire.dtypes import FLOAT32
from kernelwire.ir.buffer import Storage, promised
from kernelwire.ir.ops import Carry, Copy, Launch, Loop
from kernelwire.kernel import (
    Dispatch,
    Form,
    Fused,
    Kernel,
    Limits,
    New,
    Update,
    cover,
    evaluate,
    shifted,
    term,
)
from kernelwire.kernel.trace import Frame, Trace
from kernelwire.plan import plan, rotation

FORM, LIMITS, KERNEL = Form((64,), FLOAT32), Limits(storage_blocks=16), Kernel("unbuilt.comp")


class Recorder:
    def __init__(self, limits=LIMITS):
        self.trace = Trace(limits, None, None)

    @contextmanager
    def node(self, **dispatch):
        with self.trace.entered(Frame(f"n{len(self.trace.ops)}", dispatch=Dispatch(**dispatch))):
            yield

    def map(self, value, **dispatch):
        with self.node(**dispatch):
            return evaluate(value, main=True)

    def launch(self, **arguments):
        with self.node():
            return KERNEL(cover(64), **arguments)[0]

    def plan(self, *kept, fused=True):
        return plan(self.trace.ops, [buffer.storage for buffer in kept], self.trace.limits, fused)


def own_slots(planned):
    return [place for place in planned.places if isinstance(place, int)]


def test_a_chain_fuses_into_one_launch_and_unfused_holds_two_buffers():
    r, x = Recorder(), promised(FORM)
    for _ in range(100):
        x = r.map(term(x) + 1)
    assert len(r.plan(x).steps) == 1
    unfused = r.plan(x, fused=False)
    assert len(unfused.steps) == 100
    assert len(own_slots(unfused)) == 2
    assert all(step.barrier for step in unfused.steps)


def test_work_fuses_into_both_sides_of_a_kernel():
    r = Recorder()
    middle = r.launch(x=Fused(r.map(term(promised(FORM)) * 2)), out=New(FORM, fused=True))
    last = r.map(term(middle) + 1)
    (step,) = r.plan(last).steps
    assert step.op.outputs == [last.storage]
    assert step.op.fused == ("n0", "n2")


def test_a_neighbour_of_a_kernels_output_waits_for_it():
    r = Recorder()
    made = r.launch(out=New(FORM, fused=True))
    with r.node():
        moved = shifted(made, [1], "wrap")
    assert [step.barrier for step in r.plan(r.map(moved)).steps] == [True, True]


@pytest.mark.parametrize(("inputs", "groups"), [(1, 4096), (2, 512)])
def test_a_long_launch_gives_each_group_a_long_stretch(inputs, groups):
    r = Recorder(replace(LIMITS, buffer_bytes=2**30))
    total = sum(term(promised(Form((2**26 - 3,), FLOAT32))) for _ in range(inputs))
    (step,) = r.plan(r.map(total)).steps
    assert (step.op.geometry.groups, step.op.geometry.uncovered) == ((groups, 1, 1), 0)


def test_siblings_share_a_launch():
    r, x = Recorder(), promised(FORM)
    assert len(r.plan(r.map(term(x) + 1), r.map(term(x) * 2)).steps) == 1


def test_a_node_with_a_setting_is_never_fused():
    r = Recorder()
    pinned = r.map(term(r.map(term(promised(FORM)) + 1)) + 1, local=[8])
    assert len(r.plan(r.map(term(pinned) + 1)).steps) == 3


def test_fusion_keeps_within_the_devices_bindings():
    r, total = Recorder(), promised(FORM)
    for _ in range(40):
        total = r.map(term(total) + promised(FORM))
    launches = [step.op for step in r.plan(total).steps]
    assert max(len({*op.inputs, *op.outputs}) for op in launches) <= LIMITS.storage_blocks
    assert len(launches) <= 8


def test_unread_work_is_dropped_and_independent_work_needs_no_barrier():
    r, x = Recorder(), promised(FORM)
    a, _, b = (r.launch(x=x, out=New(FORM)) for _ in range(3))
    assert [(s.op.node, s.barrier) for s in r.plan(a, b).steps] == [("n0", True), ("n2", False)]


def test_a_change_is_in_place_only_where_nothing_can_tell():
    r = Recorder()
    first = r.launch(q=Update(promised(FORM)))
    second = r.launch(q=Update(first))
    assert [type(step.op) for step in r.plan(second).steps] == [Copy, Launch, Launch]
    assert [type(step.op) for step in r.plan(first, second).steps] == [Copy, Launch, Copy, Launch]


def test_what_a_loop_does_not_change_leaves_it():
    r, x, current = Recorder(), promised(FORM), promised(FORM)
    following = r.launch(a=current, b=r.launch(x=x, out=New(FORM)), out=New(FORM))
    result, carry = Storage(FORM.nbytes), Carry(x.storage, current.storage, following.storage)
    loop = Loop("loop", tuple(r.trace.ops), (carry,), {result: following.storage}, 9, Storage(4))
    before, looped = plan([loop], [result], LIMITS).steps
    assert before.op.node == "n0"
    assert [(step.op.node, step.barrier) for step in looped.body.steps] == [("n1", True)]
    assert rotation(looped.op, looped.body)[:1] == [looped.body.slots[following.storage]]


STEPS = st.tuples(st.sampled_from("mkfus"), st.integers(0, 5), st.integers(0, 5), st.booleans())


@settings(max_examples=300)
@given(st.lists(STEPS, min_size=1, max_size=14), st.booleans())
def test_every_read_finds_its_value_behind_a_barrier(steps, fused):
    r, values, kept = Recorder(), [promised(FORM)], []
    for kind, a, b, keep in steps:
        a, b = values[-1 - a % len(values)], values[-1 - b % len(values)]
        make = {
            "m": lambda a=a, b=b: r.map(term(a) + b),
            "s": lambda a=a, b=b: r.map(shifted(a, [1], "wrap") + b),
            "k": lambda a=a, b=b: r.launch(a=a, b=b, out=New(Form((64,), FLOAT32))),
            "f": lambda a=a: r.launch(a=Fused(a), out=New(FORM, fused=True)),
            "u": lambda a=a, b=b: r.launch(a=Update(a), b=b),
        }
        values.append(make[kind]())
        kept += [values[-1]] * keep
    planned = r.plan(values[-1], *kept, fused=fused)
    holds = {slot: place for slot, place in enumerate(planned.places) if isinstance(place, Storage)}
    outside, reading, writing = set(holds), set(), set()
    for step in planned.steps:
        reads, writes = (
            {planned.slots[s] for s in side} for side in (step.op.inputs, step.op.outputs)
        )
        if step.barrier:
            reading, writing = set(), set()
        assert not writing & (reads | writes) and not reading & writes and not outside & writes
        assert all(holds[planned.slots[storage]] is storage for storage in step.op.inputs)
        changes = step.op.changes.values() if isinstance(step.op, Launch) else ()
        assert reads & writes <= {planned.slots[change.after.storage] for change in changes}
        holds |= {planned.slots[storage]: storage for storage in step.op.outputs}
        reading, writing = reading | reads, writing | writes
    assert all(holds[planned.slots[b.storage]] is b.storage for b in [values[-1], *kept])
