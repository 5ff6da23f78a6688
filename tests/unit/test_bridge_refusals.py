"""A faulty pass gets a Python error. XLA would have aborted, or given wrong numbers."""

import re

import numpy as np
import pytest
from bridge_tools import as_pass, assert_same, find, jax, normal
from xdsl.pattern_rewriter import RewritePattern

from hlo_dialect import ElementType, Header, HloError, Layout, Literal, entry_computation, ops
from hlo_dialect.attributes import Alias, AliasConfig, InputBuffer
from hlo_dialect.elements import F32, S32
from hlo_dialect.graph import remove_control_edges
from hlo_tools.jax import jit
from hlo_transforms import rule
from hlo_transforms.kit import Emit, erase, fuse, replace_uses

jnp, lax = jax.numpy, jax.lax
X = normal(4, 6)


def assert_refused(function, fault, message, **options):
    with pytest.raises(HloError, match=f"after .*, the module cannot go back to XLA: .*{message}"):
        jit(function, passes=fault if isinstance(fault, RewritePattern) else as_pass(fault), **options)(X)


def test_a_wrong_shape():
    def shrink(module):
        find(module, ops.Sin)[0].shape = find(module, ops.Sin)[0].shape.with_dims([3])

    assert_refused(jnp.sin, shrink, r"f32\[3\]")


def test_another_result_or_layout():
    def transposed(module):
        entry = entry_computation(module)
        copy = ops.Copy(entry.root)
        copy.shape = copy.shape.with_layout(Layout((0, 1)))
        entry.block.insert_op_before(copy, entry.terminator)
        entry.root = copy.result

    assert_refused(jnp.sin, transposed, re.escape("is f32[4,6]{0,1}, not f32[4,6]{1,0}"))


def without_copies(module):
    for copy in find(module, ops.Copy):
        remove_control_edges(copy)
        replace_uses(copy.result, copy.inputs[0])
        erase(copy)


def update(x):
    return lax.dynamic_update_slice(x, jnp.ones((2, 2)), (x[0, 0].astype(int), 0))


def test_overwriting_an_argument_that_is_not_donated():
    assert_refused(update, without_copies, "not donated")


def test_an_output_without_a_buffer_of_its_own():
    assert_refused(lambda x: (jnp.sin(x),) * 2, without_copies, "needs a copy")


def test_reading_a_donated_argument_after_its_output_is_written():
    def swap(module):
        without_copies(module)
        reader, writer = sorted(find(module, ops.Fusion), key=lambda fusion: fusion.shape.rank)
        remove_control_edges(writer)
        writer.detach()
        reader.parent.insert_op_before(writer, reader)

    assert_refused(lambda x: (x + 1, x.max(0)), swap, "written over it in place", donate_argnums=0)


def test_aliasing_an_argument_that_is_not_donated():
    def alias(module):
        Header(module).input_output_alias = AliasConfig((Alias((), InputBuffer(0)),))

    assert_refused(jnp.sin, alias, "argument 0, which is not donated")


def test_the_alias_pass_offers_only_donated_arguments():
    x = jnp.array(X)
    assert_same((jit(jnp.sin, passes="optimize_input_output_buffer_alias")(x), x), (np.sin(X), X))


def noisy(x):
    jax.debug.callback(lambda x: None, x)
    jax.debug.callback(lambda x: None, x)
    return x + 1


def swap_calls(module):
    first, second = find(module, ops.CustomCall)
    second.detach()
    first.parent.insert_op_before(second, first)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (swap_calls, "must keep their order"),
        (lambda module: erase(find(module, ops.CustomCall)[0]), "side effect was removed"),
        (lambda module: Emit(call := find(module, ops.CustomCall)[0])(call.copy()), "would happen twice"),
    ],
)
def test_changed_side_effects(fault, message):
    assert_refused(noisy, fault, message)


def test_mixed_precision():
    @rule
    def half_right(op: ops.Sin, emit):
        return emit(ops.Add(op.inputs[0], emit(ops.Convert(op.inputs[0], ElementType.BF16))))

    assert_refused(jnp.sin, half_right, "cannot mix bf16 and f32")


