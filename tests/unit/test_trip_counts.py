"""Trip counts, of loops as JAX writes them and as XLA compiles them."""

import pytest
from bridge_tools import jax

from hlo_dialect import evaluate, parse_hlo
from hlo_dialect.ops import While
from hlo_transforms.analysis.trip_counts import LoopCounter, counter_of, trip_count


def loop_in(module):
    return next(op for op in module.walk() if type(op) is While)


def counting(start, test, bound, step, kind="s32"):
    return parse_hlo(f"""
        condition {{
          state = (s32[], {kind}[]) parameter(0)
          i = get-tuple-element(state), index=1
          bound = {kind}[] constant({bound})
          ROOT test = compare{test}
        }}
        body {{
          state = (s32[], {kind}[]) parameter(0)
          n = get-tuple-element(state), index=0
          trips = add(n, s32[] constant(1))
          i = get-tuple-element(state), index=1
          ROOT next = tuple(trips, add({kind}[] constant({step}), i))
        }}
        ENTRY main {{
          first = tuple(s32[] constant(0), {kind}[] constant({start}))
          ROOT loop = while(first), condition=condition, body=body
        }}""")


@pytest.mark.parametrize(
    "case",
    [
        (0, "(i, bound), direction=LT", 7, 2),
        (1, "(i, bound), direction=LE", 7, 2),
        (9, "(i, bound), direction=LT", 7, 1),
        (9, "(i, bound), direction=GE", 0, -3),
        (2, "(bound, i), direction=GT", 7, 1, "s64"),
        (2, "(i, bound), direction=NE", 8, 3, "u32"),
    ],
)
def test_a_count_is_what_running_the_loop_gives(case):
    trips, last = evaluate(module := counting(*case))
    assert trip_count(loop_in(module)) == trips
    assert counter_of(loop_in(module)) == LoopCounter(1, range(case[0], int(last), case[3]))


@pytest.mark.parametrize(
    "case",
    [
        (0, "(i, bound), direction=NE", 7, 2),
        (0, "(i, bound), direction=LT", 7, -1),
        (0, "(i, bound), direction=LT", 7, 0),
        (0, "(i, bound), direction=LE", 127, 1, "s8"),
        (0, "(i, bound), direction=LT", 7, 1, "f32"),
    ],
)
def test_a_counter_that_wraps_around_or_rounds_gives_no_count(case):
    assert trip_count(loop_in(counting(*case))) is None


@pytest.mark.parametrize("has_x64", [False, True])
def test_a_scan_is_counted_as_written_and_as_compiled(has_x64):
    with jax.enable_x64(has_x64):
        scan = jax.jit(lambda xs: jax.lax.scan(lambda total, x: (total @ x, total), xs[0], xs))
        lowered = scan.lower(jax.numpy.ones((5, 64, 64)))
        written, compiled = lowered.as_text(dialect="hlo"), lowered.compile().as_text()
    loops = [loop_in(parse_hlo(text)) for text in (written, compiled, compiled)]
    loops[2].backend_config = ""
    assert [trip_count(loop) for loop in loops] == [5, 5, 5]
    assert [counter_of(loop).values for loop in loops] == [range(5)] * 3


def test_a_bound_that_is_an_argument_gives_no_count():
    lowered = jax.jit(lambda n: jax.lax.fori_loop(0, n, lambda i, x: x + i, 0)).lower(3)
    assert trip_count(loop_in(parse_hlo(lowered.as_text(dialect="hlo")))) is None


@pytest.mark.parametrize(
    ("config", "trips"),
    [
        ('{"known_trip_count":{"n":"9"}}', 9),
        ('{"known_trip_count":{}}', 0),
        *((odd, 4) for odd in ("", "known_trip_count", "[1]", '{"known_trip_count":3}')),
    ],
)
def test_the_ops_are_read_where_the_notes_give_no_count(config, trips):
    loop = loop_in(counting(0, "(i, bound), direction=LT", 4, 1))
    loop.backend_config = config
    assert trip_count(loop) == trips
