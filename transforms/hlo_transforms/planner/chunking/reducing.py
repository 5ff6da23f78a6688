"""How the partial results of an op are combined, when it is cut along a dimension that it reduces."""

import math

from hlo_dialect import ElementType, array, ops
from hlo_dialect.elements import F32
from hlo_dialect.literals import Scalar
from hlo_dialect.ops import Computation, HloOp

Combiner = type[ops.Binary]

_ASSOCIATIVE = (ops.Add, ops.Multiply, ops.Maximum, ops.Minimum, ops.And, ops.Or)


def combiner_of(op: HloOp) -> Combiner | None:
    """The op that combines partial results, or None if their order may matter by more than rounding."""
    if isinstance(op, ops.Product):
        return ops.Add
    if not isinstance(op, ops.Reduce | ops.Scatter) or not op.shape.is_array:
        return None
    root = op.to_apply.root.owner
    is_plain = isinstance(root, _ASSOCIATIVE) and set(root.inputs) == {
        p.result for p in op.to_apply.parameters()
    }
    if not is_plain or (op.shape.element.is_complex and type(root) is not ops.Add):
        return None
    assert isinstance(root, ops.Binary)
    return type(root)


def reducer_for(combiner: Combiner, element: ElementType) -> Computation:
    lhs, rhs = (ops.Parameter(number, array(element)) for number in range(2))
    return Computation("chunk_reducer", [lhs, rhs, combiner(lhs.result, rhs.result)])


def is_selection(op: HloOp) -> bool:
    """Whether it reduces several arrays by picking among their elements, as argmax does. Nothing rounds."""
    picking = (ops.Parameter, ops.Tuple, ops.Select, ops.Compare, ops.And, ops.Or, ops.Maximum, ops.Minimum)
    if type(op) is not ops.Reduce or not op.shape.is_tuple:
        return False
    return all(type(each) in picking for each in op.to_apply.instructions())


def identity_of(combiner: Combiner, element: ElementType) -> Scalar:
    if combiner in (ops.Add, ops.Or):
        return 0
    if combiner is ops.Multiply:
        return 1
    if combiner is ops.And:
        return -1 if element.is_signed else element.integer_range[-1]
    if element.is_float:
        return -math.inf if combiner is ops.Maximum else math.inf
    return element.integer_range[0 if combiner is ops.Maximum else -1]


def accumulator_element(element: ElementType) -> ElementType:
    """The type to add chunks up in. A narrow float would round once a chunk, and may lack an infinity."""
    return F32 if element.is_float and element.bits < F32.bits else element
