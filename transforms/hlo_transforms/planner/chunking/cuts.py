"""The ways in which one op can be done piece by piece."""

from collections.abc import Mapping
from typing import NamedTuple

from hlo_dialect import ops, shape_of
from hlo_dialect.elements import S32, S64
from hlo_dialect.graph import defining_op
from hlo_dialect.ops import HloOp
from hlo_dialect.ops.factors import Axis
from hlo_transforms.planner import tuning
from hlo_transforms.planner.chunking.reducing import combiner_of, is_selection

BY_ELEMENT = Axis(-1)
"""Stands for the axis of a loop's state, in which each element has its own."""


class Cut(NamedTuple):
    """One op done piece by piece: a `Factor` of it, or an inner part of one."""

    length: int
    operands: tuple[Axis | None, ...]
    result: Axis | None
    """None if the pieces' results are combined, unless `is_invariant`."""
    is_invariant: bool = False
    """Whether every piece gives the whole result."""
    inner: "Mapping[HloOp, Cut] | None" = None
    """Of a loop, the cuts of the ops that it runs."""
    counted_once: tuple[int, ...] = ()
    """Of a loop's first state, the elements that start a sum. Each piece but the first starts at zero."""

    def yields(self, axis: Axis | None) -> bool:
        """Whether a piece gives what a reader wants: the result cut along `axis`, or whole for None."""
        return self.result == axis and (axis is not None or self.is_invariant)


def cut_along(op: HloOp, position: int | None, axis: Axis) -> Cut | None:
    """How to cut an op so that one operand is cut along `axis`. A position of None is the result."""
    if type(op) is ops.GetTupleElement:  # Of a sort or the like, whose results are all cut alike.
        source = cut_along(defining_op(op.source), None, axis)
        return source and Cut(source.length, (axis,), axis)
    for factor in op.dimension_map():
        own = factor.result if position is None else factor.operands[position]
        if own is None or own.dimension != axis.dimension or axis.outer % own.outer:
            continue
        outer = axis.outer // own.outer
        can_combine = factor.result or combiner_of(op) or is_selection(op)
        if factor.length > outer and factor.length % outer == 0 and can_combine:
            result, *operands = (
                each and Axis(each.dimension, each.outer * outer)
                for each in (factor.result, *factor.operands)
            )
            return Cut(factor.length // outer, tuple(operands), result)
    return None


def indexed_dimensions(op: HloOp) -> tuple[int, ...]:
    """The dimensions of a gather's or a scatter's source that the entries of an index stand for."""
    if type(op) is ops.Gather:
        return op.start_index_map
    return op.scatter_dims_to_operand_dims if type(op) is ops.Scatter else ()


def has_few_windows(op: ops.Gather | ops.Scatter) -> bool:
    """As a loss has, which picks one label in each row."""
    windows = op.shape if type(op) is ops.Gather else op.input_shapes[-1]
    return windows.size <= tuning.MOST_INDEXED_SHARE * op.input_shapes[0].size


def cut_along_index(op: HloOp, position: int | None, axis: Axis) -> Cut | None:
    """Cuts the source of a gather or a scatter. Each piece goes through all the indices, for its own."""
    if not (isinstance(op, ops.Gather | ops.Scatter) and op.shape.is_array and has_few_windows(op)):
        return None
    if axis.dimension not in indexed_dimensions(op) or shape_of(op.indices).element not in (S32, S64):
        return None
    length, rest = divmod(op.input_shapes[0].dims[axis.dimension], axis.outer)
    if rest:
        return None
    if isinstance(op, ops.Gather):
        is_single = op.slice_sizes[axis.dimension] == 1 and op.shape.element.is_float
        return Cut(length, (axis, None), None) if position == 0 and is_single else None
    is_single = axis.dimension in op.inserted_window_dims
    return Cut(length, (axis, None, None), axis) if position in (0, None) and is_single else None
