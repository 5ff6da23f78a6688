"""Drops what XLA has noted about a loop, where the passes have made it untrue.

    while(...), backend_config={"known_trip_count":{"n":"8"}, ...}
    dynamic-slice(stack, i), backend_config={"dynamic_slice_config":{"byte_stride":"4096", ...}}

XLA trusts these notes over the ops. It runs such a loop eight times without asking the condition, and on a
GPU it copies such a slice without reading the index. A note stays if it stands beside the same arithmetic as
in XLA's own module.
"""

from collections.abc import Hashable, Iterator

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Value, entry_computation, ops
from hlo_dialect.backend_config import drop_from_config
from hlo_dialect.graph import defining_op
from hlo_dialect.ops import Computation, HloOp, While
from hlo_transforms.analysis.trip_counts import counter_of, noted_trip_count
from hlo_transforms.kit.numbering import Numbering

_NOTES = ("known_trip_count", "known_init_step", "known_induction_variable", "dynamic_slice_config")
_SLICES = (ops.DynamicSlice, ops.DynamicUpdateSlice)
_DEEPEST_EXPRESSION = 24
"""The arithmetic of a counter or an index is shorter, and the limit keeps the search cheap."""

_Callers = tuple[HloOp, ...]
"""The ops through which a computation was reached, the innermost last."""


class LoopNotes:
    """Made from XLA's own module, before the passes."""

    def __init__(self, module: ModuleOp):
        self._numbering = Numbering()
        self._numbers: dict[Hashable, int] = {}
        self._expressions: dict[Hashable, int] = {}
        self._true_notes = {self._note_key(*place) for place in _noted_ops(entry_computation(module), ())}

    def drop_stale(self, module: ModuleOp) -> None:
        self._numbering.forget_callees()
        self._expressions.clear()
        for op, callers in list(_noted_ops(entry_computation(module), ())):
            if self._note_key(op, callers) not in self._true_notes:
                _drop_notes(op)

    def _note_key(self, op: HloOp, callers: _Callers) -> Hashable:
        if type(op) is While:
            counter = counter_of(op)
            counted = counter and self._element(op, counter.element, callers)
            return op.backend_config, counted, self._expression(op.condition.root, (*callers, op))
        indices = op.inputs[1 if type(op) is ops.DynamicSlice else 2 :]
        starts = tuple(self._expression(index, callers) for index in indices)
        return op.backend_config, op.shape, tuple(op.input_shapes), starts

    def _expression(
        self, value: Value, callers: _Callers, within: tuple[Hashable, ...] = (), depth: int = 0
    ) -> int:
        """A number that is equal for values that are computed alike, however their ops are fused or copied.

        `within` holds the elements of loop states that are being described, so that a cycle ends.
        """
        if (place := (value, callers, within)) not in self._expressions:
            op, callers, element = _source(value, callers)
            if element is not None and callers and type(loop := callers[-1]) is While:
                key = self._element(loop, element, callers[:-1], within, depth)
            elif depth > _DEEPEST_EXPRESSION or not op.shape.is_array or (op.inputs and op.shape.size > 1):
                key = op.opcode, op.shape, element
            else:
                inputs = [self._expression(each, callers, within, depth + 1) for each in op.inputs]
                key = self._numbering.key(op, inputs)
            self._expressions[place] = self._numbers.setdefault(key, len(self._numbers))
        return self._expressions[place]

    def _element(
        self, loop: While, index: int, callers: _Callers, within: tuple[Hashable, ...] = (), depth: int = 0
    ) -> Hashable:
        """An element of a loop's state is known by its first value and its next, and not by its place."""
        if (loop, index) in within:
            return within.index((loop, index))
        within = (*within, (loop, index))
        ends = (loop.initial, callers), (loop.body.root, (*callers, loop))
        nesting = sum(type(caller) is While for caller in callers)
        parts: list[Hashable] = [nesting]
        for packed, around in ends:
            op, around, _ = _source(packed, around)
            is_plain = type(op) is ops.Tuple and index < len(op.inputs)
            parts.append(self._expression(op.inputs[index], around, within, depth + 1) if is_plain else None)
        return tuple(parts)


def _noted_ops(computation: Computation, callers: _Callers) -> Iterator[tuple[HloOp, _Callers]]:
    for op in computation.instructions():
        if type(op) in (While, *_SLICES) and any(note in op.backend_config for note in _NOTES):
            yield op, callers
        for callee in op.callees if op.callee_fields else ():
            yield from _noted_ops(callee, (*callers, op))


def _source(value: Value, callers: _Callers) -> tuple[HloOp, _Callers, int | None]:
    """The op behind copies, tuples and calls. The index is set if the value is an element of a parameter."""
    indices: list[int] = []
    while True:
        match op := defining_op(value):
            case ops.Copy() | ops.Bitcast() | ops.Reshape() if op.shape.is_tuple or _keeps_element_type(op):
                value = op.inputs[0]
            case ops.GetTupleElement():
                value, indices = op.source, [*indices, op.index]
            case ops.Tuple() if indices:
                value = op.inputs[indices.pop()]
            case ops.Fusion() | ops.Call():
                value, callers = op.callees[0].root, (*callers, op)
            case ops.Parameter() if callers and type(callers[-1]) in (ops.Fusion, ops.Call, ops.AsyncStart):
                value, callers = callers[-1].inputs[op.number], callers[:-1]
            case _:
                return op, callers, indices[-1] if indices and type(op) is ops.Parameter else None


def _keeps_element_type(op: HloOp) -> bool:
    return op.shape.element is op.input_shapes[0].element


def _drop_notes(op: HloOp) -> None:
    """A pass that builds a loop may write true notes of its own. They stay if its ops bear them out."""
    written = op.backend_config
    noted, trips = (counter_of(op), noted_trip_count(op)) if type(op) is While else (None, None)
    drop_from_config(op, *_NOTES)
    if type(op) is While and noted and counter_of(op) == noted and trips == len(noted.values):
        op.backend_config = written
