"""convert-hlo-to-linalg, judged by running its output with LLVM's tools."""

import itertools

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mlir_tools import TOOLS, assert_same, check_against_evaluator, compile_lowered, tool
from random_modules import modules
from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import (
    ElementType,
    HloError,
    Literal,
    array,
    evaluate,
    ops,
    parse_hlo,
    parse_mlir,
    print_hlo,
    print_mlir,
    verify,
)
from hlo_dialect.attributes import ConvDims, WindowDim
from hlo_dialect.evaluator.samples import edge_values, whole
from hlo_transforms import run_passes
from hlo_transforms.passes.to_linalg.lowering import LOWERINGS

needs_mlir = pytest.mark.skipif(TOOLS is None, reason="needs mlir-opt and mlir-runner")
seeded = settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

REAL = ["pred", "s4", "u4", "s8", "u16", "s32", "u32", "s64", "u64", "f16", "bf16", "f32", "f64"]


def module_of(parameters, results):
    body = [*parameters, *results, ops.Tuple(tuple(op.result for op in results))]
    return ModuleOp([ops.Computation("main", body, is_entry=True)])


def elementwise_ops(element, x, y):
    """Every element-wise op that means something for this type."""
    floats_only = () if element.is_float else (ops.Atan2,)
    integers_only = (ops.ShiftLeft, ops.ShiftRightLogical, ops.ShiftRightArithmetic)
    not_on_pred = (ops.Divide, ops.Remainder, ops.Power) if element.is_pred else ()
    skipped = (*floats_only, *(() if element.is_integer else integers_only), *not_on_pred)
    for kind in LOWERINGS:
        is_plain = kind.is_elementwise and kind.__match_args__ in (("source",), ("lhs", "rhs"))
        if is_plain and element.kind in kind.accepts and kind not in (ops.Complex, *skipped):
            yield kind(*(x, y)[: kind.fixed_operands])
    for direction, order in itertools.product(["EQ", "NE", "LT", "LE", "GT", "GE"], [None, "TOTAL"]):
        yield ops.Compare(x, y, direction, order=order)
    yield from (ops.Convert(x, ElementType[name.upper()]) for name in REAL)
    yield ops.Clamp(y, x, x)
    if element.is_float:
        yield from (ops.ReducePrecision(x, *bits) for bits in [(5, 10), (4, 3), (2, 0), (11, 2)])


@pytest.mark.slow
@needs_mlir
@pytest.mark.parametrize("name", REAL)
def test_elementwise_ops_on_every_pair_of_edge_values(name):
    element = ElementType[name.upper()]
    values = edge_values(element.dtype)
    if element.is_float:
        values = np.append(values, np.array([0.5, -2.5, 0.3, 7.75, 3e-6, -300], element.dtype))
    arguments = [grid.ravel() for grid in np.meshgrid(values, values)]
    parameters = [ops.Parameter(number, array(element, x.shape)) for number, x in enumerate(arguments)]
    results = list(elementwise_ops(element, *(op.result for op in parameters)))
    module = module_of(parameters, results)
    expected = evaluate(module, *arguments)
    for op, got, want in zip(results, compile_lowered(module)(*arguments), expected):
        assert_same([got], [want], repr(op), has_sums=False)


def awkward_literals():
    """Random bytes hold NaN payloads and subnormals. Over 100 elements xDSL prints another way."""
    rng = np.random.default_rng(0)
    for name, size in itertools.product([*REAL, "c64", "c128"], [None, 7, 101]):
        element = ElementType[name.upper()]
        shape = array(element, [size] if size else [])
        top = 1 << min(element.bits, 8)
        yield Literal(shape, rng.integers(0, top, shape.byte_size, np.uint8).tobytes())
    for name in ["f16", "bf16", "f32", "f64"]:
        element = ElementType[name.upper()]
        for values in (
            [0.0, -0.0],
            [-0.0, 0.0] * 60,
            [-np.inf, 1],
            [12345678, 1],
            [0.1, -0.0],
            -0.0,
            -np.inf,
        ):
            yield Literal.of(element, values)
        signalling = int.from_bytes(Literal.of(element, -np.inf).data, "little") + 1
        for dims in ([], [3]):
            shape = array(element, dims)
            yield Literal(shape, signalling.to_bytes(element.byte_size, "little") * shape.size)
    yield Literal.of(ElementType.F32, 12345678)


@pytest.mark.slow
@needs_mlir
def test_constants_keep_every_bit_through_xdsl_text():
    literals = list(awkward_literals())
    module = module_of([], [ops.Constant(literal) for literal in literals])
    lowered = module.clone()
    run_passes(lowered, "convert-hlo-to-linalg")
    text = print_mlir(lowered)
    assert print_mlir(parse_mlir(text)) == text
    for literal, got in zip(literals, compile_lowered(module)()):
        assert got.tobytes() == literal.data, literal


