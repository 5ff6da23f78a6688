"""The model of XLA's buffer assignment: on small cases, on random ones, and against XLA itself."""

import random
import runpy
from itertools import combinations
from pathlib import Path

import pytest
from hlo_snippets import build, loop, run_loop
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from random_modules import modules

from hlo_dialect import parse_hlo
from hlo_transforms import run_passes
from hlo_transforms.analysis import (
    assign_buffers,
    find_hazards,
    heap,
    pack_heap,
    unused_donations,
)
from hlo_transforms.scheduling import SCHEDULERS

seeded = settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def placed(module):
    assignment = assign_buffers(module)
    return assignment, {buffer.op.hlo_name: buffer for buffer in assignment.buffers if buffer.shape.is_array}


def test_only_an_elementwise_op_takes_over_its_operand():
    assignment, at = placed(
        build("""
        p = f32[100] parameter(0)
        a = f32[100] negate(p)
        b = f32[100] abs(a)
        c = f32[100] reverse(b), dimensions={0}
        r = f32[1] slice(c), slice={[0:1]}""")[0]
    )
    assert [(at[name].offset, at[name].start, at[name].end) for name in "abc"] == [
        (448, 1, 2),
        (448, 2, 3),
        (0, 3, 4),
    ]
    assert assignment.profile() == [0, 400, 400, 800, 400]
    assert [buffer.op.hlo_name for buffer in assignment.live_at(2)] == ["p", "b"]
    assert (assignment.argument_bytes, assignment.output_bytes, assignment.temporary_bytes) == (400, 4, 848)


def test_a_temporary_lodges_in_an_idle_output_buffer():
    entry = """
        p = f32[100] parameter(0)
        a = f32[50] slice(p), slice={[0:50]}
        b = f32[1] slice(a), slice={[0:1]}
        r = f32[100,1] broadcast(b), dimensions={1}"""
    assignment, at = placed(build(entry)[0])
    assert (at["a"].kind, at["a"].allocation) == ("output", at["r"].allocation)
    assert assignment.temporary_bytes == 4


def test_an_update_is_in_place_unless_it_needs_a_copy():
    entry = """
        p = f32[100] parameter(0)
        i = s32[] parameter(1)
        r = f32[100] dynamic-update-slice(p, f32[1] constant({1}), i)"""
    assignment, at = placed(build(entry, header="input_output_alias={ {}: (0, {}, may-alias) }")[0])
    assert (at["r"].allocation, assignment.aliased_bytes) == (at["p"].allocation, 400)
    assignment, at = placed(build(entry)[0])
    assert at["r"].allocation != at["p"].allocation
    assert assignment.aliased_bytes == 0


def test_a_loop_body_runs_before_its_while_and_shares_its_state():
    assignment, at = placed(build(run_loop(), loop("next_x = f32[8] add(x, y)"))[0])
    order = [op.hlo_name for op in assignment.schedule]
    assert order.index("initial") < order.index("go") < order.index("next_x") < order.index("last")
    assert (at["next_x"].allocation, at["next_x"].offset) == (at["first_x"].allocation, at["first_x"].offset)


def test_a_shared_callee_counts_at_each_call():
    callee = """f {
        x = f32[] parameter(0)
        wide = f32[256] broadcast(x), dimensions={}
        one = f32[1] slice(wide), slice={[0:1]}
        y = f32[] reshape(one)
    }"""
    entry = "p = f32[] parameter(0)\n a = f32[] call(p), to_apply=f\n b = f32[] call(a), to_apply=f"
    assert min(assign_buffers(build(entry, callee)[0]).profile()[1:]) >= 1024


def test_a_donated_argument_that_no_output_reuses_is_reported_with_its_size():
    entry = """
        p = f32[100] parameter(0)
        q = f32[7] parameter(1)
        t = (s8[3], token[]) parameter(2)
        r = f32[100] negate(p)"""
    module, _ = build(entry, header="input_output_alias={ {}: (0, {}, may-alias) }, buffer_donor={ (1, {}) }")
    assert [(found.op.hlo_name, found.size) for found in unused_donations(module)] == [("q", 28)]
    assert [(found.input, found.size) for found in unused_donations(module, [0, 1, 2])] == [
        ((1, ()), 28),
        ((2, (0,)), 3),
    ]


