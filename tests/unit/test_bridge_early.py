"""Early passes see the program as written, wherever JAX uses it. All else compiles as it did."""

import re
import warnings

import numpy as np
import pytest
from jax_tools import (
    as_pass,
    assert_same,
    jax,
    normal,
    on_gpu,
    run_in_new_process,
    shard_mapped,
    sine_to_cosine,
)

from hlo_dialect import HloError, Stage, entry_computation, ops, stage_of
from hlo_tools.jax import compile, jit, virtual_devices
from hlo_tools.jax.early import module_of, with_module
from hlo_transforms import run_passes
from hlo_transforms.backends import backend_of
from hlo_transforms.kit import hlo_ops

jnp, lax, P = jax.numpy, jax.lax, jax.P
X = normal(8, 8)
NOTHING = as_pass(id)


def sine(x):
    return jnp.sin(x)


def fingerprint(compiled):
    """Memory, the interface, and every op with its shape and its choice of algorithm."""
    memory, text = compiled.memory_analysis(), compiled.as_text()
    header = text.partition("\n")[0].partition(",")[2].partition(", frontend_attributes")[0]
    found = sorted(re.findall(r"= \S+ [\w-]+\(|algorithm=\w+", text))
    return memory.temp_size_in_bytes, memory.alias_size_in_bytes, header, found


def test_a_pass_sees_plain_ops_and_the_target():
    lowered = jax.jit(lambda x: jnp.sin(x) * x).lower(on_gpu(X, "a100"))
    module = module_of(lowered)
    assert {op.opcode for op in hlo_ops(module)} == {"parameter", "sine", "multiply"}
    assert (stage_of(module), backend_of(module).device.name) == (Stage.UNCOMPILED, "a100")


def test_each_module_is_fresh_and_the_lowering_stays_as_it_was():
    lowered = jax.jit(sine).lower(X)
    text, module = lowered.as_text(), module_of(lowered)
    run_passes(module, sine_to_cosine)
    assert_same(with_module(lowered, module).compile()(X), np.cos(X))
    assert_same(with_module(lowered, module_of(lowered)).compile()(X), np.sin(X))
    assert_same(compile(lowered, early_passes=sine_to_cosine)(X), np.cos(X))
    assert_same((lowered.compile()(X), jax.jit(sine)(X)), (np.sin(X), np.sin(X)))
    assert lowered.as_text() == text


def scanned(f):
    return lambda x: lax.scan(lambda _, row: (None, f(row)), None, x)[1]


@pytest.mark.parametrize(
    "use",
    [
        lambda f: f,
        lambda f: f.lower(X).compile(),
        jax.jit,
        jax.vmap,
        scanned,
        shard_mapped,
        lambda f: jax.jit(jax.vmap(jax.checkpoint(f))),
        lambda f: jax.export.export(f)(X).call,
        lambda f: jax.export.export(jax.jit(scanned(f)), platforms=("tpu", "cpu"))(X).call,
    ],
)
def test_the_passes_run_once_wherever_the_function_is_used(use):
    seen = []
    with warnings.catch_warnings(action="error"):
        used = use(jit(sine, early_passes=[sine_to_cosine, as_pass(seen.append)], inline=True))
        assert_same(used(X), np.cos(X))
    assert len(seen) == 1


@pytest.mark.parametrize("outer", [lambda f: f, jax.jit])
def test_the_passes_run_on_the_programs_that_grad_derives(outer):
    # The derivative of cosine holds a sine.
    assert_same(outer(jax.grad(jit(lambda x: jnp.cos(x).sum(), early_passes=sine_to_cosine)))(X), -np.cos(X))


def test_an_inner_jit_is_rewritten_first_and_alone():
    inner, seen = jit(sine, early_passes=sine_to_cosine), []
    outer = jit(lambda x: inner(x) + 2 * inner(x.T) + jnp.sin(x), early_passes=as_pass(seen.append))
    assert_same(outer(X), np.cos(X) + 2 * np.cos(X.T) + np.sin(X))
    assert [op.opcode for op in hlo_ops(seen[0]) if "sine" in op.opcode] == ["cosine", "sine"]


def special_functions(x):
    sums = jnp.cumsum(x, 0), lax.ragged_dot(x, jnp.stack([x, x]), jnp.array([3, 5]))
    return sums, lax.erf(x), lax.top_k(x, 2), jnp.arcsin(x / 9), jnp.dot(x, x, precision="F32_F32_F32")


def libraries_and_loops(x):
    def body(carry, row):
        return lax.cond(row[0] > 0, jnp.sin, jnp.cos, carry @ x), None

    gradient = jax.grad(lambda x: lax.scan(jax.checkpoint(body), x, x)[0].sum())(x)
    return gradient, jnp.linalg.solve(x, x.T), jax.device_put(jnp.argsort(x), jax.memory.Space.Host)


@pytest.mark.slow
@pytest.mark.parametrize("function", [special_functions, libraries_and_loops])
def test_a_stage_that_changes_nothing_gives_the_same_executable(function):
    lowered = jax.jit(function, donate_argnums=0).lower(X)
    ours, plain = compile(lowered, early_passes=NOTHING), lowered.compile()
    assert fingerprint(ours) == fingerprint(plain)
    assert_same(ours(X), plain(X), tolerance=0)


def test_ops_that_stablehlo_lacks_can_be_exported_for_other_platforms():
    for platform in "cuda", "tpu":
        ours, plain = (
            jax.export.export(f, platforms=[platform])(X).mlir_module()
            for f in (jit(special_functions, early_passes=NOTHING), jax.jit(special_functions))
        )
        kept = r"chlo\.[a-z_]+|mhlo\.[a-z]+\(|num_primitive_operations"
        assert set(re.findall(kept, ours)) == set(re.findall(kept, plain))


