"""Which ops of a program as written depend on which."""

from collections.abc import Callable, Iterable

from hlo_dialect.graph import defining_op
from hlo_dialect.ops import HloOp


def reached(starts: Iterable[HloOp], neighbours: Callable[[HloOp], Iterable[object]]) -> set[HloOp]:
    found, pending = set[HloOp](), list[object](starts)
    while pending:
        if isinstance(op := pending.pop(), HloOp) and op not in found:
            found.add(op)
            pending += neighbours(op)
    return found


def operand_ops(op: HloOp) -> list[HloOp]:
    return list(map(defining_op, op.inputs))
