"""Lines up the two loops of a scan that is unrolled by a number that does not divide its length.

Each loop leaves the odd steps for its own end. With 7 steps, 3 to a trip:

    forward:   [0 1 2] [3 4 5] 6
    backward:  0 [1 2 3] [4 5 6]

So JAX joins each stack to its odd rows and cuts it anew. Here a backward trip reads a forward
trip's rows as they are, and carries those that it cannot use yet over to the next.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hlo_dialect import Value, ops, shape_of
from hlo_dialect.attributes import Range
from hlo_dialect.graph import defining_op, is_root, users
from hlo_dialect.ops import Computation
from hlo_transforms.kit import replace_uses, restore_order
from hlo_transforms.kit.tuples import reads_of

from .dependence import reached
from .loops import Loop
from .model import ScanModel
from .scope import Scope, Values
from .stacks import direction_of, slices_of
from .writing import drop_unread, put_in_place, remove_loop


class OffsetStack(NamedTuple):
    element: int
    """Its place in the backward loop's state."""
    stack: ops.GetTupleElement
    """As the forward loop leaves it."""
    odd_rows: list[Value]
    is_downwards: bool
    """Whether the backward loop starts with the last rows."""
    left_over: dict[ops.Slice, int]
    """What the odd steps after the backward loop read, each with where their rows start in its source."""


def _unreshaped(value: Value) -> Value:
    while type(view := value.owner) is ops.Reshape and view.source.has_one_use():
        value = view.source
    return value


def _rows(dims: Sequence[int], start: int, limit: int) -> tuple[Range, ...]:
    return Range(start, limit), *(Range(0, size) for size in dims[1:])


def offset_stacks(backward: Loop) -> list[OffsetStack]:
    found = (_offset_stack(backward, element) for element in sorted(backward.invariants))
    return [each for each in found if each]


def _offset_stack(backward: Loop, element: int) -> OffsetStack | None:
    view = defining_op(backward.first[element])
    if type(view) is not ops.Reshape or type(cut := view.source.owner) is not ops.Slice:
        return None
    joined = defining_op(_unreshaped(cut.source))
    directions = {direction_of(backward, op) for op in slices_of(backward, element)}
    if type(joined) is not ops.Concatenate or joined.dimension != 0:
        return None
    if directions not in ({1}, {-1}) or backward.after(element) or view.shape.rank < 2:
        return None
    is_downwards, (trips, steps, *dims) = directions == {-1}, view.shape.dims
    odd_rows = list(joined.inputs)
    main = odd_rows.pop(0 if is_downwards else -1)
    stack, odd = _unreshaped(main).owner, sum(shape_of(rows).dims[0] for rows in odd_rows)
    start = odd if is_downwards else 0
    is_recut = (
        0 < odd < steps
        and shape_of(cut.source).dims == joined.shape.dims == (trips * steps + odd, *dims)
        and tuple(cut.ranges) == _rows(joined.shape.dims, start, start + trips * steps)
    )
    if not (is_recut and type(stack) is ops.GetTupleElement and stack.shape.dims == view.shape.dims):
        return None
    left_over: dict[ops.Slice, int] = {}
    for source in (cut.source, main):
        first = 0 if is_downwards else shape_of(source).dims[0] - odd
        for reader in (user for user in users(source) if user not in (cut, joined)):
            if (
                type(reader) is not ops.Slice
                or not first <= reader.ranges[0].start <= reader.ranges[0].limit <= first + odd
            ):
                return None
            left_over[reader] = first
    is_private = Loop.of(stack.source.owner) and not (is_root(main) or is_root(cut.source))
    return OffsetStack(element, stack, odd_rows, is_downwards, left_over) if is_private else None


def align_unrolled_scans(computation: Computation, model: ScanModel) -> bool:
    """Aligns each such scan, and returns whether there was one. The caller removes the old callees."""
    is_changed = False
    for op in computation.instructions():
        if not (op.parent and (backward := Loop.of(op)) and (stacks := offset_stacks(backward))):
            continue
        # The rows that are left over will come out of the loop, so it must not need them.
        if op not in reached(
            (cut for each in stacks for cut in each.left_over), lambda cut: users(cut.result)
        ):
            _align(backward, stacks, model.scope(backward))
            restore_order(computation.block, chain_effects=False)
            is_changed = True
    return is_changed


def _align(loop: Loop, stacks: list[OffsetStack], scope: Scope) -> None:
    carried = loop.carried_for(loop.effects, results := loop.results())

    def trip(body: Scope, counter: Value, state: Sequence[Value]) -> list[Value]:
        windows, held_next = Values(), list[Value]()
        for each, held in zip(stacks, state[len(carried) :]):
            index = body.plus(loop.trips - 1, counter, -1) if each.is_downwards else counter
            dims, odd = each.stack.shape.dims[1:], shape_of(held).dims[0]
            rows = body.read_row(each.stack.result, index, each.stack.shape.with_dims(dims))
            border = odd if each.is_downwards else dims[0] - odd
            head, tail = (
                body(ops.Slice(rows, _rows(dims, *span))) for span in ((0, border), (border, dims[0]))
            )
            window = body(ops.Concatenate((tail, held) if each.is_downwards else (held, head), 0))
            windows |= {op.result: body.reshaped(window, op.shape) for op in slices_of(loop, each.element)}
            held_next.append(head if each.is_downwards else tail)
        now = dict(enumerate(loop.first)) | dict(zip(carried, state)) | {loop.counter.element: counter}
        following = [loop.following[element] for element in carried]
        made = body.copy_trip(loop, [*following, *loop.effects], now, windows)
        return [*(made[value] for value in following), *held_next]

    odd_rows = [scope(ops.Concatenate(tuple(each.odd_rows), 0)) for each in stacks]
    first = [*(loop.first[element] for element in carried), *odd_rows]
    last = scope.loop(loop, loop.trips, first, trip)
    for each, held in zip(stacks, last[len(carried) :]):
        for cut, first_row in each.left_over.items():
            (start, limit, stride), *others = cut.ranges
            rows = Range(start - first_row, limit - first_row, stride)
            replace_uses(cut.result, scope(ops.Slice(held, (rows, *others), metadata=cut.metadata)))
    (new,) = put_in_place(scope, loop, dict(zip(carried, last)), results)
    cuts = (cut for each in stacks for cut in each.left_over)
    drop_unread([*remove_loop(loop.op, [new]), *cuts, *reads_of(new.result)])
