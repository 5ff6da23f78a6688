"""The planner inside JAX, where XLA's own buffer assignment and cost analysis are the judges."""

from functools import partial

import pytest
from bridge_tools import assert_same, jax, normal

from hlo_dialect import entry_computation, parse_hlo
from hlo_tools.jax import compile
from hlo_transforms.analysis import assign_buffers
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.planner.budget import CostBudget, CostMeter
from hlo_transforms.planner.transformations import HEAVY

pytestmark = pytest.mark.slow

jnp, lax = jax.numpy, jax.lax
WEIGHTS, X = normal(8, 16, 16) / 4, normal(256, 16)


def saving(function, *arguments, passes="hlo-minimize-memory", most_flops=1.35, donate=()):
    """How many times less memory the planned function needs. It must give the same results."""
    lowered = jax.jit(function, donate_argnums=donate).lower(*arguments)
    theirs, ours = lowered.compile(), compile(lowered, passes=passes)
    results = [step(*jax.tree.map(jnp.array, arguments)) for step in (ours, theirs)]
    for got, want in zip(*map(jax.tree.leaves, results), strict=True):
        assert jnp.allclose(got, want, rtol=1e-4, atol=1e-4)
    assert ours.cost_analysis()["flops"] <= most_flops * theirs.cost_analysis()["flops"]
    return theirs.memory_analysis().temp_size_in_bytes / ours.memory_analysis().temp_size_in_bytes


def layer(x, w):
    return x + jax.nn.gelu(x @ w) / 4


def scanned(weights, x, body=layer, **options):
    return jnp.mean(lax.scan(lambda x, w: (body(x, w), None), x, weights, **options)[0] ** 2)


def test_a_step_that_updates_donated_weights():
    def step(weights, x):
        def loss(weights):
            h = x
            for w in weights:
                h = layer(h, w)
            return jnp.mean(h**2)

        return [w - 0.1 * g for w, g in zip(weights, jax.grad(loss)(weights))]

    assert saving(step, list(WEIGHTS), X, donate=(0,)) > 2


