"""`memory_limit=` and chunking, judged by XLA: its values, and its figure for memory."""

import functools
import os
import re

import numpy as np
import pytest
from jax_tools import assert_same, jax, on_gpu
from random_programs import random_large_step

from hlo_dialect import HloError, parse_hlo, print_hlo
from hlo_tools.jax import compile, early, jit
from hlo_transforms import run_passes

jnp = jax.numpy
SEEDS = range(int(os.environ.get("HLO_RANDOM_PROGRAMS", "2")))


def total(compiled):
    memory = compiled.memory_analysis()
    return interface(compiled) + memory.temp_size_in_bytes


def interface(compiled):
    memory = compiled.memory_analysis()
    return memory.argument_size_in_bytes + memory.output_size_in_bytes - memory.alias_size_in_bytes


def kernel_loss(x):
    return jnp.sum(jnp.tanh(x @ x.T) @ x) / len(x) ** 2


def points(count=1021, dtype=jnp.float32):
    return jnp.asarray(np.random.default_rng(0).normal(size=(count, 8)), dtype)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs_keep_their_values(seed):
    with jax.enable_x64():  # So that rounding cannot hide a row that is lost or counted twice.
        check_program(seed)


def check_program(seed):
    program = random_large_step(seed)
    lowered = program.lower()
    plain = lowered.compile()
    room = total(plain) - interface(plain)
    chunked = compile(lowered, early_passes=f"hlo-chunk{{max-bytes={room // (8, 20, 50)[seed % 3]}}}")
    assert chunked.as_text().count(" while(") > plain.as_text().count(" while(")
    assert_same(program.run(chunked), want := program.run(plain), 1e-8)
    fitted = compile(lowered, memory_limit=(limit := interface(plain) + room // 2))
    assert total(fitted) <= limit
    assert_same(program.run(fitted), want, 1e-8)


def test_a_prime_number_of_rows_fits_a_twentieth():
    x, plain = points(), jax.jit(jax.grad(kernel_loss))
    limit = total(plain.lower(x).compile()) // 20
    step = jit(jax.grad(kernel_loss), memory_limit=limit)
    assert total(step.lower(x).compile()) <= limit
    assert_same(step(x), plain(x), 1e-6)


def test_a_program_that_fits_is_left_alone():
    lowered = jax.jit(kernel_loss).lower(points())
    assert compile(lowered, memory_limit="90%").as_text() == lowered.compile().as_text()


def test_narrow_floats_are_summed_in_f32():
    def column_sums(x):
        return jnp.abs(x @ x.T).T @ jnp.abs(x)

    x = points(2048, jnp.bfloat16)
    exact = np.abs(np.float64(x) @ np.float64(x).T).T @ np.abs(np.float64(x))
    steps = jit(column_sums, early_passes="hlo-chunk{max-bytes=32KiB}"), jax.jit(column_sums)
    ours, theirs = (np.abs(np.float64(step(x)) - exact).mean() for step in steps)
    assert ours <= 1.1 * theirs


@pytest.mark.slow
def test_dropout_keeps_its_bits():
    def dropped(key, x):
        return jnp.sum(jnp.where(jax.random.bernoulli(key, 0.5, (len(x), len(x))), x @ x.T, 0), 1)

    arguments = jax.random.key(3), jnp.arange(512 * 4).reshape(512, 4) % 7
    step = jit(dropped, memory_limit="512KiB")
    np.testing.assert_array_equal(step(*arguments), jax.jit(dropped)(*arguments))


def check_fits(function, arguments, times_less):
    """In f64, so that rounding cannot hide a row that is lost or counted twice."""
    with jax.enable_x64():
        arguments = [np.random.default_rng(0).normal(size=dims) / 3 for dims in arguments]
        lowered = jax.jit(function).lower(*arguments)
        plain = lowered.compile()
        limit = interface(plain) + (total(plain) - interface(plain)) // times_less
        assert_same(compile(lowered, memory_limit=limit)(*arguments), plain(*arguments), 1e-9)


@pytest.mark.slow
def test_a_scan_runs_on_one_chunk_of_its_batch():
    def loss(weights, x):
        def layer(state, w):
            x, scale = state
            return (jnp.tanh(x @ (w * scale)), jnp.cos(scale)), None

        (x, scale), _ = jax.lax.scan(layer, (x @ weights[0, :2], weights[0, 0, 0]), weights)
        return jnp.sum(x**2) * scale

    check_fits(jax.value_and_grad(loss), [(4, 16, 16), (3000, 2)], 30)


@pytest.mark.slow
def test_labels_are_picked_from_rows_and_from_columns():
    def contrastive_loss(a, b):
        scores, labels = a @ b.T, (np.arange(len(a)) * 7 % (len(a) + 4) - 2)[:, None]
        by_row = jnp.take_along_axis(jax.nn.log_softmax(scores), labels, 1, mode="fill", fill_value=0)
        by_column = jax.nn.log_softmax(scores, 0).at[labels[:, 0], np.arange(len(a))].get(mode="clip")
        return by_row.sum() + by_column.sum()

    check_fits(jax.value_and_grad(contrastive_loss), [(509, 4), (509, 4)], 10)


def test_nearest_points_are_found_both_ways():
    def nearest(a, b):
        scores = jnp.round(a @ b.T * 4).at[300, 7].set(jnp.nan)  # With ties.
        return scores.argmin(0), scores.argmax(1)

    check_fits(nearest, [(509, 4), (401, 4)], 10)


def test_a_batch_of_solvers_runs_in_chunks():
    def whitened(x):
        return jnp.linalg.cholesky(x @ x.mT + jnp.eye(x.shape[1])) @ x

    check_fits(whitened, [(37, 32, 2)], 5)


@pytest.mark.slow
def test_each_example_has_its_own_convolution_gradient():
    def norms(w, images):
        gradient = jax.grad(lambda w, image: jnp.sin(jax.lax.conv(image[None], w, (1, 1), "SAME")).sum())
        return jnp.sum(jax.vmap(gradient, (None, 0))(w, images) ** 2, (1, 2, 3, 4))

    check_fits(norms, [(16, 4, 3, 3), (61, 4, 4, 4)], 8)


@pytest.mark.slow
def test_the_users_checkpoints_do_not_stand_in_the_way():
    def loss(weights, x):
        x = x @ weights[0, :2]
        for w in weights:
            x = jax.checkpoint(lambda x, w: jnp.tanh(jnp.tanh(x @ w) @ w))(x, w)
        return jnp.sum(x**2)

    # One layer's input is more than this, so the whole batch can never be at a barrier.
    check_fits(jax.grad(loss), [(3, 16, 16), (3000, 2)], 30)


@pytest.mark.slow
def test_a_donated_update_stays_in_place():
    def step(w, mean, square, x):
        gradient = jax.grad(lambda w: jnp.sin(x @ w).sum())(w)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.9 * square + 0.1 * gradient**2
        return w - mean / jnp.sqrt(1 + square), mean, square

    w, x = jnp.ones((64, 2048)) / 64, jnp.ones((2048, 64))
    lowered = jax.jit(step, donate_argnums=(0, 1, 2)).lower(w, w, w, x)
    # There is room for the gradient and a chunk, but not for second copies of the three results.
    fitted = compile(lowered, memory_limit=interface(lowered.compile()) + 2 * w.nbytes)
    assert_same(fitted(w + 0, w + 0, w + 0, x), step(w, w, w, x), 1e-4)


@pytest.mark.slow
def test_a_large_donated_state_is_updated_in_chunks():
    def step(state, a, b):
        return state + (state @ a) * jnp.tanh(state @ b) + jnp.sin(state @ a.T)

    state, a = points(4000) @ points(128).T / 8, points(128) @ points(128).T / 64
    lowered = jax.jit(step, donate_argnums=0).lower(state, a, a)
    fitted = compile(lowered, memory_limit=interface(lowered.compile()) + state.nbytes * 3 // 2)
    assert_same(fitted(state + 0, a, a), step(state, a, a), 1e-4)


@pytest.mark.slow
def test_pairs_that_xla_does_not_fuse_away_get_chunks_as_large_as_fit():
    def loss(x):
        return jnp.mean(jax.nn.logsumexp(jnp.sin(x[:, None] * x), 1) ** 2)

    x = points(1024)[:, 0]
    lowered = jax.jit(jax.grad(loss)).lower(x)
    plain = lowered.compile()
    fitted = compile(lowered, memory_limit=total(plain) // 4)
    assert total(fitted) > total(plain) // 32
    assert_same(fitted(x), plain(x), 1e-5)


@pytest.mark.slow
def test_the_order_of_a_plan_survives_xla_without_the_late_stage():
    def step(weights, x):
        def loss(weights):
            return functools.reduce(lambda x, w: jnp.tanh(x @ w), weights, x).sum()

        return jax.tree.map(jnp.subtract, weights, jax.grad(loss)(weights))

    arguments = on_gpu(([np.zeros((1024, 1024), np.float32)] * 24, np.zeros((2048, 1024), np.float32)))
    lowered = jax.jit(step, donate_argnums=0).lower(*arguments)
    plain = lowered.compile()
    limit = interface(plain) + (room := (total(plain) - interface(plain)) // 3)
    planned = compile(lowered, early_passes=f"hlo-fit-memory{{memory-limit={limit}}}")
    assert total(planned) <= limit + room // 5


def test_savings_in_an_uncompiled_dump_survive_xla(tmp_path):
    x = points()
    lowered = jax.jit(jax.grad(kernel_loss)).lower(x)
    plain = lowered.compile({"xla_dump_to": str(tmp_path)})
    (dump,) = tmp_path.glob("*kernel_loss*before_optimizations.txt")
    module = parse_hlo(dump.read_text())
    assert run_passes(module, "hlo-minimize-memory")
    planned = early.with_module(lowered, parse_hlo(print_hlo(module))).compile()
    assert total(planned) <= total(plain) / 4
    assert_same(planned(x), plain(x), 1e-6)


def test_a_missed_limit_names_the_arrays_and_their_lines():
    def spectrum(x):
        return jnp.abs(jnp.fft.fft2(x @ x.T)).sum()

    with pytest.raises(HloError, match=r"limit of 1\.0 MiB: the best plan needs") as raised:
        jit(spectrum, memory_limit="1MiB")(points(512))
    assert re.search(
        r"MiB +(\d x )?c64\[512,512\] (from|near) test_memory_limit.py:\d+ in .*spectrum", str(raised.value)
    )
    with pytest.raises(HloError, match=r"arguments and outputs alone(.|\n)*f32\[512,8\] the argument x"):
        jit(spectrum, memory_limit=1000)(points(512))


@pytest.mark.parametrize("limit", ["lots", "150%", 0.9, -1, True])
def test_a_limit_that_is_no_size_is_refused_at_once(limit):
    with pytest.raises(HloError):
        jit(kernel_loss, memory_limit=limit)


def test_inside_an_outer_jit_the_forecast_plans():
    x, inner = points(), jit(kernel_loss, memory_limit="1MiB")
    with pytest.warns(UserWarning, match="XLA cannot check"):
        outer = jax.jit(lambda x: 2 * inner(x)).lower(x).compile()
    assert total(outer) <= 2**20
    assert_same(outer(x), 2 * kernel_loss(x), 1e-6)


def test_chunked_convolutions_keep_the_order_of_dimensions_that_the_libraries_take():
    def loss(w, x):
        return jnp.sum(jax.lax.conv(jnp.tanh(jax.lax.conv(x, w, (2, 1), "SAME")), w, (1, 1), "SAME") ** 2)

    random = np.random.default_rng(0)
    w, x = (random.standard_normal(shape, np.float32) for shape in [(4, 4, 3, 2), (32, 4, 16, 12)])
    lowered = jax.jit(jax.grad(loss)).lower(w, x)
    chunked = compile(lowered, early_passes="hlo-chunk{max-bytes=32KiB}")
    assert " while(" in chunked.as_text()
    assert set(re.findall(r"dim_labels=([\w>-]+)", chunked.as_text())) == {"b01f_01io->b01f"}
    want = lowered.compile()(w, x)
    np.testing.assert_allclose(chunked(w, x), want, atol=1e-5 * np.abs(want).max())