@pytest.mark.slow
@needs_mlir
@seeded
@given(text=modules())
def test_random_modules(text):
    check_against_evaluator(parse_hlo(text), [whole])


window_dims = st.builds(
    WindowDim,
    size=st.integers(1, 3),
    stride=st.integers(1, 3),
    low=st.integers(-1, 2),
    high=st.integers(-1, 2),
    base_dilation=st.integers(1, 2),
    window_dilation=st.integers(1, 2),
    is_reversed=st.booleans(),
)


@pytest.mark.slow
@needs_mlir
@seeded
@given(data=st.data(), window=st.lists(window_dims, max_size=2))
def test_convolutions_with_any_window_labels_and_groups(data, window):
    by_feature, by_batch = data.draw(st.sampled_from([(1, 1), (2, 1), (1, 2), (3, 1)]))
    orders = [data.draw(st.permutations(range(len(window) + 2))) for _ in range(3)]
    labels = ConvDims(*(part for order in orders for part in (*order[:2], tuple(order[2:]))))
    sizes = (
        [2 * by_batch, 2 * by_feature, *(5 for _ in window)],
        [2, 6, *(dim.size for dim in window)],
    )
    x, kernel = (
        ops.Parameter(number, array(ElementType.S32, [size for _, size in sorted(zip(orders[number], dims))]))
        for number, dims in enumerate(sizes)
    )
    result = ops.Convolution(
        x.result, kernel.result, labels, window, feature_group_count=by_feature, batch_group_count=by_batch
    )
    check_against_evaluator(module_of([x, kernel], [result]), [whole])


@pytest.mark.slow
@needs_mlir
@pytest.mark.parametrize("model", ["mlp", "attention", "convnet"])
def test_small_models_give_the_loss_and_gradients_of_jax(model):
    jax = pytest.importorskip("jax")
    jnp, nn = jax.numpy, jax.nn
    rng = np.random.default_rng(0)
    labels = np.array([3, 0, 3, 1], np.int32)

    def mlp(x, w):
        return jax.lax.scan(lambda x, w: (nn.gelu(x @ w), None), x, w)[0]

    def attention(table, w):
        q, k, v = jnp.split((table[labels] @ w).reshape(1, 4, 2, 9), 3, -1)
        return nn.dot_product_attention(q, k, v, is_causal=True).reshape(4, 6) @ table.T

    def convnet(x, w):
        y = jax.lax.conv_general_dilated(x, w, (2, 2), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))
        y = nn.relu(nn.standardize(y, (0, 1, 2)))
        return jax.lax.reduce_window(y, -np.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "SAME").mean((1, 2))

    logits, *shapes = {
        "mlp": (mlp, (4, 5), (3, 5, 5)),
        "attention": (attention, (5, 6), (6, 18)),
        "convnet": (convnet, (4, 6, 6, 2), (3, 3, 2, 5)),
    }[model]
    weights = [rng.normal(0, 0.5, shape).astype(np.float32) for shape in shapes]
    step = jax.jit(
        jax.value_and_grad(lambda weights: -nn.log_softmax(logits(*weights))[jnp.arange(4), labels].mean())
    )
    got = compile_lowered(parse_hlo(step.lower(weights).as_text("hlo")))(*weights)
    for ours, theirs in zip(got, jax.tree.leaves(step(weights)), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


def nested_loops(depth):
    """Each level runs the next one twice, so inlining every body would take 2**depth copies."""
    text = "stop { x = s32[] parameter(0) ROOT no = pred[] constant(false) }"
    text += "level0 { x = s32[] parameter(0) ROOT y = negate(x) }"
    for level in range(1, depth):
        loop = f"condition=stop, body=level{level - 1}"
        text += f"level{level} {{ x = s32[] parameter(0) y = while(x), {loop} ROOT z = while(y), {loop} }}"
    return parse_hlo(text)


def test_shared_bodies_are_not_multiplied():
    module = nested_loops(120)
    run_passes(module, "convert-hlo-to-linalg")
    verify(module)
    assert print_mlir(module).count("scf.while") == 2 * 119


def test_a_refused_module_is_left_as_it_was():
    module = parse_hlo(
        "e { x = c64[4] parameter(0) y = negate(x) ROOT z = c64[4] fft(y), fft_type=FFT, fft_length={4} }"
    )
    before = print_hlo(module)
    with pytest.raises(HloError, match="fft %z: there is no lowering"):
        run_passes(module, "convert-hlo-to-linalg")
    assert print_hlo(module) == before


@needs_mlir
def test_a_compiled_dump_lowers_to_what_mlir_verifies(request):
    module = parse_hlo((request.config.rootpath / "examples" / "train_step.hlo").read_text())
    run_passes(module, "convert-hlo-to-linalg")
    tool("mlir-opt", input=print_mlir(module).encode())
