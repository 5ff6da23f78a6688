"""A while op seen element by element, and the part of its body that some values need."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property

from hlo_dialect import Value, ops
from hlo_dialect.effects import has_side_effects, is_pinned
from hlo_dialect.graph import defining_op, is_root, users
from hlo_dialect.ops import Computation, HloOp, While
from hlo_transforms.analysis.trip_counts import LoopCounter, counter_of
from hlo_transforms.kit.inlining import can_splice
from hlo_transforms.kit.loops import unchanged_elements
from hlo_transforms.kit.tuples import is_used_whole, reads_of


class Loop:
    """A while op that counts from 0, and whose state is a tuple that is only taken apart and put together."""

    def __init__(self, op: While, counter: LoopCounter):
        self.op, self.body, self.counter, self.trips = op, op.body, counter, len(counter.values)
        self.counter_type = op.shape.elements[counter.element].element
        self.state = op.body.parameters()[0].result
        self.following = defining_op(op.body.root).inputs
        """The state that a trip leaves."""
        self.invariants = unchanged_elements(op)

    @staticmethod
    def of(op: object) -> "Loop | None":
        if type(op) is not While or {type(op.initial.owner), type(op.body.root.owner)} != {ops.Tuple}:
            return None
        holders = [op, *op.body.parameters(), *op.condition.parameters()]
        if any(is_used_whole(holder.result) or holder.sharding for holder in holders):
            return None
        if op.frontend_attributes or not can_splice(op.body) or _effects_in(op.condition):
            return None
        if '"dynamic_variables":[{' in op.backend_config:  # These notes name elements by their places.
            return None
        counter = counter_of(op)
        is_plain = counter and (counter.values.start, counter.values.step) == (0, 1) and counter.values
        return Loop(op, counter) if counter and is_plain and op.body.root.has_one_use() else None

    @property
    def first(self) -> tuple[Value, ...]:
        return tuple(defining_op(self.op.initial).inputs)

    @cached_property
    def effects(self) -> list[Value]:
        """The results of the ops that must run on each trip, whether or not anything uses them."""
        return _effects_in(self.body)

    def element_of(self, value: Value) -> int | None:
        """Which element of the state a value in the body is."""
        read = value.owner
        return read.index if type(read) is ops.GetTupleElement and read.source is self.state else None

    def inside(self, element: int) -> list[Value]:
        """The body's names for an element."""
        return [read.result for read in reads_of(self.state) if read.index == element]

    def after(self, element: int) -> list[Value]:
        """The names that are in use for an element of the result."""
        reads = (read.result for read in reads_of(self.op.result) if read.index == element)
        return [value for value in reads if users(value) or is_root(value)]

    def results(self) -> list[int]:
        return [element for element in range(len(self.following)) if self.after(element)]

    def carried_for(self, wanted: Iterable[Value], results: Iterable[int] = ()) -> list[int]:
        """The changing elements that must go from trip to trip, to compute values and final elements."""
        fixed = {*self.invariants, self.counter.element}
        carried = set(results) - fixed
        pending, seen = [*wanted, *(self.following[element] for element in carried)], set[HloOp]()
        while pending:
            found = needed_ops(pending, seen.__contains__)
            seen.update(found)
            reached = {self.element_of(op.result) for op in found}
            new = {element for element in reached if element is not None} - fixed - carried
            carried |= new
            pending = [self.following[element] for element in new]
        return sorted(carried)

    def first_needed_for(self, results: list[int]) -> list[Value]:
        """The parts of the first state that some final elements, and the loop's effects, depend on."""
        carried = self.carried_for(self.effects, results)
        read = needed_ops([*self.effects, *(self.following[element] for element in carried)])
        elements, first = {*results, *carried, *(self.element_of(op.result) for op in read)}, self.first
        return [value for n, value in enumerate(first) if n in elements and n != self.counter.element]


def _effects_in(computation: Computation) -> list[Value]:
    every = computation.instructions()
    return [op.result for op in every if has_side_effects(op) or (is_pinned(op) and not users(op.result))]


def needed_ops(wanted: Iterable[Value], is_given: Callable[[HloOp], bool] = lambda op: False) -> set[HloOp]:
    """The ops that compute some values. Of an inner loop's first state, only what matters to them counts."""
    found: set[HloOp] = set()
    pending, loop_of = list(wanted), cache(Loop.of)
    while pending:
        results: dict[Loop, list[int]] = {}
        while pending:
            op = defining_op(pending.pop())
            if op in found or is_given(op):
                continue
            found.add(op)
            if inner := loop_of(op.source.owner if type(op) is ops.GetTupleElement else op):
                found.add(inner.op)
                results.setdefault(inner, []).extend([op.index] if type(op) is ops.GetTupleElement else [])
            else:
                pending += op.inputs
        pending = [value for inner, elements in results.items() for value in inner.first_needed_for(elements)]
    return found
