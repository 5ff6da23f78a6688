"""Random JAX programs that write in place, and are wide enough for the memory planner to act on.

A program is a chain of steps over square matrices. Each step reads earlier values, so a value is
often read again after another step has updated it. To add a kind of step, write a function and
list it in `STEPS`.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np
from jax_tools import jax

jnp, lax = jax.numpy, jax.lax

SIDE, WIDE = 32, 512


class Program(NamedTuple):
    function: Callable
    arguments: tuple
    donated: tuple

    def lower(self):
        return jax.jit(self.function, donate_argnums=self.donated).lower(*self.arguments)

    def run(self, compiled):
        """On copies of the arguments, which must be left as they were unless they are donated."""
        given = [jnp.array(argument) for argument in self.arguments]
        results = jax.tree.map(np.array, compiled(*given))
        for number, (after, before) in enumerate(zip(given, self.arguments)):
            if number not in self.donated:
                np.testing.assert_array_equal(after, before, f"argument {number} was overwritten")
        return results


class Scope(NamedTuple):
    """What a step has besides its two matrices."""

    random: Random
    weight: object
    index: object
    depth: int = 0


def _viewed(scope, x, y, write):
    """`write(x, y)` on other views of the matrices, turned back into a matrix."""
    dims = scope.random.choice([(SIDE, SIDE), (SIDE * SIDE,), (SIDE // 2, SIDE * 2), (4, SIDE // 4, SIDE)])
    x = x.T if scope.random.random() < 0.2 else x
    result = write(x.reshape(dims), y.reshape(dims)).reshape(SIDE, SIDE)
    return result.T if scope.random.random() < 0.2 else result


def update(scope, x, y):
    def write(x, y):
        return lax.dynamic_update_slice_in_dim(x, y[: len(y) // 4] + 1, scope.index, 0)

    return _viewed(scope, x, y, write)


def update_from_itself(scope, x, y):
    def write(x, _):
        part = lax.dynamic_slice_in_dim(x, scope.index + scope.random.randrange(2), 2)
        return lax.dynamic_update_slice_in_dim(x, scope.random.choice([part / 2, part[::-1]]), scope.index, 0)

    return _viewed(scope, x, y, write)


def scatter(scope, x, y):
    def write(x, y):
        rows = x.at[jnp.array([2, 0]) + scope.index]
        return scope.random.choice([rows.set, rows.add, rows.max])(y[:2])

    return _viewed(scope, x, y, write)


def sort(scope, x, y):
    if scope.random.random() < 0.5:
        return _viewed(scope, x, y, lambda x, _: jnp.sort(x))
    # Whole keys, so that rounding cannot change the order.
    keys = (jnp.arange(SIDE * SIDE).reshape(SIDE, SIDE) * 7 + scope.index) % SIDE
    _, x, y = lax.sort((keys, x, y))
    return (x - y) / 2


def mix(scope, x, y):
    return scope.random.choice([lambda: jnp.tanh(x @ y / 4), lambda: jnp.sin(x) * y, lambda: (x + y.T) / 2])()


def widen(scope, x, y):
    """Holds a large, cheap value across other work, which invites the planner to compute it again."""
    wide = x @ scope.weight
    x = _any_step(scope, [update, scatter, sort])(scope, x, jnp.tanh(wide @ scope.weight.T) + y)
    return jnp.tanh(wide @ (scope.weight.T @ (jnp.tanh(x @ scope.weight) @ scope.weight.T)) / 4) + x / 2


def _inner(scope):
    """A function of two matrices and an index that does the same however often JAX traces it."""
    seed = scope.random.random()

    def body(x, y, index):
        inner = Scope(Random(seed), scope.weight, index, scope.depth + 1)
        return _any_step(inner)(inner, x, y)

    return body


def loop(scope, x, y):
    body, swaps = _inner(scope), scope.random.random() < 0.5
    x, y = lax.fori_loop(0, 2, lambda i, s: (s[1], body(*s, i)) if swaps else (body(*s, i), s[1]), (x, y))
    return (x + y) / 2


def scan(scope, x, y):
    body = _inner(scope)
    last, stack = lax.scan(
        lambda x, i: (body(x, y, i), x), x, jnp.arange(2), reverse=scope.random.random() < 0.5
    )
    return (last + stack[1]) / 2


def branch(scope, x, y):
    return lax.cond(scope.index > scope.random.randrange(2), _inner(scope), _inner(scope), x, y, scope.index)


def scan_gradient(scope, x, y):
    def layer(x, i):
        wide = jnp.tanh(x @ scope.weight)
        return update(scope._replace(index=i), jnp.sin(wide @ scope.weight.T), x * y), None

    return jnp.tanh(jax.grad(lambda x: jnp.sin(lax.scan(layer, x, jnp.arange(4))[0]).sum())(x) / 4)


STEPS = [update, update_from_itself, scatter, sort, mix, widen]
NESTING_STEPS = [loop, scan, branch, scan_gradient]


def _any_step(scope, steps=None):
    return scope.random.choice(steps or STEPS + (NESTING_STEPS if scope.depth == 0 else []))


def random_program(seed):
    def function(x, y, weight, index):
        scope, values = Scope(Random(seed), weight, index), [x, y]
        values.append(mix(scope, x, y))
        steps = [widen, *(_any_step(scope) for _ in range(scope.random.randint(2, 4)))]
        scope.random.shuffle(steps)
        for step in steps:
            operands = [values[-1], scope.random.choice(values)]
            scope.random.shuffle(operands)
            values.append(step(scope, *operands))
        return values[-1], scope.random.choice(values[2:-1])

    generator = np.random.default_rng(seed)
    x, y = generator.normal(size=(2, SIDE, SIDE)).astype(np.float32) / 2
    weight = (generator.normal(size=(SIDE, WIDE)) / WIDE**0.5).astype(np.float32)
    return Program(function, (x, y, weight, np.int32(1)), [(), (0,), (0, 1)][seed % 3])


def dropout(scope, x, y):
    return jnp.where(
        jax.random.bernoulli(jax.random.fold_in(jax.random.key(0), scope.index), 0.8, x.shape), x, y
    )


def _scanned(random, lengths, may_nest):
    """A scan of a random length and form, over two carried matrices, a count and stacked weights."""
    length, seed = random.choice(lengths), random.random()
    options = {"reverse": random.random() < 0.3, "unroll": random.choice([1, 1, 1, 2, 3])}
    swaps, is_checkpointed, uses_outputs = (random.random() < chance for chance in (0.3, 0.2, 0.5))
    inner = _scanned(random, [2, 3, 5], False)[0] if may_nest and random.random() < 0.25 else None

    def run(x, y, weight, stacked):
        def body(carry, layer):
            x, y, count = carry
            scope = Scope(Random(seed), weight, count % 3, depth=1)
            x = jnp.tanh(x @ layer)
            step = _any_step(scope, [update, scatter, sort, mix, mix, branch, dropout])
            x = jnp.sin(inner(x, y, weight, stacked)[0] if inner else step(scope, x, y))
            return ((y, x, count + 1) if swaps else (x, y / 2 + x / 4, count + 1)), x

        body = jax.checkpoint(body) if is_checkpointed else body
        (x, y, _), outputs = lax.scan(body, (x, y, 0), stacked[:length], **options)
        return (x + y) / 2, jnp.mean(outputs**2) if uses_outputs else 0

    return run, length


def random_training_step(seed):
    """Gradient descent with momentum through one or two scans."""
    random = Random(seed)
    scans = [_scanned(random, [2, 4, 7, 12, 13, 29, 30], True) for _ in range(random.choice([1, 1, 2]))]

    def loss(stacked, x, y, weight):
        total = 0
        for scan, _ in scans:
            x, term = scan(x, y, weight, stacked)
            total += term
        return total + jnp.sum(x * y)

    def function(stacked, momentum, x, y, weight):
        value, (gradient, *others) = jax.value_and_grad(loss, (0, 1, 2))(stacked, x, y, weight)
        momentum = 0.9 * momentum + gradient
        return stacked - momentum / (1 + x[0, 0] ** 2), momentum, value, others

    generator, layers = np.random.default_rng(seed), max(5, *(length for _, length in scans))
    stacked, momentum = generator.normal(size=(2, layers, SIDE, SIDE)).astype(np.float32) / SIDE**0.5
    x, y = generator.normal(size=(2, SIDE, SIDE)).astype(np.float32) / 2
    weight = (generator.normal(size=(SIDE, WIDE)) / WIDE**0.5).astype(np.float32)
    return Program(function, (stacked, momentum, x, y, weight), [(0, 1), ()][seed % 3 == 2])


def _attention(random, x, w):
    q, k, v = ((x @ part).reshape(*x.shape[:2], 2, -1) for part in (w, w.T, w[::-1]))
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k)
    scores = jnp.where(jnp.tri(x.shape[1], dtype=bool), scores, -1e9) if random.random() < 0.5 else scores
    return x + jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v).reshape(x.shape)


def _feed_forward(random, x, w):
    wide = jnp.tile(w, 6)
    flat = x.reshape(-1, x.shape[-1]) if random.random() < 0.5 else x
    hidden = jax.nn.gelu(flat @ wide)
    if random.random() < 0.3:
        hidden *= jax.random.bernoulli(jax.random.key(1), 0.8, hidden.shape)
    return (hidden @ wide.T).reshape(x.shape) / 6


def _distances(random, x, w):
    points = (x @ w).reshape(-1, x.shape[-1])
    squares = jnp.sum(points**2, 1)[:, None] - points @ points.T
    summary = random.choice(
        [
            lambda: jnp.exp(-jnp.abs(squares)) @ points / len(points),
            lambda: jnp.max(squares, random.randrange(2))[:, None] * points / 8,
            lambda: points[jnp.argmax(squares, 0)] - points[jnp.argmax(squares, 1)],
            lambda: (
                lax.cumsum(jnp.sin(squares), random.randrange(2), random.random() < 0.5)
                @ points
                / len(points) ** 1.5
            ),
            lambda: jnp.take_along_axis(jnp.sin(squares), jnp.argsort(-jnp.tri(len(points)), 1), 1)[
                :, : len(w)
            ],
        ]
    )
    return x + summary().reshape(x.shape)


def _convolution(random, x, w):
    kernel = jnp.tile(w, (3, 1, 4))
    hidden = jnp.tanh(lax.conv_general_dilated(x, kernel, (1,), "SAME", None, None, ("NWC", "WIO", "NWC")))
    hidden = jax.nn.standardize(hidden, (0, 1)) if random.random() < 0.3 else hidden
    return lax.conv_general_dilated(hidden, kernel / 8, (1,), "SAME", None, None, ("NWC", "WOI", "NWC"))


def _grouped_convolution(random, x, w):
    """Each example has a kernel of its own, or else each feature has."""
    numbers = "NWC", "WIO", "NWC"

    def own_kernel(rows):
        kernel = jnp.tile(jnp.sin(rows[:3, :, None] * w), 5)
        return lax.conv_general_dilated(rows[None], kernel, (1,), "SAME", None, None, numbers)[0]

    if random.random() < 0.5:
        hidden = jax.vmap(own_kernel)(x)
    else:
        kernel = jnp.tile(w[:3, None], 5)
        hidden = lax.conv_general_dilated(jnp.tile(x, 5), kernel, (1,), "SAME", None, None, numbers, 40)
    return jnp.tanh(hidden) @ jnp.tile(w, (5, 1)) / 5


def _messages(random, x, w):
    nodes = x.reshape(-1, x.shape[-1])
    edges = np.random.default_rng(random.randrange(9)).integers(0, len(nodes), (2, 7 * len(nodes) + 1))
    sent = jnp.sin(nodes[edges[0]] @ jnp.tile(w, 2)) @ jnp.tile(w, (2, 1))
    return x + jax.ops.segment_sum(sent, edges[1], len(nodes)).reshape(x.shape) / 7


def _layers_in_a_scan(random, x, w):
    layer, seed = random.choice(LARGE_LAYERS), random.random()
    return lax.scan(lambda x, w: (layer(Random(seed), x, w), None), x, jnp.stack([w, -w, w.T]))[0]


def _contrast(random, x, w):
    """Reads one matrix by rows and by columns, and picks from it both ways."""
    points = x.reshape(-1, x.shape[-1])
    scores, rows = points @ (points @ w).T / 4, np.arange(len(points))
    labels = np.random.default_rng(random.randrange(9)).integers(-3, len(points) + 3, len(points))
    pick = random.choice(
        [
            lambda scores: jnp.take_along_axis(scores, labels[:, None], 1, mode="fill", fill_value=0)[:, 0],
            lambda scores: scores.at[rows, labels].get(mode="clip"),
        ]
    )
    terms = pick(jax.nn.log_softmax(scores)) + pick(jax.nn.log_softmax(scores.T))
    return x + terms.reshape(*x.shape[:2], 1) / 8


def _solver(random, x, w):
    matrices = jnp.exp(-jnp.sum((x[:, :, None] - x[:, None]) ** 2, -1) / 8) + jnp.eye(x.shape[1])
    return random.choice([lambda: jnp.linalg.cholesky(matrices) @ x, lambda: jnp.linalg.solve(matrices, x)])()


def _recurrence(random, x, w):
    """A scan along each sequence, whose state holds the batch, a sum over it, or neither."""
    mixes_batch, is_checkpointed, nests = (random.random() < 0.3 for _ in range(3))

    def cell(state, row):
        hidden, scale, total = state
        wide = jnp.tanh((hidden + row) @ jnp.tile(w * scale, 4))
        hidden = wide @ jnp.tile(w.T, (4, 1)) / 4
        hidden = (
            lax.scan(lambda h, m: (jnp.sin(h @ m), None), hidden, jnp.stack([w, w.T]))[0] if nests else hidden
        )
        hidden = hidden - hidden.mean(0) / 2 if mixes_batch else hidden
        return (hidden, jnp.cos(scale), total + jnp.sum(wide)), hidden

    first = jnp.zeros_like(x[:, 0]), w[0, 0], jnp.zeros(()) + random.randrange(2)
    (_, scale, total), rows = lax.scan(
        jax.checkpoint(cell) if is_checkpointed else cell, first, x.swapaxes(0, 1)
    )
    return rows.swapaxes(0, 1) * scale + random.choice([0, total / x.size])


LARGE_LAYERS = [
    _attention,
    _feed_forward,
    _distances,
    _convolution,
    _grouped_convolution,
    _messages,
    _contrast,
    _solver,
    _recurrence,
]


def random_large_step(seed):
    """The gradient of a few layers whose inner values are much larger than their inputs, in odd sizes."""
    random = Random(seed)
    dims = random.choice([1, 3, 4, 7]), random.choice([16, 23, 30]), 8
    layers = [random.choice([*LARGE_LAYERS, _layers_in_a_scan]) for _ in range(random.randint(1, 3))]
    is_checkpointed = random.random() < 0.3

    def loss(weights, x):
        for number, layer in enumerate(layers):

            def run(x, w, layer=layer, number=number):
                return jnp.tanh(layer(Random(f"{seed} {number}"), x, w))

            x = (jax.checkpoint(run) if is_checkpointed else run)(x, weights[number % 2])
        labels = jnp.arange(x.size // 8).reshape(*x.shape[:2], 1) % 40
        return -jnp.take_along_axis(jax.nn.log_softmax(x @ jnp.tile(weights[0], 5)), labels, -1).mean()

    def function(weights, x):
        value, (gradient, by_input) = jax.value_and_grad(loss, (0, 1))(weights, x)
        return weights - gradient, value, by_input * x.size

    generator = np.random.default_rng(seed)
    weights, x = (generator.normal(size=size) for size in ((2, 8, 8), dims))
    return Program(function, (weights / 3, x), [(0,), ()][seed % 2])
