"""`jit` and `compile` behave as JAX's own, and touch no other compilation."""

import functools
import re
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from bridge_tools import as_pass, assert_same, jax, normal, shard_mapped, sine_to_cosine
from jax.experimental.layout import Format, Layout

from hlo_dialect import HloError, print_hlo
from hlo_tools.jax import compile, jit
from hlo_transforms import reporting

jnp = jax.numpy
X = normal(8)


def sine(x):
    return jnp.sin(x)


def test_a_rule_runs_and_plain_jit_is_untouched_before_and_after():
    plain = jax.jit(sine)
    assert_same(plain(X), np.sin(X))
    assert_same(jit(sine, passes=sine_to_cosine)(X), np.cos(X))
    assert_same(jit(sine, passes="dce")(X), np.sin(X))
    assert_same((plain(X), jax.jit(sine)(X)), (np.sin(X), np.sin(X)))


def test_compile_leaves_the_lowering_as_it_was():
    lowered = jax.jit(lambda x: jnp.sin(x)).lower(X)
    text = lowered.as_text()
    for _ in range(2):  # With JAX's caches cold, and then warm.
        ours = compile(lowered, passes=[sine_to_cosine, "dce"])
        assert isinstance(ours, jax.stages.Compiled)
        assert_same((ours(X), lowered.compile()(X)), (np.cos(X), np.sin(X)))
    assert lowered.as_text() == text


def test_compile_takes_compiler_options_and_only_a_lowering():
    lowered = jax.jit(sine).lower(X)
    with pytest.raises(jax.errors.JaxRuntimeError, match="no_such_option"):
        compile(lowered, "dce", compiler_options={"no_such_option": 1})
    with pytest.raises(TypeError, match=r"jax.jit\(f\).lower"):
        compile(jax.jit(sine), "dce")


def test_passes_run_once_for_each_signature():
    seen = []
    scale = jit(lambda x, n: x * n, passes=as_pass(seen.append), static_argnums=1)
    for x, n in (X, 2), (X + 1, 2), (X, 3), (X[:4], 3), (X, 2):
        assert_same(scale(x, n), x * n)
    assert len(seen) == 3
    scale.clear_cache()
    scale(X, 2)
    assert len(seen) == 4


def test_decorator_pytrees_keywords_and_donation():
    @jit(passes=sine_to_cosine, static_argnames="twice", donate_argnames="state")
    def step(state, *, shift, twice=False):
        """One step."""
        return {"w": jnp.sin(state["w"]) * (1 + twice) + shift}

    state = {"w": jnp.array(X)}
    assert_same(step(state, shift=1.0, twice=True)["w"], np.cos(X) * 2 + 1)
    assert state["w"].is_deleted()
    assert (step.__name__, step.__doc__) == ("step", "One step.")
    assert step.eval_shape({"w": X}, shift=1.0)["w"].shape == (8,)
    assert step.lower({"w": X}, shift=1.0).compile().memory_analysis().alias_size_in_bytes == X.nbytes


def test_methods_partials_and_jitted_functions():
    class Model:
        @jit(passes=sine_to_cosine, static_argnums=0)
        def apply(self, x):
            return jnp.sin(x)

    assert_same(Model().apply(X), np.cos(X))
    assert_same(jit(functools.partial(sine), passes=sine_to_cosine)(X), np.cos(X))
    assert_same(jit(jnp.sin, passes=sine_to_cosine)(X), np.cos(X))


def test_a_lowering_of_jit_keeps_its_passes():
    ours, seen = jit(sine, passes=sine_to_cosine), []
    assert_same(ours.lower(X).compile()(X), np.cos(X))
    assert_same(ours.trace(X).lower().compile()(X), np.cos(X))
    assert_same(compile(ours.lower(X), as_pass(lambda module: seen.append(print_hlo(module))))(X), np.cos(X))
    assert "cosine(" in seen[0]


def test_passes_run_under_grad_and_vmap():
    assert_same(jax.vmap(jit(sine, passes=sine_to_cosine))(X), np.cos(X))
    # The derivative of cosine holds a sine.
    assert_same(jax.grad(jit(lambda x: jnp.cos(x).sum(), passes=sine_to_cosine))(X), -np.cos(X))


def test_an_outer_jit_inlines_the_function_and_is_warned_of():
    with pytest.warns(UserWarning, match="do not run on sine.*outermost jit"):
        assert_same(jax.jit(jit(sine, passes=sine_to_cosine))(X), np.sin(X))


@pytest.mark.parametrize(
    ("reason", "run"),
    [
        ("jax.export", lambda ours: jax.export.export(ours)(X).call(X)),
        ("it is traced into .* shard_map", lambda ours: shard_mapped(ours)(X)),
        ("it is traced into .* shard_map", lambda ours: shard_mapped(jax.vmap(ours))(X)),
        ("jit is disabled", lambda ours: jax.disable_jit()(ours)(X)),
        ("a trace that is called", lambda ours: ours.trace(X)(X)),
    ],
)
def test_skipped_passes_are_warned_of_even_after_they_have_run(reason, run):
    ours = jit(sine, passes=sine_to_cosine)
    assert_same(ours(X), np.cos(X))
    with pytest.warns(UserWarning, match=f"do not run on sine: {reason}"):
        assert_same(run(ours), np.sin(X))


