"""Collects the ops that a loop over chunks is made of."""

from collections.abc import Sequence

from hlo_dialect import ElementType, Literal, Value, ops, shape_of
from hlo_dialect.elements import S32
from hlo_dialect.literals import Scalar
from hlo_dialect.ops import HloOp
from hlo_transforms.analysis.marks import Mark, add_mark


class NewOps:
    """A list of new ops, which point to the source line of the op that is being chunked."""

    def __init__(self, like: HloOp):
        self.ops: list[HloOp] = []
        self.like = like

    def __call__(self, op: HloOp) -> Value:
        op.metadata = op.metadata or self.like.metadata
        add_mark(op, Mark.CHUNKED)
        self.ops.append(op)
        return op.result

    def scalar(self, number: Scalar, element: ElementType = S32) -> Value:
        return self(ops.Constant(Literal.of(element, number)))

    def filled(self, scalar: Value, dims: Sequence[int]) -> Value:
        return self(ops.Broadcast(scalar, tuple(dims), ())) if dims else scalar

    def reshaped(self, value: Value, dims: Sequence[int]) -> Value:
        return value if shape_of(value).dims == tuple(dims) else self(ops.Reshape(value, tuple(dims)))

    def converted(self, value: Value, element: ElementType) -> Value:
        return value if shape_of(value).element is element else self(ops.Convert(value, element))
