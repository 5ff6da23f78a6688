"""A late pass may make a gather or a scatter in any form. XLA's code generators know only one."""

import numpy as np
import pytest
from bridge_tools import as_pass, assert_same, jax, normal, on_gpu

from hlo_dialect import HloError, Layout, Literal, ops, shape_of
from hlo_dialect.elements import F32, S32
from hlo_dialect.shapes import array
from hlo_tools.jax import compile
from hlo_transforms.kit import Emit, erase, hlo_ops, laid_out_as, new_computation, replace_uses

jnp = jax.numpy
X = normal(4, 6)
ROWS, COLUMNS = np.array([3, 0, 0, 2], np.int32), np.array([5, 1, 1, 0, 4, 2], np.int32)
PAIRS = np.array([(n % 6, n % 4) for n in range(24)], np.int32)
WITHIN_ROWS = np.arange(24, dtype=np.int32).reshape(4, 6) ** 2 % 6


def instead_of_sine(build):
    def replace_sine(module):
        (sine,) = [op for op in hlo_ops(module) if type(op) is ops.Sin]
        emit = Emit(sine)
        replace_uses(sine.result, emit(build(sine.source, emit)))
        erase(sine)

    return as_pass(replace_sine)


def constant(values, emit):
    return emit(ops.Constant(Literal.from_numpy(values)))


def rows(x, emit):
    return ops.Gather(x, constant(ROWS, emit), (1,), (0,), (0,), 1, (1, 6))


def column_major_pairs(x, emit):
    at = laid_out_as(constant(PAIRS, emit), array(S32, (24, 2), Layout((0, 1))), emit)
    return ops.Reshape(emit(ops.Gather(x, at, (), (0, 1), (1, 0), 1, (1, 1))), (4, 6))


def within_rows(x, emit):
    batching = {"operand_batching_dims": (0,), "start_indices_batching_dims": (0,)}
    return ops.Gather(x, constant(WITHIN_ROWS, emit), (), (1,), (1,), 2, (1, 1), **batching)


def add_columns(x, emit):
    add = new_computation("add", [array(F32)] * 2, lambda values, emit: emit(ops.Add(*values)), emit)
    return ops.Scatter((emit(ops.Negate(x)),), constant(COLUMNS, emit), (x,), (0,), (1,), (1,), 1, add)


def add_columns_in_column_major(x, emit):
    x = laid_out_as(x, array(F32, (4, 6), Layout((0, 1))), emit)
    scatter = add_columns(x, emit)
    scatter.shape = scatter.sources[0].owner.shape = shape_of(x)
    copy = ops.Copy(emit(scatter))
    copy.shape = array(F32, (4, 6))
    return copy


@pytest.mark.slow
@pytest.mark.parametrize(
    "build, want",
    [
        (rows, lambda x: x[ROWS]),
        (column_major_pairs, lambda x: x[PAIRS[:, 1], PAIRS[:, 0]].reshape(4, 6)),
        (within_rows, lambda x: jnp.take_along_axis(x, WITHIN_ROWS, 1)),
        (add_columns, lambda x: (-x).at[:, COLUMNS].add(x)),
        (add_columns_in_column_major, lambda x: (-x).at[:, COLUMNS].add(x)),
    ],
)
@pytest.mark.parametrize("first", [[], ["defuser"]], ids=["fused", "bare"])
def test_a_new_gather_or_scatter_is_simplified(build, want, first):
    ours = compile(jax.jit(lambda x: jnp.sin(x) * 2).lower(X), [*first, instead_of_sine(build)])
    assert_same(ours(X), want(jnp.asarray(X)) * 2)


def test_the_gpu_compiler_takes_them_too():
    both = instead_of_sine(
        lambda x, emit: add_columns_in_column_major(emit(column_major_pairs(x, emit)), emit)
    )
    text = compile(jax.jit(jnp.sin).lower(on_gpu(X)), both).as_text()
    assert "start_index_map={0,1}" in text and "scatter_dims_to_operand_dims={0,1}" in text


def test_a_scatter_that_the_gpu_compiler_aborts_on_is_refused():
    def into_two_arrays(x, emit):
        last = new_computation("last", [array(F32)] * 4, lambda v, emit: emit(ops.Tuple(tuple(v[2:]))), emit)
        sources = emit(ops.Negate(x)), emit(ops.Abs(x))
        scatter = ops.Scatter(sources, constant(COLUMNS, emit), (x, x), (0,), (1,), (1,), 1, last)
        return ops.GetTupleElement(emit(scatter), 0)

    with pytest.raises(HloError, match="only at unique indices"):
        compile(jax.jit(jnp.sin).lower(on_gpu(X)), instead_of_sine(into_two_arrays))