def test_another_layout_under_a_bitcast():
    def column_major(module):
        source = find(module, ops.Bitcast)[0].source.owner
        source.shape = source.shape.with_layout(Layout((0, 1)))

    assert_refused(lambda x: jnp.sin(jnp.cos(x).ravel()), column_major, "now laid out as")


def test_an_elided_constant():
    def forget(module):
        constant = find(module, ops.Constant)[0]
        constant.literal = Literal(constant.literal.shape)

    with pytest.raises(HloError, match="values were left out"):
        jit(lambda x: x * 3, passes=as_pass(forget))(X)


def test_a_plain_xdsl_pattern_may_leave_dead_ops_behind():
    class SkipSine(RewritePattern):
        def match_and_rewrite(self, op, rewriter):
            if isinstance(op, ops.Negate) and isinstance(sine := op.inputs[0].owner, ops.Sin):
                rewriter.replace(op, ops.Abs(sine.inputs[0]))

    assert_same(jit(lambda x: -jnp.sin(x), passes=SkipSine())(X), abs(X))


def test_a_rule_may_leave_nothing_of_a_fusion():
    @rule
    def skip(op: ops.Sin | ops.Multiply, emit):
        return op.inputs[0]

    x = jnp.array(X)
    assert_same(jit(lambda x, y: jnp.sin(x) * y, passes=skip)(x, X + 1), X)
    assert_same(x, X)


def test_a_rule_that_the_kit_holds_back_is_warned_of():
    @rule
    def no_copy(op: ops.Copy, emit):
        return op.inputs[0]

    with pytest.warns(UserWarning, match="no_copy matched, but was not applied"):
        assert_same(jit(update, passes=no_copy)(X), jax.jit(update)(X))


def test_a_repeated_fusion_gets_a_body_of_its_own_and_the_schedule_is_kept():
    def repeat(module):
        entry, fusion = entry_computation(module), find(module, ops.Fusion)[0]
        entry.block.insert_op_before(again := fusion.copy([fusion.result]), entry.terminator)
        entry.root = again.result
        Header(module).is_scheduled = False

    assert_same(jit(jnp.sin, passes=as_pass(repeat))(X), np.sin(np.sin(X)))


def test_overwriting_an_argument_through_a_bitcast():
    def update_behind_bitcasts(module):
        entry = entry_computation(module)
        x, emit = entry.parameters()[0].result, Emit(entry.root.owner)
        flat = emit(ops.Bitcast(x, x.owner.shape.with_dims([24])))
        patch, start = (emit(ops.Constant(Literal.of(*each))) for each in [(F32, 7), (S32, 3)])
        written = emit(ops.DynamicUpdateSlice(flat, emit(ops.Broadcast(patch, (2,), ())), (start,)))
        back = emit(ops.Bitcast(written, x.owner.shape))
        entry.root.owner.operands = [back]
        fuse([flat.owner, written.owner, back.owner])

    assert_refused(jnp.sin, update_behind_bitcasts, "writes in place over the argument .* not donated")


@pytest.mark.parametrize(("old", "new", "trips"), [(7, 9, 9), (1, 2, 4)])
def test_a_loop_whose_counter_has_changed_loses_the_trip_count_that_xla_noted(old, new, trips):
    def recount(module):
        for constant in find(module, ops.Constant):
            if constant.literal == Literal.of(S32, old):
                constant.literal = Literal.of(S32, new)

    x = normal(300, 300)
    assert_same(jit(lambda x: lax.fori_loop(0, 7, lambda _, x: x * 2, x), as_pass(recount))(x), x * 2**trips)


def test_on_a_back_end_that_is_not_modelled_a_pass_may_look_but_not_change(monkeypatch):
    monkeypatch.setattr("hlo_tools.jax.hook.backend_name", lambda lowered: "tpu")
    seen = []
    assert_same(jit(jnp.sin, as_pass(seen.append))(X), np.sin(X))
    assert len(seen) == 1
    with pytest.raises(HloError, match=r"defuser changed a module that is compiled for tpu.*early_passes"):
        jit(jnp.sin, "defuser")(X)
