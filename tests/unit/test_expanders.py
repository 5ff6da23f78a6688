"""The expanders on random dimension numbers and layouts, and what they write as XLA runs it."""

import math
import random

import numpy as np
import pytest

from hlo_dialect import evaluate, parse_hlo, print_hlo, verify
from hlo_dialect.shapes import commas
from hlo_transforms import run_passes

ADD = "add { ROOT sum = add(s32[] parameter(0), s32[] parameter(1)) }\n"


def gather_and_scatter(rng):
    """A module with a gather, and a scatter of the same windows. Some indices are out of bounds."""
    source = [rng.randint(1, 4) for _ in range(rng.randint(1, 3))]
    roles = [rng.choice(["batch", "collapsed", "window", "window"]) for _ in source]
    batch, collapsed, kept = (
        [d for d, each in enumerate(roles) if each == role] for role in ("batch", "collapsed", "window")
    )
    sizes = [rng.randint(1, size) if d in kept else 1 for d, size in enumerate(source)]
    indexed = rng.sample(collapsed + kept, rng.randint(0, len(collapsed + kept)))
    axes = [*batch, *["free"] * rng.randint(0, 2), "vector"]
    rng.shuffle(axes)
    lengths = {"free": rng.randint(1, 3), "vector": len(indexed), **dict(enumerate(source))}
    at = [lengths[axis] for axis in axes]
    places = sorted(rng.sample(range(len(axes) - 1 + len(kept)), len(kept)))
    common = f"index_vector_dim={axes.index('vector')}"
    batches = commas(batch), commas(map(axes.index, batch))
    text = f"""{ADD} ENTRY main {{
      x = s32[{commas(source)}] parameter(0)
      at = s32[{commas(at)}] parameter(1)
      g = gather(x, at), offset_dims={{{commas(places)}}}, collapsed_slice_dims={{{commas(collapsed)}}},
        start_index_map={{{commas(indexed)}}}, slice_sizes={{{commas(sizes)}}}, {common},
        operand_batching_dims={{{batches[0]}}}, start_indices_batching_dims={{{batches[1]}}}
      s = scatter(x, at, g), update_window_dims={{{commas(places)}}}, {common}, to_apply=add,
        inserted_window_dims={{{commas(collapsed)}}}, scatter_dims_to_operand_dims={{{commas(indexed)}}},
        input_batching_dims={{{batches[0]}}}, scatter_indices_batching_dims={{{batches[1]}}}
      ROOT both = tuple(g, s)
    }}"""
    numbers = np.random.default_rng(rng.randrange(1000))
    return text, [numbers.integers(1, 99, source, np.int32), numbers.integers(-1, 4, at, np.int32)]


def expanded(text, passes):
    module = parse_hlo(text)
    assert run_passes(module, passes)
    verify(module)
    return module


def test_loops_do_what_gather_and_scatter_do():
    for seed in range(30):
        text, arguments = gather_and_scatter(random.Random(seed))
        module = expanded(text, "gather_expander,scatter_expander{mode=all}")
        assert not any(op.name in ("hlo.gather", "hlo.scatter") for op in module.walk())
        np.testing.assert_equal(evaluate(module, *arguments), evaluate(parse_hlo(text), *arguments), text)


def test_xla_runs_the_loops():
    pytest.importorskip("jax")
    from xla_cpu import run_on_xla

    for seed in range(2):
        text, arguments = gather_and_scatter(random.Random(seed))
        loops = print_hlo(expanded(text, "gather_expander,scatter_expander{mode=all}"))
        np.testing.assert_equal(
            run_on_xla(loops, *arguments), run_on_xla(print_hlo(parse_hlo(text)), *arguments)
        )


def test_bitcasts_keep_the_order_of_elements():
    for seed in range(100):
        rng, shapes = random.Random(seed), []
        for _ in range(2):
            dims = [1] * rng.randint(1, 4)
            for factor in (2, 2, 3, 2):
                dims[rng.randrange(len(dims))] *= factor
            shapes.append((dims, f"s32[{commas(dims)}]{{{commas(rng.sample(range(len(dims)), len(dims)))}}}"))
        (old, before), (new, after) = shapes
        module = expanded(f"main {{ r = {after} reshape({before} parameter(0)) }}", "reshape-decomposer")
        x = np.arange(math.prod(old), dtype=np.int32).reshape(old)
        np.testing.assert_equal(evaluate(module, x), x.reshape(new), f"{before} to {after}")


def test_a_refusal_leaves_nothing_behind():
    module = parse_hlo("""main {
      x = s32[3] parameter(0)
      at = s32[2147483647,5] parameter(1)
      g = gather(x, at), offset_dims={}, collapsed_slice_dims={0}, start_index_map={0}, index_vector_dim=2,
        slice_sizes={1}
      few = s32[2] parameter(2)
      odd = gather(x, few), offset_dims={}, collapsed_slice_dims={0}, start_index_map={0}, index_vector_dim=1,
        slice_sizes={1}, from_a_newer_xla=1
    }""")
    before = print_hlo(module)
    assert not run_passes(module, "gather_expander")
    assert print_hlo(module) == before
