"""Moves an optimizer's update of stacked weights into the loop that computes their gradient.

    loop:   gs[i] = g                          loop:   ws[i] = ws[i] - 0.1 * g
    after:  ws = ws - 0.1 * gs         =>

The stacked gradient then never exists. That only pays if every result can be written over a donated
parameter, which nothing may read afterwards: XLA would otherwise copy it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Value, entry_computation, ops
from hlo_dialect.errors import counted
from hlo_dialect.graph import control_edges, defining_op, is_root, users
from hlo_dialect.module import uncalled_computations
from hlo_dialect.ops import HloOp, While, is_sharding_hint
from hlo_transforms.analysis.donation import donated_results
from hlo_transforms.kit import replace_uses, restore_order
from hlo_transforms.kit.call_graph import remove_dead_computations
from hlo_transforms.kit.tuples import reads_of
from hlo_transforms.sizes import format_bytes

from .dependence import operand_ops, reached
from .loops import Loop
from .model import UncompiledModel
from .scope import Scope, Values
from .stacks import direction_of, push_onto, slices_of
from .writing import drop_unread, put_in_place, remove_loop

_MAY_SHARE_BUFFERS = (
    ops.Reshape,
    ops.Transpose,
    ops.Copy,
    ops.Tuple,
    ops.OptimizationBarrier,
    ops.CustomCall,
)
"""Their results may turn out to be their operands' buffers."""


class MovedConsumers(NamedTuple):
    """What was done to one loop."""

    loop: While
    stacks: int
    bytes_saved: int

    def __str__(self) -> str:
        stacks = counted(self.stacks, "stack")
        return f"updates parameters in place, without {stacks} of {format_bytes(self.bytes_saved)}"


class _Update(NamedTuple):
    element: int
    write: ops.DynamicUpdateSlice
    """The stack's place in the state, and the op that writes a row of it."""
    ops: list[HloOp]
    """They compute each row of the results from the same row of their operands."""
    targets: dict[Value, Value]
    """For each result, the parameter that it is written over."""


def move_consumers_in(module: ModuleOp) -> list[MovedConsumers]:
    """Moves the updates of a program as written. Call it before `checkpoint_scans` takes the loops apart."""
    entry, moved = entry_computation(module), list[MovedConsumers]()
    uncalled = uncalled_computations(module)
    model = UncompiledModel(module)
    if any(map(control_edges, entry.instructions())):
        return []
    for op in entry.instructions():
        if (loop := Loop.of(op)) and (updates := _Finder(module, loop).updates()):
            size = sum(model.bytes_of(update.write.result) for update in updates)
            moved.append(MovedConsumers(_rewrite(loop, updates, model.scope(loop)), len(updates), size))
            restore_order(entry.block, chain_effects=False)
    if moved:
        remove_dead_computations(module, uncalled)
    return moved


def _is_row_wise(op: HloOp) -> bool:
    if type(op) is ops.Broadcast:
        return 0 not in op.dimensions
    is_plain = is_sharding_hint(op) or (op.is_elementwise and not op.sharding)
    return is_plain and op.shape.rank > 0 and not op.has_side_effect


def _sliced_operands(op: HloOp) -> list[HloOp]:
    operands = operand_ops(op) if _is_row_wise(op) and type(op) is not ops.Broadcast else []
    return [operand for operand in operands if operand.shape.rank]


