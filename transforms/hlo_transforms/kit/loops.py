"""A loop's state: which elements never change, and how to add to it."""

from collections.abc import Sequence

from hlo_dialect import Value, shape_of
from hlo_dialect.graph import defining_op
from hlo_dialect.module import callees_first
from hlo_dialect.ops import GetTupleElement, HloOp, Tuple, While
from hlo_dialect.ops.transfers import OnChannel
from hlo_transforms.kit.editing import erase_if_dead, replace_uses
from hlo_transforms.kit.emit import Emit
from hlo_transforms.kit.graph_pass import Editor
from hlo_transforms.kit.inlining import can_splice
from hlo_transforms.kit.moving import copy_ops, with_operands
from hlo_transforms.kit.replacer import Refused
from hlo_transforms.kit.tuples import extended, reads_of, widen, widen_root


def state_ops(loop: While) -> tuple[HloOp, HloOp, HloOp]:
    """The ops whose result is the state: the body's parameter, the condition's, and the loop."""
    return loop.body.parameters()[0], loop.condition.parameters()[0], loop


def has_sharded_state(loop: While) -> bool:
    return any(getattr(op, "sharding", None) for op in (*state_ops(loop), loop.body.root.owner))


def unchanged_elements(loop: While) -> set[int]:
    """The places in the state whose elements the body hands on as it got them."""
    packed, state = loop.body.root.owner, loop.body.parameters()[0].result
    return {
        index
        for index, value in enumerate(packed.inputs if type(packed) is Tuple else ())
        if type(read := value.owner) is GetTupleElement and read.source is state and read.index == index
    }


def invariant_reads(loop: While) -> list[GetTupleElement]:
    """The body's reads of the elements that it hands on unchanged."""
    unchanged = unchanged_elements(loop)
    return [read for read in reads_of(loop.body.parameters()[0].result) if read.index in unchanged]


def widen_loop(loop: While, values: Sequence[Value], editor: Editor) -> list[Value]:
    """Appends values from before the loop to its state, and returns their names in the body.

    The loop gets callees of its own, and its users still see the old state. Raises `Refused` if it cannot.
    """
    check_plain_state(loop)
    editor.own_callees(loop)
    old, shapes = loop.initial.owner, list(map(shape_of, values))
    loop.operands = [extended(loop.initial, values, Emit(loop))]
    erase_if_dead([old] if isinstance(old, HloOp) else [])
    in_body, in_condition, after = (widen(op, shapes) for op in state_ops(loop))
    erase_if_dead([*in_condition, *after])
    for read, value in zip(in_body, values):
        read.sharding = getattr(value.owner, "sharding", None)
    widen_root(loop.body, [read.result for read in in_body])
    return [read.result for read in in_body]


def hoist(loop: While, ops: Sequence[HloOp], editor: Editor) -> None:
    """Computes these ops of the body once, before the loop, and hands their results in through its state.

    They must depend on nothing that changes. The ops that they depend on are copied along.
    """
    check_plain_state(loop)
    editor.count_rewrite(loop)
    ops = editor.own_callees(loop, ops)
    state, hoisted = loop.body.parameters()[0], set(ops)
    in_order = with_operands(ops, stop={state.result})
    outside = copy_ops(in_order, {state.result: loop.initial}, emit := Emit(loop))
    staying = set(loop.body.all_ops()) - hoisted
    for op in reversed(in_order):  # A copied op also goes, if only those that go use it.
        if all(use.operation not in staying for use in op.result.uses):
            staying.discard(op)
    wanted = [op for op in ops if any(use.operation in staying for use in op.result.uses)]
    for op, inside in zip(wanted, widen_loop(loop, [outside[op.result] for op in wanted], editor)):
        replace_uses(op.result, inside)
        defining_op(inside).hlo_name = op.hlo_name
    erase_if_dead([*ops, *emit.ops])


def check_plain_state(loop: While) -> None:
    """Raises `Refused` unless the state is a tuple that may be taken apart and put together anew."""
    if not loop.shape.is_tuple or not all(map(can_splice, loop.callees)):
        raise Refused("its state is no tuple, or its callees hold ops of another dialect")
    if has_sharded_state(loop):
        raise Refused("the sharding of its state would be lost")


def sends_or_receives(loop: While) -> bool:
    """XLA pairs a send with its recv by the loops around them, which must match on both devices."""
    inside = (op for callee in callees_first(loop.callees) for op in callee.instructions())
    return any(isinstance(op, OnChannel) for op in inside)
