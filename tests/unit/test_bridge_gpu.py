"""What the bridge mends and refuses on a GPU, judged by XLA's GPU compiler. Nothing here can be run."""

import re
from contextlib import nullcontext

import pytest
from bridge_tools import as_pass, find, jax, normal, on_gpu, sine_to_cosine

from hlo_dialect import HloError, Layout, Literal, entry_computation, ops
from hlo_dialect.elements import BF16, F32
from hlo_tools.jax import compile
from hlo_transforms import rule
from hlo_transforms.kit import Emit, fuse

jnp, lax = jax.numpy, jax.lax
CUBLAS = {"xla_gpu_enable_triton_gemm": False}


def compiled_text(function, passes, dims, options=None):
    return compile(jax.jit(function).lower(on_gpu(normal(*dims))), passes, options).as_text()


def entry_opcodes(text):
    return set(re.findall(r" ([a-z-]+)\(", text.partition("\nENTRY")[2].partition("{\n")[2]))


@pytest.mark.slow
def test_a_triton_fusion_keeps_its_kernel_if_triton_takes_the_change():
    @rule
    def sine_to_logistic(op: ops.Sin, emit):
        return emit(ops.Logistic(op.source))

    kept, split = (
        compiled_text(lambda x: jnp.sin(x) @ x, each, (128, 128))
        for each in (sine_to_cosine, sine_to_logistic)
    )
    assert kept.count('"__triton') == split.count('"__triton') == 1
    assert "wrapped_" not in kept and "cosine(" in kept
    assert "wrapped_" in split and "logistic(" in split


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, CUBLAS])
def test_every_op_gets_a_kernel_after_the_defuser(options):
    def step(x):
        y, _ = lax.scan(lambda y, w: (jnp.tanh(y @ w), None), x[0], x)
        return jax.nn.softmax(y).at[jnp.array([1, 5])].add(1).T, jnp.sort(y)

    text = compiled_text(step, "defuser", (2, 64, 64), options=options)
    assert entry_opcodes(text) <= {
        *("parameter", "constant", "tuple", "get-tuple-element", "bitcast"),
        *("fusion", "copy", "sort", "while", "async-start", "async-done", "fusion-start", "fusion-done"),
    }
    assert ("__cublas" if options else '"__triton') in text


def test_outputs_that_no_loop_can_share_are_given_a_kernel_each():
    def shorten_one_output(module):
        entry = entry_computation(module)
        x, emit = entry.parameters()[0].result, Emit(entry.root.owner)
        whole, part = emit(ops.Sin(x)), emit(ops.Slice(x, ((0, 8, 1),)))
        entry.root.owner.operands = [whole, part]
        fuse([whole.owner, part.owner])

    text = compiled_text(lambda x: (jnp.sin(x), x[:8]), [as_pass(shorten_one_output), "dce"], (64,))
    assert not re.search(r"= \(.*\) fusion\(", text)


@pytest.mark.parametrize(
    ("dims", "reduced", "is_refused"),
    [
        ((4, 16384), (1,), False),
        ((4, 16385), (1,), True),
        ((4096, 64), (0,), False),
        ((4097, 64), (0,), True),
        ((9, 4, 64), (0, 2), True),
    ],
)
def test_a_reduction_that_xla_would_abort_on(dims, reduced, is_refused):
    def in_one_step(module):
        entry = entry_computation(module)
        emit, x = Emit(entry.root.owner), entry.parameters()[0].result
        whole = find(module, ops.Reduce)[0].copy(
            [x, emit(ops.Constant(Literal.of(F32, 0)))], entry.root.owner.shape
        )
        whole.dimensions = reduced
        entry.root = emit(whole)

    with pytest.raises(HloError, match="GPU back end needs a reduction") if is_refused else nullcontext():
        assert (
            compiled_text(lambda x: x.sum(reduced), [as_pass(in_one_step), "dce"], dims).count(" reduce(")
            == 1
        )


def test_mixed_precision_a_bare_scan_and_a_library_call_on_another_layout_are_refused():
    @rule
    def half_right(op: ops.Sin, emit):
        return emit(ops.Add(op.source, emit(ops.Convert(op.source, BF16))))

    def column_major(module):
        (call,) = find(module, ops.CustomCall)
        copy = ops.Copy(call.inputs[0])
        copy.shape = copy.shape.with_layout(Layout((0, 1)))
        call.operands = [Emit(call)(copy), *call.inputs[1:]]

    for function, passes, message in [
        (jnp.sin, half_right, "cannot mix bf16 and f32"),
        (lambda x: jnp.cumsum(x, 1), "defuser", "can compile a scan only"),
        (lambda x: x @ x, as_pass(column_major), "has configured __cublas"),
    ]:
        with pytest.raises(HloError, match=f"XLA's GPU back end {message}"):
            compiled_text(function, passes, (256, 256), options=CUBLAS)


def test_a_slice_whose_index_has_changed_loses_the_offsets_that_xla_worked_out():
    def always_the_first(module):
        for op in find(module, ops.DynamicSlice):
            op.operands = [op.inputs[0], *[op.inputs[-1]] * 3]

    def layers(x):
        return lax.scan(lambda y, w: (y @ w, None), x[0], x)[0]

    kept, changed = (
        compiled_text(layers, each, (4, 256, 256), options=CUBLAS)
        for each in ("cse", as_pass(always_the_first))
    )
    assert "dynamic_slice_config" in kept and "dynamic_slice_fusion" in kept
    assert "dynamic_slice_config" not in changed and "__cublas" in changed and "known_trip_count" in changed
