"""Programs planned for a GPU keep their values, by two judges that need no GPU.

The evaluator runs the compiled module, and XLA's buffer assignment shows whether a value is overwritten.
HLO_RANDOM_PROGRAMS=60 tries that many programs in place of two.
"""

import os

import numpy as np
import pytest
from bridge_tools import assert_same, jax, normal, on_gpu
from random_programs import random_large_step, random_program
from xla_buffers import overwritten_values, read_dump

from hlo_dialect import HloError, evaluate
from hlo_dialect.evaluator import evaluate_on_devices
from hlo_tools.jax import compile, virtual_devices

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("HLO_RANDOM_PROGRAMS", "2")))


@pytest.mark.parametrize("seed", SEEDS)
def test_planned_programs_keep_their_values(seed, tmp_path):
    program = random_program(seed)
    lowered = jax.jit(program.function, donate_argnums=program.donated, keep_unused=True).lower(
        *on_gpu(program.arguments)
    )
    options = {"xla_dump_to": str(tmp_path), "xla_gpu_enable_triton_gemm": seed % 2 == 1}
    compile(lowered, "hlo-minimize-memory{max-flops=2}", options)
    module, addresses = read_dump(tmp_path)
    assert overwritten_values(module, addresses) == []
    assert_same(evaluate(module, *program.arguments), program.run(program.lower().compile()), tolerance=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_large_programs_keep_their_values_under_a_limit(seed, tmp_path):
    program = random_large_step(seed)
    arguments = [argument.astype(np.float32) for argument in program.arguments]
    lowered = jax.jit(program.function, donate_argnums=program.donated).lower(*on_gpu(arguments))
    memory = lowered.compile().memory_analysis()
    interface = memory.argument_size_in_bytes + memory.output_size_in_bytes - memory.alias_size_in_bytes
    limit = interface + memory.temp_size_in_bytes * 2 // 3
    try:
        compile(
            lowered, (), {"xla_dump_to": str(tmp_path), "xla_dump_large_constants": True}, memory_limit=limit
        )
    except HloError as error:
        assert "cannot meet the memory limit" in str(error)
        pytest.skip("the smallest programs have nothing to save")
    module, addresses = read_dump(tmp_path)
    assert overwritten_values(module, addresses) == []
    got = evaluate(module, *map(np.asarray, lowered._lowering.const_args), *arguments)
    assert_same(got, jax.jit(program.function)(*arguments), tolerance=2e-3)


def test_a_planned_step_on_four_gpus_keeps_its_values(tmp_path):
    def loss(weights, x):
        for weight in weights:
            x = jax.nn.gelu(x @ weight)
        return (x * x).sum()

    devices = virtual_devices("h100", 4)
    rows = jax.NamedSharding(jax.sharding.Mesh(devices, "gpu"), jax.P("gpu"))
    arguments = [normal(64, 64, seed=i) / 6 for i in range(4)], normal(2048, 64)
    shapes = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=rows), arguments)
    lowered = jax.jit(jax.grad(loss), out_shardings=rows).lower(*shapes)
    compile(lowered, "hlo-minimize-memory", {"xla_dump_to": str(tmp_path)})
    module, addresses = read_dump(tmp_path)
    assert overwritten_values(module, addresses) == []

    def by_device(values):
        return list(zip(*(np.split(np.asarray(x), 4) for x in jax.tree.leaves(values))))

    want = jax.jit(jax.grad(loss))(*arguments)
    assert_same(evaluate_on_devices(module, by_device(arguments)), by_device(want), tolerance=1e-3)


def test_a_step_that_is_fitted_into_a_limit_keeps_its_values(tmp_path):
    gradient, x = jax.grad(lambda x: jax.numpy.sin(jax.nn.softmax(x @ x.T) @ x).sum()), normal(1024, 8)
    compiled = compile(
        jax.jit(gradient).lower(on_gpu(x)), (), {"xla_dump_to": str(tmp_path)}, memory_limit="2MiB"
    )
    assert compiled.memory_analysis().temp_size_in_bytes < 2**21  # The scores alone would take twice that.
    module, addresses = read_dump(tmp_path)
    assert overwritten_values(module, addresses) == []
    assert_same(evaluate(module, x), jax.jit(gradient)(x), tolerance=1e-3)


def test_an_overwritten_value_is_found(tmp_path):
    def function(x):
        square = x @ x
        return jax.lax.fori_loop(0, x[0, 0].astype(int), lambda _, y: y @ y @ y, square @ x) + square

    options = {"xla_dump_to": str(tmp_path), "xla_gpu_enable_triton_gemm": False}
    jax.jit(function).lower(on_gpu(normal(64, 64))).compile(options)
    module, addresses = read_dump(tmp_path)
    assert overwritten_values(module, addresses) == []
    # The loop's first product is put where the square is kept.
    *_, square, _ = (op for op in module.walk() if op.name == "hlo.custom_call")
    inner = next(op for op in module.walk() if op.name == "hlo.custom_call")
    addresses[inner.hlo_name, (0,)] = addresses[square.hlo_name, (0,)]
    assert any(
        f"reads {square.hlo_name} after {inner.hlo_name} " in fault
        for fault in overwritten_values(module, addresses)
    )