def test_the_heap_takes_the_tightest_gap():
    long, short = [(0, 9)], [(0, 4)]
    blocks = [(50, short), (40, long), (30, short), (20, long), (10, [(5, 9)])]
    assert pack_heap(blocks).offsets == [0, 50, 90, 120, 90]


@seeded
@given(st.integers())
def test_both_ways_to_find_neighbours_give_one_heap_without_overlaps(seed):
    draw = random.Random(seed)
    times = [sorted(draw.sample(range(60), draw.choice([2, 4]))) for _ in range(40)]
    blocks = [(draw.choice([0, 1, 8, 20, 64]), list(zip(t[::2], t[1::2]))) for t in times]
    size, offsets = pack_heap(blocks, 8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(heap, "_FEW_OVERLAPS_A_SPAN", 0)
        assert pack_heap(blocks, 8) == (size, offsets)
    used = [
        {
            (time, byte)
            for first, last in spans
            for time in range(first, last + 1)
            for byte in range(at, at + n)
        }
        for (n, spans), at in zip(blocks, offsets)
    ]
    assert sum(map(len, used)) == len(set().union(*used))
    assert max(byte for cells in used for _, byte in cells) == size - 1


@seeded
@given(modules())
def test_live_buffers_never_overlap(text):
    assignment = assign_buffers(parse_hlo(text))
    for step in range(len(assignment.schedule)):
        live = [buffer for buffer in assignment.live_at(step) if buffer.size]
        for a, b in combinations(live, 2):
            assert (
                a.allocation != b.allocation or a.offset + a.size <= b.offset or b.offset + b.size <= a.offset
            )
    assert max(assignment.profile()) <= assignment.temporary_bytes


@pytest.fixture(scope="module")
def programs():
    pytest.importorskip("jax", minversion="0.11.1")
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "memory_programs.py"))["PROGRAMS"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "scanned_rnn_gradient",
        "cached_decoding",
        "branches_in_a_loop",
        "nested_loops_that_swap",
        "mutable_rows",
        "large_outputs",
    ],
)
def test_against_xla(programs, name):
    compiled = programs[name]().compile()
    xla, text = compiled.memory_analysis(), compiled.as_text()
    ours = assign_buffers(parse_hlo(text))
    assert ours.temporary_bytes == pytest.approx(xla.temp_size_in_bytes, rel=0.02, abs=64)
    assert (ours.argument_bytes, ours.output_bytes, ours.aliased_bytes) == (
        xla.argument_size_in_bytes,
        xla.output_size_in_bytes,
        xla.alias_size_in_bytes,
    )
    assert find_hazards(parse_hlo(text)) == []
    for algorithm in SCHEDULERS:
        module = parse_hlo(text)
        for edge in [op for op in module.walk() if op.name == "hlo.control"]:
            edge.parent.erase_op(edge)  # So that only the analysis keeps readers before writers.
        run_passes(
            module, f"optimize_input_output_buffer_alias,hlo-memory-scheduler{{algorithm={algorithm}}}"
        )
        assert find_hazards(module) == []


@pytest.mark.parametrize("algorithm", SCHEDULERS)
def test_xla_gives_the_same_numbers_in_each_order(programs, algorithm):
    import jax
    import numpy as np

    from hlo_tools.jax import compile

    lowered = programs["large_outputs"]()
    steps = lowered.compile(), compile(lowered, passes=f"hlo-memory-scheduler{{algorithm={algorithm}}}")
    arguments = np.random.default_rng(0).normal(size=(2, 256, 256)).astype(np.float32) / 16
    want, got = (step(*map(jax.numpy.array, arguments)) for step in steps)
    jax.tree.map(np.testing.assert_array_equal, got, want)