class _Finder:
    def __init__(self, module: ModuleOp, loop: Loop):
        self._loop = loop
        self._donated = {new: old for new, old in donated_results(module).items() if new.type == old.type}
        self._order = entry_computation(module).instructions()
        self._earlier = reached([loop.op], operand_ops)
        self._later = reached([loop.op], lambda op: users(op.result))

    def updates(self) -> list[_Update]:
        return [update for element in self._loop.results() if (update := self._update_from(element))]

    def _update_from(self, element: int) -> _Update | None:
        loop = self._loop
        if not (write := push_onto(loop, element)):
            return None
        reads = set(map(defining_op, loop.after(element)))

        def row_wise_users(op: HloOp) -> list[HloOp]:
            return [
                user for user in users(op.result) if isinstance(user, HloOp) and op in _sliced_operands(user)
            ]

        consumers = reached(reads, row_wise_users)
        results = [op for op in consumers if is_root(op.result) or not consumers.issuperset(users(op.result))]
        if not all(op.result in self._donated and op not in reads for op in results):
            return None
        every = reached(consumers, _sliced_operands)
        inside = {op for op in every if _is_row_wise(op)}
        if any(x in self._later and x not in consumers for op in inside for x in operand_ops(op)):
            return None
        targets: Values = {op.result: self._donated[op.result] for op in self._order if op in results}
        update = _Update(element, write, [op for op in self._order if op in inside], targets)
        return update if all(self._is_free(target, update) for target in targets.values()) else None

    def _is_free(self, target: Value, update: _Update) -> bool:
        """Whether nothing reads a row of a parameter after the trip that updates that row."""
        loop, inside = self._loop, set(update.ops)
        for reader in (user for user in users(target) if isinstance(user, HloOp)):
            if reader in inside:
                # What the update computes from the parameter alone must not be needed whole as well.
                prepared = reached([reader], lambda op: users(op.result)) & inside - self._later
                if not all(inside.issuperset(users(op.result)) for op in prepared):
                    return False
            elif reader not in self._earlier:
                return False
            elif reader is loop.op.initial.owner:
                places = [element for element, value in enumerate(loop.first) if value is target]
                if not all(self._reads_own_row(element, update) for element in places):
                    return False
            elif type(reader) in _MAY_SHARE_BUFFERS and not _only_lends_to_loop(reader, target):
                return False
        return not is_root(target)

    def _reads_own_row(self, element: int, update: _Update) -> bool:
        loop = self._loop
        if element not in loop.invariants or loop.after(element):
            return False
        directions = {direction_of(loop, op) for op in slices_of(loop, element)}
        return directions == {direction_of(loop, update.write)}


def _only_lends_to_loop(packed: HloOp, value: Value) -> bool:
    """Whether a tuple is a loop's first state, and the value does not come out of that loop again."""
    loops = list(map(Loop.of, users(packed.result)))
    places = [element for element, each in enumerate(packed.inputs) if each is value]
    return all(
        loop and element in loop.invariants and not loop.after(element)
        for loop in loops
        for element in places
    )


def _through_barrier(body: Scope, values: Sequence[Value]) -> list[Value]:
    barrier = body(ops.OptimizationBarrier(body(ops.Tuple(tuple(values)))))
    return [body(ops.GetTupleElement(barrier, number)) for number in range(len(values))]


def _rewrite(loop: Loop, updates: list[_Update], scope: Scope) -> While:
    results = [n for n in loop.results() if all(update.element != n for update in updates)]
    carried = loop.carried_for([*loop.effects, *(update.write.update for update in updates)], results)
    targets = {result: target for update in updates for result, target in update.targets.items()}

    def trip(body: Scope, counter: Value, state: Sequence[Value]) -> list[Value]:
        stacks = dict(zip(targets.values(), state[len(carried) :]))
        now = {element: stacks.get(value, value) for element, value in enumerate(loop.first)}
        now |= dict(zip(carried, state)) | {loop.counter.element: counter}
        wanted = [*(loop.following[element] for element in carried), *(each.write.update for each in updates)]
        made = body.copy_trip(loop, [*wanted, *loop.effects], now, {})
        # XLA writes in place only if it can tell that all else that reads the old rows comes first.
        passed = _through_barrier(body, [*(made[value] for value in wanted), *stacks.values()])
        stacks = dict(zip(stacks, passed[len(wanted) :]))
        for update, row in zip(updates, passed[len(carried) :]):
            is_upwards = direction_of(loop, update.write) == 1
            index = counter if is_upwards else body.plus(loop.trips - 1, counter, -1)
            rows = _updated_rows(body, update, dict.fromkeys(loop.after(update.element), row), stacks, index)
            for target, new in zip(update.targets.values(), _through_barrier(body, rows)):
                stacks[target] = body.write_row(stacks[target], new, index)
        return [*passed[: len(carried)], *stacks.values()]

    last = scope.loop(loop, loop.trips, [*(loop.first[n] for n in carried), *targets.values()], trip)
    (new,) = put_in_place(scope, loop, dict(zip(carried, last)), results)
    for result, value in zip(targets, last[len(carried) :]):
        replace_uses(result, value)
    drop_unread(list(map(defining_op, targets)), kept=loop.op)
    drop_unread([*remove_loop(loop.op, [new]), *reads_of(new.result)])
    return new


def _updated_rows(body: Scope, update: _Update, rows: Values, stacks: Values, index: Value) -> list[Value]:
    for op in update.ops:
        for operand in _sliced_operands(op):
            if (whole := operand.result) not in rows:
                one_row = operand.shape.with_dims((1, *operand.shape.dims[1:]))
                rows[whole] = body.read_row(stacks.get(whole, whole), index, one_row)
        operands = op.inputs if type(op) is ops.Broadcast else [rows.get(value, value) for value in op.inputs]
        rows[op.result] = body(op.copy(operands, op.shape.with_dims((1, *op.shape.dims[1:]))))
    return [rows[result] for result in update.targets]
