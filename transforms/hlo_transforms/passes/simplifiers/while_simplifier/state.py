"""Shrinks a loop's state. A step copies shared callees only once it knows that it will edit them."""

from collections.abc import Hashable, Sequence

from hlo_dialect import Value
from hlo_dialect.graph import control_edges
from hlo_dialect.ops import Constant, GetTupleElement, HloOp, Tuple, While
from hlo_transforms.kit import Emit, erase_if_dead, is_pinned
from hlo_transforms.kit.call_graph import CallGraph
from hlo_transforms.kit.loops import has_sharded_state, state_ops, unchanged_elements
from hlo_transforms.kit.numbering import Numbering
from hlo_transforms.kit.tuples import (
    elements_of,
    is_plain_read,
    is_used_whole,
    narrow,
    narrow_root,
    reads_of,
    replace_read,
    unpack,
    used_elements,
)

_MOST_REFINEMENTS = 8
"""Rounds of the search for equal elements. Each walks the body, and a shift register of length n needs n."""


def has_fixed_state(loop: While) -> bool:
    """Whether a sharding or a note for the back end may count on the positions of the elements."""
    return has_sharded_state(loop) or "tuple_index" in loop.backend_config or bool(loop.frontend_attributes)


def _next_state(loop: While) -> Sequence[Value]:
    """What the body returns for each element. Empty if the state is used whole or must keep its form."""
    packed = loop.body.root.owner
    if type(packed) is not Tuple or has_fixed_state(loop) or control_edges(packed):
        return ()
    if any(is_used_whole(parameter.result) for parameter in state_ops(loop)[:2]):
        return ()
    return packed.inputs


def _initial_state(loop: While) -> Sequence[Value]:
    packed = loop.initial.owner
    return packed.inputs if type(packed) is Tuple else ()


def _invariant_elements(loop: While) -> set[int]:
    """The elements that the body hands through, or sets to the constant that they start as."""
    following = _next_state(loop)
    found = unchanged_elements(loop) if following else set[int]()
    for index, (first, value) in enumerate(zip(_initial_state(loop), following)):
        start, op = first.owner, value.owner
        if type(op) is Constant and type(start) is Constant and op.literal == start.literal:
            found.add(index)
    return found


def use_constants(loop: While, graph: CallGraph) -> bool:
    """An element that is always one constant is that constant. Only scalars are copied into the loop."""
    first, following = _initial_state(loop), _next_state(loop)
    constants = {
        index: start
        for index in (_invariant_elements(loop) if first else ())
        if type(start := first[index].owner) is Constant
        and not start.literal.is_elided
        and (start.shape.is_scalar or type(following[index].owner) is Constant)
    }

    def reads() -> list[GetTupleElement]:
        inside = (read for parameter in state_ops(loop)[:2] for read in reads_of(parameter.result))
        return [read for read in inside if read.index in constants and is_plain_read(read)]

    if not constants or not reads():
        return False
    graph.own_callees(loop)
    for read in reads():
        replace_read(read, Emit(read)(constants[read.index].copy((), read.shape)))
    return True


def merge_equal_state(loop: While, graph: CallGraph) -> bool:
    """Elements that start equal and get equal updates stay equal, so all can read the first of them."""
    leaders = _equal_elements(loop)
    merged = {index for index, leader in enumerate(leaders) if leader != index}
    if not any(merged & used_elements(state_op.result) for state_op in state_ops(loop)):
        return False
    graph.own_callees(loop)
    unpack(loop)
    for state_op in state_ops(loop):
        for read in reads_of(state_op.result):
            read.index = leaders[read.index]
    return True


def _equal_elements(loop: While) -> list[int]:
    """For each element, the first one that always equals it.

    It assumes that elements which start equal stay so, and splits such classes until the body confirms them.
    """
    following, state, numbering = _next_state(loop), state_ops(loop)[0].result, Numbering()
    leaders = _index_of_first_equal(_initial_state(loop) if following else ())
    for _ in range(_MOST_REFINEMENTS):
        if len(set(leaders)) == len(leaders):
            break
        numbers: dict[Value, int] = {}
        keys: dict[Hashable, int] = {}
        for op in loop.body.instructions():
            key: Hashable = op
            if type(op) is GetTupleElement and op.source is state:
                key = leaders[op.index], op.shape
            elif numbering.is_mergeable(op):
                key = numbering.key(op, [numbers[value] for value in op.inputs])
            numbers[op.result] = keys.setdefault(key, len(keys))
        refined = _index_of_first_equal(
            [(leader, numbers[value]) for leader, value in zip(leaders, following)]
        )
        if refined == leaders:
            return leaders
        leaders = refined
    return []


def _index_of_first_equal(keys: Sequence[Hashable]) -> list[int]:
    firsts: dict[Hashable, int] = {}
    return [firsts.setdefault(key, index) for index, key in enumerate(keys)]


def drop_dead_state(loop: While, graph: CallGraph) -> bool:
    """Drops the elements that neither the condition, a side effect nor a user of the result depends on."""
    count = len(_next_state(loop))
    if not count:
        return False
    # After the loop, an element that never changes can be taken from the initial state.
    reads = reads_of(loop.result)
    bypassed = _invariant_elements(loop) - {read.index for read in reads if not is_plain_read(read)}
    if control_edges(loop):
        bypassed = set()
    kept = sorted(_live_elements(loop, used_elements(loop.result) - bypassed))
    if len(kept) == count and not any(read.index in bypassed for read in reads):
        return False
    unpack(loop)
    emit, initial = Emit(loop), loop.initial.owner
    reads = [read for read in reads_of(loop.result) if read.index in bypassed]
    for read, value in zip(reads, elements_of(loop.initial, [read.index for read in reads], emit)):
        replace_read(read, value)
    if len(kept) < count:
        graph.own_callees(loop)
        loop.operands = [emit(Tuple(elements_of(loop.initial, kept, emit)))]
        narrow_root(loop.body, kept)
        erase_if_dead([*loop.body.instructions(), *loop.condition.instructions()], known_effects={})
        for state_op in state_ops(loop):
            narrow(state_op, kept)
        erase_if_dead([initial] if isinstance(initial, HloOp) else [])
    return True


def _live_elements(loop: While, wanted: set[int]) -> set[int]:
    following, states = _next_state(loop), [parameter.result for parameter in state_ops(loop)[:2]]
    inside, effects = (*loop.body.instructions(), *loop.condition.instructions()), {}
    pending: list[Value] = [op.result for op in inside if is_pinned(op, effects) or control_edges(op)]
    pending += (loop.condition.root, *(following[index] for index in wanted))
    live, seen = set(wanted), set[Value]()
    while pending:
        if (value := pending.pop()) not in seen:
            seen.add(value)
            op = value.owner
            if type(op) is GetTupleElement and op.source in states:
                live.add(op.index)
                pending.append(following[op.index])
            elif isinstance(op, HloOp):
                pending += op.inputs
    return live