def sharded_programs(devices):
    """Each with the options of its jit, and the sharding of its argument."""
    grid = np.reshape(devices, (2, -1))
    mesh = jax.sharding.Mesh(grid, ("a", "b"))
    explicit = jax.sharding.Mesh(grid, ("a", "b"), (jax.sharding.AxisType.Explicit,) * 2)

    def on(*axes, mesh=mesh):
        return jax.sharding.NamedSharding(mesh, P(*axes))

    @jax.shard_map(mesh=mesh, in_specs=(P("a"), P("a", "b")), out_specs=(P(), P("a", "b")))
    def exchange(x, y):
        return lax.psum(x, "a"), lax.ppermute(y, "a", [(0, 1), (1, 0)])

    def constrained(x):
        return exchange(lax.with_sharding_constraint(jnp.sin(x), on("b", P.UNCONSTRAINED)), x)

    def resharded(x):
        return jax.sharding.reshard(jnp.tanh(x), on(None, "b", mesh=explicit))

    return [
        (constrained, {"out_shardings": (None, on("b")), "donate_argnums": 0}, on("a")),
        (resharded, {}, on("a", mesh=explicit)),
    ]


@pytest.mark.slow
def test_sharded_programs_compile_the_same_for_eight_gpus():
    for function, options, sharding in sharded_programs(virtual_devices("h100", 8)):
        lowered = jax.jit(function, **options).lower(
            jax.ShapeDtypeStruct(X.shape, X.dtype, sharding=sharding)
        )
        assert fingerprint(compile(lowered, early_passes=NOTHING)) == fingerprint(lowered.compile())


def test_the_simplifier_leaves_a_shard_map_whole():
    function, _, sharding = sharded_programs(virtual_devices("h100", 8))[0]
    x = jax.ShapeDtypeStruct(X.shape, X.dtype, sharding=sharding)
    assert jit(function, early_passes="hlo-simplify").lower(x).as_text().count("sdy.manual_computation") == 1


@pytest.mark.slow
def test_shardings_survive_on_four_devices_alone_within_a_jit_and_in_an_export():
    script = """
        from functools import partial
        from test_bridge_early import *

        def with_callbacks(x):
            jax.debug.callback(calls.append, x)
            return jax.pure_callback(lambda a: (a, a), (X, X), x)

        calls, programs = [], sharded_programs(jax.devices())
        for f, options, sharding in [*programs, (with_callbacks, {}, programs[0][2])]:
            x = jax.ShapeDtypeStruct(X.shape, X.dtype, sharding=sharding)
            uses = [lambda f: f, jax.jit, lambda f: jax.jit(jax.export.export(f)(x).call)]
            for use in uses[: 1 if f is with_callbacks else 3]:
                ours = use(jit(f, early_passes=NOTHING, **options)).lower(x).compile()
                plain = use(jax.jit(f, **options)).lower(x).compile()
                assert fingerprint(ours) == fingerprint(plain)
                assert_same(*(each(jax.device_put(X, sharding)) for each in (ours, plain)), tolerance=0)
        jax.effects_barrier()
        assert len(calls) == 2

        def pairs(x):
            gather, scatter = (partial(f, tiled=True) for f in (lax.all_gather, lax.psum_scatter))
            return [f(x, "a") - f(x * x, "a") for f in (lax.psum, gather, scatter)]

        mesh, x = jax.sharding.Mesh(jax.devices(), "a"), jnp.arange(16.0)
        pairs = jax.shard_map(pairs, mesh=mesh, in_specs=P("a"), out_specs=P("a"))
        combined = jit(pairs, early_passes="all-reduce-combiner,all-gather-combiner,reduce-scatter-combiner")
        assert all(map(np.array_equal, combined(x), jax.jit(pairs)(x)))
    """
    run_in_new_process(script, JAX_NUM_CPU_DEVICES="4")


@pytest.mark.parametrize("outer", [lambda f: f, jax.jit])
def test_ordered_callbacks_run_once_and_in_order(outer):
    calls = []

    def noisy(x):
        for number in range(3):
            jax.debug.callback(lambda number=number: calls.append(number), ordered=True)
        return jax.pure_callback(lambda a: np.asarray(a) * 2, x, x)

    assert_same(outer(jit(noisy, early_passes="hlo-simplify"))(X), X * 2)
    jax.effects_barrier()
    assert calls == [0, 1, 2]


def test_source_lines_and_names_survive():
    text = jit(lambda x: sine(x) * 2, early_passes=NOTHING).lower(X).compile().as_text()
    assert f"line={sine.__code__.co_firstlineno + 1} " in text
    assert 'op_name="jit(<lambda>)/sin"' in text and "hlo_tools" not in text and "hlo-jit" not in text


def test_fusions_that_a_pass_makes_are_left_to_xla():
    assert_same(jit(lambda x: jnp.sin(x) * x + 1, early_passes="fusion")(X), np.sin(X) * X + 1)


def test_a_changed_interface_and_symbolic_shapes_are_refused():
    def narrow(module):
        entry = entry_computation(module)
        entry.block.insert_op_before(part := ops.Reshape(entry.root, (64,)), entry.terminator)
        entry.root = part.result
        module.attributes.pop("hlo.entry_computation_layout")

    with pytest.raises(HloError, match=r"after narrow, .* its arguments and results are .*64xf32"):
        jit(sine, early_passes=as_pass(narrow))(X)
    with pytest.raises(HloError, match="need fixed shapes"):
        rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 8"), X.dtype)
        jax.export.export(jit(sine, early_passes=NOTHING))(rows)
