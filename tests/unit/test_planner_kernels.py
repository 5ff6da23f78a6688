"""The planner on library calls, in-place writes, loops and transfers."""

import json

import numpy as np
import pytest

from hlo_dialect import entry_computation, evaluate, ops, parse_hlo, verify
from hlo_transforms import run_passes
from hlo_transforms.analysis import assign_buffers, find_hazards
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.backends import set_backend

ARRAY, BYTES = "f32[256,256]", 256 * 256 * 4
VALUES = np.random.default_rng(0).standard_normal((256, 256), np.float32) / 16
GEMM = json.dumps({"gemm_backend_config": {"dot_dimension_numbers": {"lhs_contracting_dimensions": ["1"]}}})
CUBLAS = f'custom_call_target="__cublas$lt$matmul", backend_config={GEMM}'
DOT = "lhs_contracting_dims={1}, rhs_contracting_dims={0}"


def module_of(lines, callees="", platform="gpu"):
    module = parse_hlo(
        f"HloModule m, is_scheduled=true\n{callees}\nENTRY main {{\n" + "\n".join(lines) + "\n}"
    )
    set_backend(module, platform)
    return module


def chain(layer, callees="", platform="gpu", layers=8):
    """`layer(n)` makes `h{n}`. The second half reads them all again, backwards."""
    lines = [f"h0 = {ARRAY} parameter(0)", f"w = {ARRAY} parameter(1)", "i = s32[] parameter(2)"]
    lines += [layer(n) for n in range(1, layers + 1)]
    lines.append(f"g{layers} = {ARRAY} negate(h{layers})")
    lines += [f"g{n} = {ARRAY} dot(g{n + 1}, h{n}), {DOT}" for n in reversed(range(layers))]
    return module_of(lines, callees, platform)


def call_layer(attributes):
    return lambda n: (
        f"c{n} = ({ARRAY}, s8[{BYTES}]) custom-call(h{n - 1}, w), {attributes}\n"
        f"h{n} = {ARRAY} get-tuple-element(c{n}), index=0"
    )


def planned(module, passes="hlo-minimize-memory{max-flops=2}"):
    run_passes(module, passes)
    verify(module)
    assert not find_hazards(module)
    return assign_buffers(module).temporary_bytes // BYTES


def assert_equal(module, original, *arguments):
    np.testing.assert_array_equal(evaluate(module, *arguments), evaluate(original, *arguments))


def of_type(module, kind):
    return [op for op in entry_computation(module).instructions() if isinstance(op, kind)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("attributes", "is_repeated"),
    [
        (CUBLAS, True),
        ('custom_call_target="__cudnn$fmhaSoftmax"', True),
        ('custom_call_target="__cudnn$fmhaSoftmaxDropout"', False),
        ('custom_call_target="__gpu$xla.gpu.triton"', True),
        ('custom_call_target="__gpu$xla.gpu.triton", custom_call_has_side_effect=true', False),
        ('custom_call_target="mine"', False),
        ('custom_call_target="mine", frontend_attributes={recomputable="true"}', True),
    ],
)
def test_only_calls_known_or_declared_to_be_pure_are_repeated(attributes, is_repeated):
    module = chain(call_layer(attributes), layers=6)
    arrays = planned(module)
    assert (len(of_type(module, ops.CustomCall)) > 6, arrays < 7) == (is_repeated, is_repeated)


def test_library_calls_count_against_the_budget():
    module = chain(call_layer(CUBLAS))
    planned(module, "hlo-minimize-memory{max-flops=1.15}")
    assert len(of_type(module, ops.CustomCall)) == 8 + 2  # Two more of sixteen equal products.


@pytest.mark.parametrize(
    ("target", "result", "operands"),
    [("Forward", "y", "x, k"), ("BackwardInput", "x", "y, k"), ("BackwardFilter", "k", "x, y")],
)
def test_a_library_convolution_costs_what_the_op_does(target, result, operands):
    shapes = {"x": "f32[2,9,4]", "k": "f32[3,4,5]", "y": "f32[2,7,5]"}
    form = "window={size=3}, dim_labels=b0f_0io->b0f"
    lines = [f"{name} = {shape} parameter({n})" for n, (name, shape) in enumerate(shapes.items())]
    lines.append(f"own = {shapes['y']} convolution(x, k), {form}")
    target = f'custom_call_target="__cudnn$conv{target}"'
    lines.append(f"call = ({shapes[result]}, u8[0]) custom-call({operands}), {form}, {target}")
    *_, own, call = entry_computation(module_of(lines)).instructions()
    assert Costs().of(call) == Costs().of(own)


def test_a_sort_on_cpu_is_not_run_again_for_the_price_of_its_flops():
    less = "less { a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT c = compare(a, b), direction=LT }"

    def layer(n):
        sort = f"h{n} = {ARRAY} sort(h{n - 1}), dimensions={{{n % 2}}}, to_apply=less"
        return sort if n <= 4 else f"h{n} = {ARRAY} dot(h{n - 1}, w), {DOT}"

    module = chain(layer, less, "cpu")
    planned(module, "hlo-minimize-memory{max-flops=1.1}")
    assert len(of_type(module, ops.Sort)) == 4


