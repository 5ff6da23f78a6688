"""`applying`: what it reaches, what it leaves alone, and the frameworks that it is for."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from bridge_tools import as_pass, assert_same, jax, normal, sine_to_cosine

from hlo_dialect import HloError
from hlo_tools.jax import applying, compile, early, jit
from hlo_transforms import reporting
from hlo_transforms.kit import hlo_ops

pytestmark = pytest.mark.slow

jnp, X = jax.numpy, normal(4)
LIMIT = 2**20


def total(compiled):
    memory = compiled.memory_analysis()
    return memory.argument_size_in_bytes + memory.output_size_in_bytes + memory.temp_size_in_bytes


def new_sine():
    return jax.jit(lambda x: jax.lax.sin(x))


@pytest.mark.parametrize("stage", ["passes", "early_passes"])
def test_it_applies_within_and_not_outside_whatever_is_cached(stage):
    warm, cold, runs = new_sine(), new_sine(), []
    lowered, passes = warm.lower(X), [sine_to_cosine, as_pass(runs.append)]

    def results(*functions):
        return [f(X) for f in (*functions, *functions, jnp.sin, lowered.compile())]

    assert_same(results(warm), [np.sin(X)] * 4)
    counts = []
    for _ in range(2):
        with applying(**{stage: passes}):
            assert_same(results(warm, cold), [np.cos(X)] * 6)
            lowered_within = cold.lower(X)
        assert_same([*results(warm, cold), lowered_within.compile()(X)], [np.sin(X)] * 7)
        counts.append(len(runs))
    assert counts[0] == counts[1]


def test_inner_passes_run_first_and_the_inner_limit_holds():
    order, sine = [], new_sine()
    own, inner, outer = (as_pass(lambda _, name=name: order.append(name)) for name in ("own", "in", "out"))
    with applying(passes=outer, memory_limit=1):
        with applying(passes=inner, memory_limit="1GB"):
            jit(jax.lax.sin, passes=own)(X)
            compile(sine.lower(X), own)
        assert order == ["own", "in", "out"] * 2
        with pytest.raises(HloError, match="memory limit of 1 B"):
            sine(X)
    assert_same(sine(X), np.sin(X))


def test_a_block_holds_for_its_own_thread():
    sine = new_sine()

    def in_another_block():
        with applying(passes="dce"):
            return sine(X)

    with ThreadPoolExecutor(2) as pool, applying(passes=sine_to_cosine):
        others = pool.submit(sine, X), pool.submit(in_another_block)
        assert_same([sine(X), *(other.result() for other in others)], [np.cos(X), np.sin(X), np.sin(X)])


def test_small_programs_are_not_even_read(monkeypatch, capsys):
    monkeypatch.setattr(early, "module_of", None)
    with applying(memory_limit="1GB", passes="hlo-minimize-memory"):
        weights = jax.random.normal(jax.random.key(0), (300, 200))
        assert (weights[:7] @ weights.T).shape == (7, 300)
    assert capsys.readouterr().err == ""


def test_nothing_to_do_is_an_error():
    for attempt in lambda: jit(jnp.sin), lambda: jit(passes="", donate_argnums=0), applying().__enter__:
        with pytest.raises(HloError, match="has nothing to do: give it memory_limit="):
            attempt()


def planned_once(run):
    """What `run` returns under the limit, which one of its programs is over."""
    lines = []
    with reporting.listening(reporting.Listener(notice=lines.append)), applying(memory_limit=LIMIT):
        result = run()
    (line,) = lines
    assert re.search(r"memory [\d.]+ MiB.* -> [\d.]+ KiB", line)
    return result


def test_keras_fit():
    keras = pytest.importorskip("keras")
    model = keras.Sequential([keras.Input([8]), keras.layers.Dense(512, "tanh"), keras.layers.Dense(1)])
    model.set_weights(start := [normal(*each.shape) / 8 for each in model.weights])
    model.compile("sgd", "mse")

    def fit():
        model.set_weights(start)
        model.fit(normal(1024, 8), normal(1024), batch_size=1024, shuffle=False, verbose=0)
        return model.get_weights()

    assert_same(fit(), planned_once(fit))


def small_keras_model(**options):
    keras = pytest.importorskip("keras")
    model = keras.Sequential([keras.Input([8]), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(momentum=0.5), "mse", **options)
    return model


@pytest.mark.parametrize("method", ["fit", "evaluate", "predict"])
def test_keras_keeps_its_weights_when_the_limit_is_missed(method):
    model, data = small_keras_model(), (normal(1024, 8), normal(1024))[: 1 if method == "predict" else 2]
    model.optimizer.build(model.trainable_variables)
    variables = [*model.weights, *model.optimizer.variables]
    before = [each.numpy() for each in variables]
    with applying(memory_limit="16KiB"):
        with pytest.raises(HloError, match="cannot meet"):
            getattr(model, method)(*data, batch_size=1024, verbose=0)
        assert_same([each.numpy() for each in variables], before)
        getattr(model, method)(*(each[:4] for each in data), verbose=0)


@pytest.mark.parametrize("steps_per_execution", [1, 3])
def test_keras_keeps_the_steps_it_has_taken_when_planning_is_interrupted(steps_per_execution):
    def interrupt_at_the_short_batch(module):
        if any(
            shape.dims == (3, 8) for op in hlo_ops(module) if op.opcode == "dot" for shape in op.input_shapes
        ):
            raise KeyboardInterrupt

    model = small_keras_model(steps_per_execution=steps_per_execution)
    with applying(early_passes=as_pass(interrupt_at_the_short_batch)), pytest.raises(KeyboardInterrupt):
        model.fit(normal(7, 8), normal(7), batch_size=4, verbose=0)
    assert model.optimizer.iterations.numpy() == 1
    assert all(np.isfinite(each).all() for each in model.get_weights())


def test_the_whole_device_is_not_one_byte():
    with applying(memory_limit="100%"):
        assert_same(new_sine()(X), np.sin(X))
    with applying(memory_limit=1), pytest.raises(HloError, match="cannot meet"):
        new_sine()(X)


def test_equinox_filter_jit_and_its_lowering():
    eqx = pytest.importorskip("equinox")
    mlp, rows = eqx.nn.MLP(8, 1, width_size=512, depth=1, key=jax.random.key(0)), jnp.array(normal(1024, 8))
    gradient = eqx.filter_jit(eqx.filter_grad(lambda mlp, rows: (jax.vmap(mlp)(rows) ** 2).mean()))
    assert_same(planned_once(lambda: gradient(mlp, rows)), want := gradient(mlp, rows))
    compiled = compile(lowered := gradient.lower(mlp, rows), memory_limit=LIMIT)
    assert total(compiled.compiled) <= LIMIT < total(lowered.compile().compiled)
    assert_same(compiled(mlp, rows), want)


def test_flax():
    linen = pytest.importorskip("flax.linen")
    net, rows = linen.Sequential([linen.Dense(512), linen.tanh, linen.Dense(1)]), normal(1024, 8)
    weights = jax.tree.map(lambda x: normal(*x.shape) / 8, jax.eval_shape(net.init, jax.random.key(0), rows))
    gradient = jax.jit(jax.grad(lambda weights: (net.apply(weights, rows) ** 2).mean()))
    assert_same(planned_once(lambda: gradient(weights)), gradient(weights))
