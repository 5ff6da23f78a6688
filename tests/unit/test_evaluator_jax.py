"""Programs that JAX lowers to HLO give the same results in the evaluator as in XLA."""

from functools import partial

import numpy as np
import pytest
from xla_cpu import assert_close, jax

from hlo_dialect import evaluate, parse_hlo

jnp, lax = jax.numpy, jax.lax
rng = np.random.default_rng(0)


def floats(*dims):
    return rng.normal(size=dims).astype(np.float32)


def integers(low, high, *dims):
    return rng.integers(low, high, dims, np.int32)


def with_ties(*dims):
    return rng.choice(np.float32([0.0, -0.0, 1, 2, -1, np.inf, -np.inf, np.nan]), dims)


def check(function, *arguments, tolerance=1e-4, compiled_too=False):
    lowered = jax.jit(function, keep_unused=True).lower(*arguments)
    compiled = lowered.compile()
    want = compiled(*arguments)
    for text in [lowered.as_text("hlo"), *([compiled.as_text()] if compiled_too else [])]:
        assert_close(evaluate(parse_hlo(text), *jax.tree.leaves(arguments)), want, tolerance)


def test_convolution_options():
    def convolutions(x, w):
        conv = partial(lax.conv_general_dilated, window_strides=(1, 1), padding="SAME")
        return [
            conv(x, w),
            conv(x, w, window_strides=(2, 3), padding=((2, -1), (0, 3))),
            conv(x, w, padding=((-1, 2), (1, 1)), lhs_dilation=(2, 3), rhs_dilation=(2, 1)),
            conv(x, w[:, :2], feature_group_count=2),
            conv(x, w[:4, :1], feature_group_count=4),
            conv(x, w, batch_group_count=2),
            conv(x, w.transpose(2, 1, 3, 0), dimension_numbers=("CNWH", "WIHO", "HCNW")),
            conv(x[..., 0], w[..., 0], window_strides=(2,)),
            conv(x[..., 0, 0], w[..., 0, 0], window_strides=()),
            conv(x[:, :, :2], w, padding="VALID"),
            conv((4 * x).astype(jnp.int8), (4 * w).astype(jnp.int8), preferred_element_type=jnp.int32),
        ]

    check(convolutions, floats(4, 4, 7, 6), floats(6, 4, 3, 2))


def test_convolution_larger_than_one_block():
    check(lambda x, w: lax.conv(x, w, (1, 1), "SAME"), floats(2, 16, 70, 70), floats(3, 16, 3, 3))


def test_dot_dimension_numbers():
    def dots(x, y):
        return [
            jnp.einsum("abcd,dcbe->bae", x, y),
            jnp.einsum("abcd,dcbe->cbade", x, y[:, :, :, :1]),
            lax.dot_general(x[0, 0], y[0, 0], (((), ()), ((), ()))),
            jnp.einsum("abcd,dcbe->ae", x + 1j, y * 1j),
            jnp.einsum("abcd,dcbe->ae", x > 1, y > 1),
            jnp.einsum("abcd,dcbe->ae", (99 * x).astype(jnp.int8), (99 * y).astype(jnp.int8)),
        ]

    check(dots, floats(2, 3, 4, 5), floats(5, 4, 3, 2))


def test_gather_and_scatter():
    def indexing(x, i, u):
        rows = jax.vmap(lambda row, j: lax.dynamic_slice(row, (j[0], j[1]), (2, 3)))
        put = jax.vmap(lambda row, j, v: row.at[j].add(v), in_axes=(0, 0, 0))
        return [
            x.at[i].get(mode="clip"),
            x.at[:, i, 1:3].get(mode="fill"),
            x.at[i[:, 0], :, i[:, 1]].get(mode="clip"),
            rows(x, i),
            put(x, i, u),
            x.at[i].add(1.0),
            x.at[:, i].mul(2.0),
            x.at[i[:, 0], i[:, 1]].max(u[:, 0]),
            x.at[jnp.array([3, 9, 0])].set(x[:3]),
            x.at[i].apply(jnp.cos),
            lax.dynamic_update_slice(x, u[:2], (i[0, 0], i[0, 1], i[0, 2])),
        ]

    check(indexing, floats(4, 5, 6), integers(-7, 8, 4, 3), floats(4, 3, 6))


@pytest.mark.slow
def test_reductions():
    def reductions(x, y):
        return [
            [f(x, axis) for f in (jnp.argmax, jnp.argmin, jnp.max, jnp.any) for axis in (0, 1)],
            jnp.signbit(jnp.max(jnp.where(x == 0, x, -1), 0)),
            jnp.signbit(jnp.min(jnp.where(x == 0, x, 1), 0)),
            jnp.signbit(
                jnp.where(x[0] == 0, x[0], -1).at[jnp.arange(101) % 40].max(jnp.where(x[1] == 0, x[1], -1))
            ),
            lax.reduce(y, -np.inf, jnp.logaddexp, (0, 1)),
            [
                f(y, 1, reverse)
                for f in (lax.cumsum, lax.cummax, lax.cumlogsumexp)
                for reverse in (False, True)
            ],
        ]

    check(reductions, with_ties(3, 101), floats(3, 101))


