"""Writes a running sum as a window, which can be cut without resizing a callee.

    t = (f32[n,8], f32[n]) scan(x, zeros), dimensions={1}, is_associative=true, to_apply=add_rows
    s = get-tuple-element(t), index=0     ->     s = reduce-window(x, 0), window={size=1x8 pad=0_0x7_0}

JAX writes `cumsum` in the first form and its gradient in the second. XLA makes the same tree of both.
"""

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import add_computation, ops, shape_of
from hlo_dialect.attributes.geometry import WindowDim
from hlo_dialect.graph import defining_op
from hlo_transforms.kit import Emit, erase_if_dead, hlo_ops, replace_uses
from hlo_transforms.kit.matching import scalar_of, splat_of
from hlo_transforms.kit.tuples import is_used_whole, reads_of
from hlo_transforms.planner.chunking.reducing import reducer_for


def write_running_sums_as_windows(module: ModuleOp, large_bytes: int) -> None:
    for op in hlo_ops(module):
        if type(op) is ops.Scan and op.shape.byte_size >= large_bytes and _is_running_sum(op):
            source, zeros = op.arguments
            shape, zero = shape_of(source), scalar_of(zeros)
            assert zero is not None
            window, length = [WindowDim(1)] * shape.rank, shape.dims[op.dimension]
            low, high = (0, length - 1) if op.is_reverse else (length - 1, 0)
            window[op.dimension] = WindowDim(length, low=low, high=high)
            add = reducer_for(ops.Add, shape.element)
            add.execution_thread = op.to_apply.execution_thread
            sums = Emit(op)(ops.ReduceWindow((source,), (zero,), add_computation(module, add), tuple(window)))
            for read in (reads := reads_of(op.result)):
                replace_uses(read.result, sums)
            erase_if_dead(reads)


def _is_running_sum(op: ops.Scan) -> bool:
    """Of one array, from zero, and with nothing to read its total."""
    if not op.is_associative or (len(op.arguments), op.num_carries) != (2, 1) or op.sharding:
        return False
    packed = defining_op(op.to_apply.root)
    if type(packed) is not ops.Tuple or len(set(packed.inputs)) != 1 or len(packed.inputs) != 2:
        return False
    step, (source, zeros) = defining_op(packed.inputs[0]), op.arguments
    return (
        type(step) is ops.Add
        and set(step.inputs) == {parameter.result for parameter in op.to_apply.parameters()}
        and splat_of(zeros) == 0
        and scalar_of(zeros) is not None
        and shape_of(source).is_static
        and shape_of(source).element is shape_of(zeros).element is step.shape.element
        and not is_used_whole(op.result)
        and all(read.index == 0 for read in reads_of(op.result))
    )
