"""XLA's GPU compiler runs without a GPU, and calls the passes."""

from itertools import pairwise

import pytest
from bridge_tools import as_pass, jax, on_gpu, run_in_new_process

from hlo_dialect import HloError, entry_computation, ops
from hlo_dialect.graph import add_control_edges
from hlo_tools.jax import compile, virtual_devices
from hlo_transforms.backends import backend_of
from hlo_transforms.passes.memory.minimize_memory import MinimizeMemory


@pytest.mark.slow
@pytest.mark.parametrize("model", ["a100", "a100-40gb", "H100", "h200", "b200"])
def test_the_passes_see_the_program_and_none_of_the_modules_that_xla_makes_for_itself(model):
    x, seen = on_gpu(jax.ShapeDtypeStruct((256, 256), "bfloat16"), model), []
    lowered = jax.jit(lambda x: jax.nn.softmax(x @ x) @ x).lower(x)
    ours = compile(lowered, as_pass(seen.append))
    assert model[:4].upper() in virtual_devices(model)[0].device_kind
    assert [backend_of(module).device.name for module in seen] == [model.lower()]
    assert ours.memory_analysis().temp_size_in_bytes == lowered.compile().memory_analysis().temp_size_in_bytes


def test_counts_and_names():
    assert [len(virtual_devices("h100", count)) for count in (1, 3, 8, 16)] == [1, 3, 8, 16]
    for model in "h101", 8, None:
        with pytest.raises(HloError, match=f"named {model!r}; choose from .*a100"):
            virtual_devices(model)
    for count in 0, -8, 12, 2.5, "8", None:
        with pytest.raises(HloError, match=f"not {count!r}"):
            virtual_devices("h100", count)


def test_a_share_is_of_the_memory_that_this_variant_of_a_model_has():
    x = jax.ShapeDtypeStruct((2**16, 2**16), "float32")  # The argument and the result take 32 GiB.
    compile(jax.jit(jax.numpy.sin).lower(on_gpu(x, "a100")), memory_limit="50%")
    with pytest.raises(HloError, match=r"limit of 19\.7 GiB"):
        compile(jax.jit(jax.numpy.sin).lower(on_gpu(x, "a100-40gb")), memory_limit="50%")


@pytest.mark.slow
def test_a_plan_that_keeps_xla_from_recomputing_gives_way_to_no_plan():
    def pin(module):
        """By our model this costs nothing. But XLA never recomputes an op that has control edges."""
        entry = entry_computation(module)
        add_control_edges(pairwise(op for op in entry.instructions() if type(op) is not ops.Parameter))

    class PinningPlanner(MinimizeMemory):
        def run(self, module):
            pin(module)
            return True

    def loss(weights, x):
        for weight in weights:
            x = jax.numpy.sin(x @ weight)
        return x.sum()

    weight, x = (jax.ShapeDtypeStruct((rows, 128), "float32") for rows in (128, 14 * 2**20))
    lowered = jax.jit(jax.grad(loss)).lower(*on_gpu(([weight] * 4, x), "a100-40gb"))
    plain, pinned, planned = (
        compile(lowered, passes, {"xla_gpu_enable_triton_gemm": False}).memory_analysis().temp_size_in_bytes
        for passes in ((), as_pass(pin), PinningPlanner(chunk=False))
    )
    assert planned == plain < pinned


@pytest.mark.slow
def test_the_plug_in_logs_nothing_on_a_machine_without_a_gpu():
    script = """
        import os
        os.dup2(1, 2)
        os.environ.pop("JAX_SKIP_CUDA_CONSTRAINTS_CHECK", None)
        import jax, hlo_tools.jax
        print(jax.numpy.ones(()), len(hlo_tools.jax.virtual_devices("h100")))
    """
    assert run_in_new_process(script, JAX_PLATFORMS="") == "1.0 1\n"


@pytest.mark.slow
def test_a_small_program_is_not_cut_into_slow_chunks_where_recomputation_fits():
    def loss(weights, x):
        for query, out in weights:
            hidden = x @ query
            x += jax.numpy.tanh(jax.nn.softmax(hidden @ x.mT / 6) @ hidden @ out)
        return jax.numpy.mean(x**2)

    weight, x = (on_gpu(jax.ShapeDtypeStruct(shape, "float32")) for shape in [(32, 32), (4, 256, 32)])
    compiled = compile(jax.jit(jax.grad(loss)).lower([(weight, weight)] * 3, x), memory_limit="3MiB")
    assert " while(" not in compiled.as_text()