def test_windows():
    def windows(x):
        def pool(x, size, padding):
            return lax.reduce_window(x, -jnp.inf, lax.max, size, (2, 1), padding)

        return [
            lax.reduce_window(x, 0.0, lax.add, (2, 3), (2, 1), ((1, 2), (-1, 1)), (2, 1), (1, 2)),
            lax.reduce_window(x, 0.0, lax.add, (9, 8), (5, 3), ((1, 2), (0, 1)), (2, 1), (1, 1)),
            lax.reduce_window(x, -jnp.inf, jnp.logaddexp, (3, 3), (1, 2), "SAME"),
            jax.grad(lambda x: jnp.sum(pool(x, (3, 2), "SAME") ** 2))(x),
            jax.grad(lambda x: jnp.sum(pool(jnp.round(x) + x * 1e-20, (2, 2), "VALID")))(x),
            jax.jvp(lambda x: pool(x, (2, 2), "VALID"), (x,), (x * 2,)),
        ]

    check(windows, floats(9, 10))


def test_sorting():
    def sorts(x, keys, y):
        return [
            [jnp.argsort(x, axis, descending=descending) for axis in (0, 1) for descending in (False, True)],
            lax.sort((keys, keys[::-1], keys // 2, x, y), num_keys=4),
            jnp.sort(keys + 1j * y),
            lax.top_k(y, 5),
            lax.top_k(keys, 7),
        ]

    check(sorts, with_ties(3, 37), integers(0, 3, 3, 37), floats(3, 37))


def test_fourier_transforms():
    def transforms(x):
        z = x + 1j * x[::-1]
        return [jnp.fft.fft2(z), jnp.fft.ifftn(z), jnp.fft.rfft2(x), jnp.fft.irfft2(z), jnp.fft.irfft(z, 9)]

    check(transforms, floats(3, 4, 5))


def test_linear_algebra():
    def solved(a, b):
        definite = a @ a.mT + jnp.eye(5)
        factors = jnp.linalg.cholesky(jnp.stack([definite, -definite]))
        return factors, jnp.linalg.solve(definite + 1j * a, b + 0j), lax.linalg.lu(b), jnp.linalg.det(0 * a)

    check(solved, floats(2, 5, 5), floats(2, 5, 3))


@pytest.mark.slow
def test_random_numbers():
    def draws(state):
        algorithms = lax.RandomAlgorithm
        return [
            lax.rng_bit_generator(state, shape, dtype, algorithm)
            for algorithm in (algorithms.RNG_THREE_FRY, algorithms.RNG_PHILOX, algorithms.RNG_DEFAULT)
            for shape, dtype in [
                ((), "uint32"),
                ((3, 4, 2), "uint32"),
                ((3, 5, 1), "uint8"),
                ((3, 3), "uint64"),
            ]
        ]

    with jax.enable_x64():
        check(draws, np.uint64([0x123456789ABCDEF, 2**64 - 2]))
    check(lambda key: jax.random.normal(key, (5, 3)), np.uint32([1, 2]))


def test_control_flow():
    def program(x, i):
        def collatz(state):
            n, steps = state
            return lax.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), steps + 1

        branches = [jnp.sin, jnp.cos, jnp.negative]
        return [
            lax.while_loop(lambda state: state[0] != 1, collatz, (i, 0)),
            [lax.switch(i + shift, branches, x) for shift in (-40, -26, 0)],
            lax.scan(lambda total, row: (total + row, total * row), x[0], x),
        ]

    check(program, floats(4, 3), np.int32(27), compiled_too=True)


def recurrent_loss(weights, tokens):
    def cell(h, x):
        h = jnp.tanh(h @ weights["recur"] + x)
        return h, h

    _, states = lax.scan(cell, jnp.zeros((3, 8)), weights["embed"][tokens])
    scores = jax.nn.softmax(jnp.einsum("tbd,sbd->bts", states, states))
    logits = jax.nn.gelu(jnp.einsum("bts,sbd->tbd", scores, states), approximate=False) @ weights["embed"].T
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), tokens[..., None], -1).mean()


def image_loss(weights, images):
    x = jax.nn.relu(jax.nn.standardize(lax.conv(images, weights["first"], (1, 1), "SAME"), (0, 2, 3)))
    x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")
    return jnp.mean(lax.conv(x, weights["second"], (2, 2), "SAME") ** 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loss", "weights", "batch"),
    [
        (recurrent_loss, {"embed": floats(11, 8), "recur": floats(8, 8) / 3}, integers(0, 11, 5, 3)),
        (image_loss, {"first": floats(4, 3, 3, 3), "second": floats(2, 4, 3, 3)}, floats(2, 3, 8, 8)),
    ],
    ids=["recurrent", "convolutional"],
)
def test_training_step_before_and_after_compilation(loss, weights, batch):
    check(jax.value_and_grad(loss), weights, batch, compiled_too=True)
