"""An op done piece by piece along any of its factors gives the op's result."""

import numpy as np
import pytest

from hlo_dialect import entry_computation, evaluate, ops, parse_hlo
from hlo_dialect.evaluator import evaluate_op
from hlo_dialect.evaluator.samples import sample_arguments

CALLEES = """
    plus { l = s32[] parameter(0)  r = s32[] parameter(1)  ROOT s = add(l, r) }
    less { l = s32[] parameter(0)  r = s32[] parameter(1)  ROOT s = compare(l, r), direction=LT }"""
X, Y = "s32[4,6,2] parameter(0)", "s32[4,6,2] parameter(1)"
AT = "s32[] parameter({}), s32[] parameter({})"
CASES = {
    f"add({X}, {Y})": 3,
    f"clamp(s32[] constant(-1), {X}, {Y})": 3,
    f"s32[4,2,6,2] broadcast({X}), dimensions={{0,2,3}}": 4,
    f"s32[24,2] reshape({X})": 3,
    f"s32[2,2,12] reshape({X})": 4,
    f"s32[6,4,2] reshape({X})": 2,
    f"transpose({X}), dimensions={{2,0,1}}": 3,
    f"reverse({X}), dimensions={{1}}": 2,
    f"u8[4,6,2,4] bitcast-convert({X})": 3,
    f"slice({X}), slice={{[0:4], [1:5], [0:2]}}": 2,
    f"dynamic-slice(s32[4,6] parameter(0), {AT.format(1, 2)}), dynamic_slice_sizes={{4,2}}": 1,
    f"dynamic-update-slice(s32[4,6] parameter(0), s32[4,2] parameter(1), {AT.format(2, 3)})": 1,
    f"pad({X}, s32[] constant(7)), padding=0_0x1_0x0_0_1": 1,
    f"concatenate({X}, {Y}), dimensions={{1}}": 2,
    "s32[4,6] iota(), iota_dimension=1": 1,
    f"""dot({X}, {Y}), lhs_batch_dims={{1}}, rhs_batch_dims={{1}},
        lhs_contracting_dims={{0}}, rhs_contracting_dims={{0}}""": 4,
    f"convolution({X}, s32[3,2,4] parameter(1)), dim_labels=b0f_0io->b0f, window={{size=3}}": 3,
    f"""convolution({X}, s32[3,1,4] parameter(1)), dim_labels=b0f_0io->b0f, window={{size=3}},
        feature_group_count=2""": 2,
    """convolution(s32[4,6,8] parameter(0), s32[3,2,12] parameter(1)), dim_labels=b0f_0io->b0f,
        window={size=3}, feature_group_count=4""": 2,
    """convolution(s32[8,6,2] parameter(0), s32[3,2,12] parameter(1)), dim_labels=b0f_0io->b0f,
        window={size=3}, batch_group_count=4""": 2,
    f"reduce({X}, s32[] constant(0)), dimensions={{1}}, to_apply=plus": 3,
    f"reduce-window({X}, s32[] constant(0)), window={{size=1x2x1}}, to_apply=plus": 2,
    f"sort({X}), dimensions={{1}}, to_apply=less": 2,
    f"""gather({X}, s32[4,8,1] parameter(1)), offset_dims={{2}}, collapsed_slice_dims={{1}},
        start_index_map={{1}}, index_vector_dim=2, slice_sizes={{1,1,2}},
        operand_batching_dims={{0}}, start_indices_batching_dims={{0}}""": 3,
    """scatter(s32[4,6,2] constant(0), s32[4,8,1] parameter(0), s32[4,8,2] parameter(1)),
        update_window_dims={2}, inserted_window_dims={1}, scatter_dims_to_operand_dims={1},
        index_vector_dim=2, to_apply=plus, input_batching_dims={0}, scatter_indices_batching_dims={0}""": 3,
}


def halves(array, axis):
    if axis is None:
        return [array, array]
    d, dims = axis.dimension, array.shape
    unfolded = array.reshape(*dims[:d], axis.outer, 2, -1, *dims[d + 1 :])
    return [unfolded.take(half, d + 1).reshape(*dims[:d], -1, *dims[d + 1 :]) for half in range(2)]


@pytest.mark.parametrize(("text", "count"), CASES.items(), ids=[text.split("(")[0] for text in CASES])
def test_halves_along_each_factor_make_the_whole(text, count):
    module = parse_hlo(f"{CALLEES}\nENTRY m {{ ROOT r = {text} }}")
    entry = entry_computation(module)
    op, arguments = entry.root.owner, sample_arguments(entry.signature().parameters, 0)
    operands = [
        arguments[v.owner.number] if type(v.owner) is ops.Parameter else v.owner.literal.to_numpy()
        for v in op.inputs
    ]
    whole, factors = evaluate(module, *arguments), op.dimension_map()
    assert len(factors) == count
    for factor in factors:
        wanted, got = halves(whole, factor.result), []
        for pieces in zip(*map(halves, operands, factor.operands)) if operands else [(), ()]:
            inputs = [ops.Parameter(0, s.with_dims(x.shape)).result for s, x in zip(op.input_shapes, pieces)]
            piece = op.resized(inputs, op.shape.with_dims(wanted[0].shape))
            entry.block.insert_op_before(piece, op)
            assert piece.infer().plain is piece.shape.plain
            got.append(evaluate_op(piece, *pieces))
        np.testing.assert_array_equal(
            got if factor.result else got[0] + got[1], wanted if factor.result else whole
        )