def test_scatters_into_zeros_are_recomputed():
    def loss(weights, x):
        for w in weights:
            x = jnp.tanh(jax.ops.segment_sum(x @ w, jnp.arange(256)[::-1] // 2, 256))
        return x.sum()

    assert saving(jax.grad(loss), list(WEIGHTS), X) > 1.2


def test_dropout_holds_its_masks_and_not_their_random_bits():
    def loss(weights, x, keys):
        for w, key in zip(weights, keys):
            x = jnp.tanh(x @ w) * jax.random.bernoulli(key, 0.9, x.shape)
        return x.sum()

    assert saving(jax.grad(loss), list(WEIGHTS), X, jax.random.split(jax.random.PRNGKey(0), 8)) > 1.5


@pytest.mark.parametrize("options", [{}, {"reverse": True}, {"unroll": 2}])
def test_the_backward_loop_of_a_scan_replays_the_forward_one(options):
    assert saving(jax.value_and_grad(partial(scanned, **options)), WEIGHTS, X) > 2


def test_a_scan_keeps_its_outputs_its_counter_and_its_random_numbers():
    def loss(weights, x, key):
        def body(carry, w):
            x, count = carry
            kept = jax.random.bernoulli(jax.random.fold_in(key, count), 0.9, x.shape)
            x = layer(layer(x * kept, w), w.T) * jnp.cos(count)
            return (x, count + 3), x.sum(0)

        (x, _), sums = lax.scan(body, (x, 0), weights)
        return jnp.mean(x**2) + jnp.mean(sums**2), sums

    assert saving(jax.grad(loss, has_aux=True), WEIGHTS, X, jax.random.PRNGKey(0)) > 1.5


def test_nested_scans():
    def loss(weights, x):
        def block(x, inner):
            return lax.scan(lambda x, w: (layer(x, w), None), x, inner)[0]

        return scanned(weights.reshape(2, 4, 16, 16), x, block)

    assert saving(jax.grad(loss), WEIGHTS, X) >= 1


def test_a_replay_saves_what_the_budget_cannot_pay_for():
    passes = "hlo-minimize-memory{max-flops=1.1}"
    assert saving(jax.grad(scanned), WEIGHTS, X, passes=passes, most_flops=1.1) > 1.3


def test_a_scan_is_not_replayed_from_a_weight_that_is_already_updated():
    def step(bias, weights, x):
        gradient = jax.grad(partial(scanned, body=lambda x, w: layer(x + bias, w)))(weights, x)
        return bias * 2, gradient

    assert saving(step, X, WEIGHTS, X, donate=(0,)) >= 1


def test_rematerialization_meets_its_limit_by_xlas_own_count():
    lowered = jax.jit(jax.grad(scanned)).lower(WEIGHTS, X)
    limit = lowered.compile().memory_analysis().temp_size_in_bytes // 2
    compiled = compile(lowered, passes=f"rematerialization{{memory-limit={limit}}}")
    assert compiled.memory_analysis().temp_size_in_bytes <= limit
    assert_same(compiled(WEIGHTS, X), jax.grad(scanned)(WEIGHTS, X))


def test_later_passes_keep_the_plan():
    def loss(weights, x):
        for w in weights:
            x = jnp.tanh(x @ w)
        return x.sum()

    later = "hlo-minimize-memory,hlo-simplify,fusion,xdsl-cse,hlo-memory-scheduler"
    alone = saving(jax.grad(loss), list(WEIGHTS), X)
    assert saving(jax.grad(loss), list(WEIGHTS), X, passes=later) >= alone > 1.2


def test_flops_are_counted_as_xla_counts_them():
    def loss(kernel, w, x):
        y = lax.conv_general_dilated(x, kernel, (2, 1), [(1, 2), (0, 1)], (1, 2), (2, 1))
        y = lax.reduce_window(jnp.tanh(y), -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")
        noise = jax.random.normal(jax.random.key(x[0, 0, 0, 0].astype(int)), (2, 16))
        return jnp.sort(y.reshape(2, -1)[:, :16] @ w * noise).sum()

    arguments = normal(4, 3, 3, 2), normal(16, 16), normal(2, 3, 9, 7)
    compiled = jax.jit(jax.grad(loss, (0, 1, 2))).lower(*arguments).compile()
    cost = Costs().of_computation(entry_computation(parse_hlo(compiled.as_text())))
    assert cost == tuple(compiled.cost_analysis()[key] for key in ("flops", "transcendentals"))


def test_a_transformation_reports_its_cost_for_every_trip_and_can_be_undone():
    module = parse_hlo(jax.jit(jax.grad(scanned)).lower(WEIGHTS, X).compile().as_text())
    before = CostMeter().module_cost(module)
    product = 2 * X.size * WEIGHTS.shape[-1]
    assert before.flops > 3 * len(WEIGHTS) * product
    applied = HEAVY[0].apply(module, CostBudget(module, spare_flops=1, spare_work=1))
    assert len(WEIGHTS) * product <= applied.added_cost.flops < 2 * len(WEIGHTS) * product
    applied.undo()
    assert CostMeter().module_cost(module) == before


def test_the_heap_of_a_reordered_module_breaks_ties_as_xla_does():
    def loss(weights, x):
        for w in weights:
            hidden = jax.nn.relu(jax.nn.standardize(x @ w, 0))
            x = jax.nn.relu(x + jax.nn.standardize(hidden @ w.T, 0))
        return x.sum()

    lowered = jax.jit(jax.grad(loss)).lower([jnp.ones((32, 32))] * 8, jnp.ones((2048, 32)))
    compiled = compile(lowered, "hlo-minimize-memory{chunk=false}")
    modelled = assign_buffers(parse_hlo(compiled.as_text())).temporary_bytes
    assert modelled == pytest.approx(compiled.memory_analysis().temp_size_in_bytes, abs=1024)
