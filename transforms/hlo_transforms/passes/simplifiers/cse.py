"""Computes equal instructions once.

    a = add(x, y)                     a = add(x, y)
    b = add(y, x)               ->    ROOT c = multiply(a, a)
    ROOT c = multiply(a, b)

Equal means the same opcode, operands, shape, layout, attributes and sharding, with callees compared
by their contents. Side effects, random ops, barriers and ops with control edges are never merged.
Nor is what the memory planner has computed again on purpose.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache, partial

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from hlo_dialect import Header, Value, computations
from hlo_dialect.collector import collector_paused
from hlo_dialect.graph import control_edges
from hlo_dialect.module import callees_first
from hlo_dialect.ops import Computation, HloOp, View
from hlo_transforms import reporting
from hlo_transforms.kit import HloPass, Place, RewriteContext, erase
from hlo_transforms.kit.call_graph import CallGraph
from hlo_transforms.kit.numbering import NOTES, Numbering
from hlo_transforms.kit.overwriting import is_only_read


@dataclass(frozen=True)
class CommonSubexpressionElimination(HloPass):
    """Literals compare by their bits, so `0.0` is not `-0.0`, and the operands of `add`, `multiply`, `and`,
    `or` and `xor` in either order. Elided constants and asynchronous ops are never merged.

    In a compiled module, equal ops merge only if neither result is overwritten in place or returned.
    """

    name = "hlo-cse"

    @collector_paused()
    def run(self, module: ModuleOp) -> bool:
        numbering, context = Numbering(), RewriteContext(module)
        graph, changed = None, False
        for top in [*callees_first(computations(module)), None]:
            ops = top.all_ops() if top else [op for op in module.ops if type(op) is not Computation]
            duplicates = _find_duplicates(_with_nested(ops), numbering, context)
            if graph is None and any(op.callee_fields for op in duplicates):
                graph = CallGraph(module)
            _merge(duplicates)
            changed |= bool(duplicates)
        if graph:
            graph.remove_orphans()
        return changed


def _with_nested(ops: Iterable[Operation]) -> list[HloOp]:
    return [inner for op in ops for inner in (op.walk() if op.regions else [op]) if isinstance(inner, HloOp)]


def _find_duplicates(ops: list[HloOp], numbering: Numbering, context: RewriteContext) -> dict[HloOp, HloOp]:
    """Each op that an earlier one of its block can stand in for, with that one."""
    firsts: dict[Hashable, HloOp] = {}
    duplicates: dict[HloOp, HloOp] = {}
    same: dict[Value, Value] = {}
    can_share = cache(partial(_can_share, context=context))
    for op in ops:
        if not numbering.is_mergeable(op) or control_edges(op):
            continue
        key = op.parent, numbering.key(op, [same.get(value, value) for value in op.inputs])
        first = firsts.setdefault(key, op)
        if first is op or not can_share(op):
            continue
        if can_share(first) and not _is_recomputed(op, first, context):
            duplicates[op], same[op.result] = first, first.result
            if context.plan:
                context.plan.merge(op.result, first.result)
        else:
            firsts[key] = op
    return duplicates


def _can_share(op: HloOp, context: RewriteContext) -> bool:
    """After copy insertion, a twin may exist to be overwritten in place, or to be an output of its own."""
    place = context.place_of(op)
    if place is Place.FREE or (place is Place.KERNEL and not Header(context.module).is_scheduled):
        return True
    return place is not Place.SEALED and (isinstance(op, View) or is_only_read(op.result))


def _is_recomputed(op: HloOp, first: HloOp, context: RewriteContext) -> bool:
    """Whether a memory plan has freed the first result by the time that its twin is computed."""
    if context.plan is None or context.place_of(op) is not Place.BUFFERS or isinstance(op, View):
        return False
    return context.plan.added_bytes([first.result], op) > 0


def _merge(duplicates: dict[HloOp, HloOp]) -> None:
    same: dict[Value, Value] = {op.result: first.result for op, first in duplicates.items()}
    for user in dict.fromkeys(use.operation for value in same for use in value.uses):
        user.operands = [same.get(value, value) for value in user.operands]  # Once, however wide it is.
    for op, first in duplicates.items():
        reporting.explain(lambda: f"cse: {op.display_name} repeats {first.display_name}")  # noqa: B023
        for note in NOTES:
            if note in op.attributes:
                first.attributes.setdefault(note, op.attributes[note])
        erase(op)