@pytest.mark.slow
def test_a_chain_of_in_place_writes_is_recomputed_and_needless_copies_go():
    def layer(n):
        return (
            f"d{n} = {ARRAY} dot(h{n - 1}, w), {DOT}\n"
            f"r{n} = f32[1,256] slice(d{n}), slice={{[0:1], [0:256]}}\n"
            f"h{n} = {ARRAY} dynamic-update-slice(d{n}, r{n}, i, i)"
        )

    module = chain(layer, platform="cpu")
    assert planned(module) <= 5
    assert not of_type(module, ops.Copy)
    assert_equal(module, chain(layer, platform="cpu"), VALUES, VALUES.T, np.int32(0))


def test_results_that_xla_has_fused_are_made_when_they_are_needed():
    results = [f"r{n} = multiply(p, {f'r{n - 1}' if n else 'p'})" for n in range(8)]
    body = "\n".join(
        [f"p = {ARRAY} parameter(0)", *results, f"ROOT t = tuple({', '.join(f'r{n}' for n in range(8))})"]
    )
    lines = [
        f"g0 = {ARRAY} parameter(0)",
        f"f = ({', '.join([ARRAY] * 8)}) fusion(g0), kind=kLoop, calls=powers",
    ]
    for n in range(8):
        lines += [f"h{n} = get-tuple-element(f), index={n}", f"g{n + 1} = {ARRAY} dot(g{n}, h{n}), {DOT}"]
    module, original = (module_of(lines, f"powers {{\n{body}\n}}") for _ in range(2))
    assert planned(module) == 3
    assert_equal(module, original, VALUES)


def test_a_value_that_a_loop_only_reads_is_recomputed_around_it():
    state = f"(s32[], f32[1,1], {ARRAY})"
    callees = f"""
        more {{
          s = {state} parameter(0)
          n = get-tuple-element(s), index=0
          ROOT c = compare(n, s32[] constant(2)), direction=LT
        }}
        body {{
          s = {state} parameter(0)
          n = get-tuple-element(s), index=0
          a = get-tuple-element(s), index=2
          e = f32[1,1] dynamic-slice(a, n, n), dynamic_slice_sizes={{1,1}}
          m = add(n, s32[] constant(1))
          ROOT t = tuple(m, e, a)
        }}"""

    def large_detour(name, source):
        return [
            f"{name}0 = f32[] reshape({source})",
            f"{name}1 = f32[4,256,256] broadcast({name}0), dimensions={{}}",
            f"{name}2 = f32[1,1,1] slice({name}1), slice={{[1:2], [1:2], [1:2]}}",
            f"{name} = f32[1,1] reshape({name}2)",
        ]

    lines = [
        *(f"x = {ARRAY} parameter(0)", "a = exponential(x)", "p = slice(a), slice={[0:1], [0:1]}"),
        *large_detour("q", "p"),
        *("zero = s32[] constant(0)", "n = copy(zero)", "t = tuple(n, q, a)"),
        *("loop = while(t), condition=more, body=body", "r = get-tuple-element(loop), index=1"),
        "same = get-tuple-element(loop), index=2",
        *large_detour("s", "r"),
        *("s3 = f32[] reshape(s)", "ROOT y = f32[257,257] pad(same, s3), padding=0_1x0_1"),
    ]
    module = module_of(lines, callees, "cpu")
    assert planned(module, f"rematerialization{{memory-limit={4 * BYTES + 1024}}}") == 4
    assert len(of_type(module, ops.Exp)) == 3
    assert_equal(module, module_of(lines, callees, "cpu"), VALUES)


@pytest.mark.filterwarnings("ignore:.*by itself")
@pytest.mark.parametrize("passes", ["hlo-minimize-memory", "rematerialization{memory-limit=0}"])
def test_a_transfer_stays_hidden_behind_arithmetic_but_starts_no_earlier_than_that_needs(passes):
    lines = ["h0 = f32[2048,2048] parameter(0)", "w = f32[128,2048] parameter(1)"]
    lines.append(
        "start = (f32[128,2048], f32[1024,2048]) all-gather-start(w), dimensions={0}, "
        "replica_groups={{0,1,2,3,4,5,6,7}}"
    )
    lines.append("wide = f32[8,2048,2048] broadcast(h0), dimensions={1,2}")
    lines.append("cut = f32[1,2048,2048] slice(wide), slice={[0:1], [0:2048], [0:2048]}")
    lines.append("h1 = f32[2048,2048] bitcast(cut)")
    lines += [f"h{n + 1} = f32[2048,2048] dot(h{n}, h0), {DOT}" for n in range(1, 5)]
    lines += ["done = f32[1024,2048] all-gather-done(start)", f"ROOT y = f32[1024,2048] dot(done, h5), {DOT}"]
    module = module_of(lines)
    planned(module, passes)
    order = [op.hlo_name for op in entry_computation(module).instructions()]
    assert (
        order.index("cut")
        < order.index("start")
        < order.index("h4")
        < order.index("h5")
        < order.index("done")
    )
