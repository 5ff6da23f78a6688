"""Protos and StableHLO from Python. tests/filecheck/formats has the command line."""

import io
import sys

import numpy as np
import pytest

from hlo_dialect import (
    ElementType,
    HloError,
    Layout,
    Literal,
    array,
    entry_computation,
    evaluate,
    parse_hlo,
    print_hlo,
)
from hlo_dialect.dialect import new_context
from hlo_tools.files import parse_module
from hlo_tools.xla.converters import proto_to_text, text_to_proto
from hlo_tools.xla.formats import StableHloTarget
from hlo_tools.xla.protos import from_proto, to_proto


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.mark.parametrize("syntax", ["pb", "stablehlo"])
def test_without_jaxlib_the_error_says_what_to_install(syntax, monkeypatch):
    monkeypatch.setitem(sys.modules, "jaxlib", None)
    with pytest.raises(HloError, match=r"pip install 'hlo-dialect\[jax\]'"):
        parse_module(b"", "input", syntax)


@pytest.mark.parametrize(
    "name",
    ["pred", "s4", "u4", "s8", "s16", "s32", "u32", "s64", "u64", "f8e5m2", "bf16", "f32", "f64", "c64"],
)
def test_large_constants_are_read_and_written_as_xla_does_it(jax, name):
    element = ElementType[name.upper()]
    values = np.random.default_rng(0).integers(-8, 8, (7, 11, 15)).astype(np.int8)
    literal = Literal.from_numpy(values.astype(element.dtype))
    module = parse_hlo('ENTRY e { c = f32[] constant(0), metadata={op_name="w"}, backend_config="own" }')
    constant = entry_computation(module).root.owner
    constant.literal, constant.shape = literal, array(element, values.shape, Layout((0, 2, 1)))
    text = print_hlo(module)
    through_text = text_to_proto(text.encode())
    assert proto_to_text(to_proto(module)) == proto_to_text(through_text)
    assert print_hlo(module) == text
    read = entry_computation(from_proto(through_text, "m")).root.owner
    assert (read.attributes, read.shape, read.hlo_name) == (constant.attributes, constant.shape, "c")


@pytest.mark.slow
def test_a_jax_program_keeps_its_results_through_stablehlo_and_back(jax):
    jnp = jax.numpy

    def program(w, x):
        def loss(w):
            h, _ = jax.lax.scan(lambda h, row: (jax.nn.gelu(h @ w + row, approximate=False), None), x[0], x)
            return jax.lax.top_k(h, 2)[0].sum() + jnp.sort(h)[0]

        return jax.value_and_grad(loss)(w)

    w, x = np.random.default_rng(0).normal(size=(2, 4, 4)).astype(np.float32)
    first = parse_module(jax.jit(program).lower(w, x).as_text().encode(), "a.mlir", "stablehlo")
    StableHloTarget().emit(new_context(), first, text := io.StringIO())
    second = parse_module(text.getvalue().encode(), "b.mlir", "stablehlo")
    for module in first, second:
        for got, want in zip(evaluate(module, w, x), program(w, x), strict=True):
            np.testing.assert_allclose(got, want, 1e-4, 1e-5)


WITH_RESOURCES = """func.func @main() -> (tensor<2xf32>, tensor<2xi1>) {
  %w = stablehlo.constant dense_resource<torch_tensor_2_torch.float32> : tensor<2xf32>
  %mask = stablehlo.constant dense_resource<"a mask"> : tensor<2xi1>
  return %w, %mask : tensor<2xf32>, tensor<2xi1>
}
{-# dialect_resources: { builtin: {
  torch_tensor_2_torch.float32: "0x040000000000803F000000C0", "a mask": "0x010000000001" } } #-}"""


def test_weights_may_stand_at_the_end_of_a_stablehlo_file(jax):
    from hlo_tools.xla.converters import stablehlo_to_proto

    weights, mask = evaluate(from_proto(stablehlo_to_proto(WITH_RESOURCES.encode()), "m"))
    assert (weights.tolist(), mask.tolist()) == ([1, -2], [False, True])
    with pytest.raises(ValueError, match="leaves out the values of dense_resource<torch_tensor"):
        stablehlo_to_proto(WITH_RESOURCES.partition("{-#")[0].encode())
