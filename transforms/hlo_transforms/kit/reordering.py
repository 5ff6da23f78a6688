"""Puts the ops of a block back in order, after edits that have made one read a later one."""

from collections.abc import Iterator

from xdsl.ir import Block, Operation

from hlo_dialect import HloError
from hlo_dialect.ops import HloOp
from hlo_dialect.xdsl_internals import ops_in, set_ops
from hlo_transforms.analysis.reachability import predecessors, waiting_graph


def restore_order(block: Block, *, chain_effects: bool = True) -> bool:
    """Moves each op that stands too late up to the first op that needs it. Returns whether there was one.

    The other ops, and all side effects, keep their order. Ops that wait for each other raise `HloError`.
    Without `chain_effects`, only operands and control edges order side effects, as in XLA's schedulers.
    """
    before = waiting_graph(block) if chain_effects else {op: predecessors(op) for op in ops_in(block)}
    order: dict[Operation, None] = {}
    for start in before:
        path: dict[Operation, Iterator[Operation]] = {} if start in order else {start: iter(before[start])}
        while path:
            missing = next((op for op in path[next(reversed(path))] if op not in order), None)
            if missing is None:
                order[path.popitem()[0]] = None
            elif missing in path:
                cause = "depends on its own result"
                raise missing.error(cause) if isinstance(missing, HloOp) else HloError(f"an op {cause}")
            else:
                path[missing] = iter(before[missing])
    if list(order) == list(before):
        return False
    set_ops(block, list(order))
    return True