def test_the_advice_in_those_warnings_runs_the_passes():
    with warnings.catch_warnings(action="error"):
        for function in jax.export.export(jax.jit(sine))(X).call, shard_mapped(sine):
            assert_same(jit(function, passes=sine_to_cosine)(X), np.cos(X))


def to_host(x):
    return jax.device_put(x, jax.memory.Space.Host)


def on(kind):
    mesh = jax.sharding.Mesh(jax.devices()[:1], "i")
    return jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec(), memory_kind=kind)


@pytest.mark.parametrize(
    ("function", "kind", "options"),
    [
        (lambda x: to_host(sine(x)), "device", {}),
        (lambda x: (to_host(sine(x)), x + 1, to_host(x)), "device", {}),
        (lambda x: to_host(jax.lax.fori_loop(0, 3, lambda i, x: x.at[i].add(1), x)), "device", {}),
        (lambda x: to_host(jax.lax.sort((x, -x))), "device", {}),
        (lambda x: (x, sine(jax.device_put(x, jax.memory.Space.Device))), "pinned_host", {}),
        (lambda x: x.at[0].set(to_host(1.0)), "pinned_host", {"donate_argnums": 0}),
        (sine, "device", {"out_shardings": on("pinned_host")}),
        (sine, "device", {"out_shardings": Format(Layout((1, 0)), on("pinned_host"))}),
    ],
)
def test_memory_kinds_and_layouts_are_those_of_jax(function, kind, options):
    def outcome(jitted):
        x = jax.device_put(normal(4, 8), on(kind))
        compiled = jitted.lower(x).compile()
        results = jax.tree.leaves(compiled(x))
        return results, ([y.format for y in results], compiled.input_formats, x.is_deleted())

    (got, ours), (want, theirs) = (
        outcome(jit(function, "dce", **options)),
        outcome(jax.jit(function, **options)),
    )
    assert_same(got, want)
    assert ours == theirs
    assert any(y.sharding.memory_kind == "pinned_host" for y in got)


def test_a_donation_that_no_output_reuses_is_reported_with_its_size():
    def total(kept, big, unread):
        return kept + big.sum()

    def warned(run):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            run(jnp.ones(4), jnp.ones((512, 1024)), 0)
        return [str(each.message) for each in caught if "no output" in str(each.message)]

    message = "no output can reuse 2.0 MiB of donated arguments: big (f32[512,1024]), 2.0 MiB"
    ours = jit(total, passes="dce", donate_argnums=(0, 1))
    assert (warned(ours), warned(ours)) == ([message], [])
    assert warned(lambda *args: compile(jax.jit(total, donate_argnums=1).lower(*args), "dce")) == [message]
    assert warned(jit(total, passes="dce", donate_argnums=0)) == []


@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), KeyboardInterrupt(), SystemExit(2)])
def test_an_exception_in_a_pass_reaches_the_caller(error):
    def fail(module):
        raise error

    ours = jit(sine, passes=as_pass(fail))
    for attempt in ours, ours, lambda x: ours.lower(x).compile():
        with pytest.raises(type(error)) as raised:
            attempt(X)
        assert raised.value is error
    assert_same(jax.jit(sine)(X), np.sin(X))


def test_a_bad_pipeline_is_refused_at_once():
    with pytest.raises(HloError, match="no pass named dcee"):
        jit(sine, passes="dcee")


def test_an_old_jax_is_refused_with_the_version_needed(monkeypatch):
    monkeypatch.setattr(jax, "__version__", "0.10.2")
    with pytest.raises(HloError, match=r"needs jax 0\.11\.1 or newer.*this is 0\.10\.2"):
        jit(sine, passes="dce")


def test_a_listener_hears_the_passes():
    with reporting.listening(reporting.Listener()) as listener:
        jit(sine, passes=sine_to_cosine)(X)
    assert listener.hits == {"sine_to_cosine": 1}


def test_threads_that_compile_at_once_each_get_their_own_passes():
    lowered = jax.jit(lambda x: jnp.sin(x)).lower(X)
    inside, done = threading.Barrier(3, timeout=120), threading.Event()

    def wait(module):
        inside.wait()
        assert done.wait(120)

    with ThreadPoolExecutor(2) as pool:
        changed = pool.submit(compile, lowered, [as_pass(wait), sine_to_cosine])
        unchanged = pool.submit(compile, lowered, as_pass(wait))
        inside.wait()
        plain = lowered.compile()
        done.set()
        assert_same((changed.result()(X), unchanged.result()(X), plain(X)), (np.cos(X), np.sin(X), np.sin(X)))


def test_source_locations_survive():
    def outer(x):
        return sine(x) * 2

    def frames(compiled):
        text = compiled.as_text()
        return text[text.index("FileNames") : text.index("\n%")], re.findall("metadata={.*?}", text)

    lowered = jax.jit(outer).lower(X)
    assert frames(compile(lowered, "dce")) == frames(lowered.compile())
    tables, notes = frames(jit(outer, passes="dce").lower(X).compile())
    assert f"line={sine.__code__.co_firstlineno + 1} " in tables and "hlo_tools" not in tables
    assert any('op_name="jit(outer)/sin"' in note for note in notes)


def test_late_passes_see_what_xla_made_of_the_early_ones():
    seen = []
    assert_same(jit(sine, as_pass(seen.append), early_passes=sine_to_cosine)(X), np.cos(X))
    assert "cosine(" in print_hlo(seen[0]) and "fusion(" in print_hlo(seen[0])
