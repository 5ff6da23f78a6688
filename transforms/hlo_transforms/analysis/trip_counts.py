"""How often a loop runs, and which element of its state counts the trips.

XLA notes both in a compiled loop's `backend_config`. Any other loop is read: its condition compares
one element with a constant, and its body adds a constant to that element.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hlo_dialect import Value, ops, shape_of
from hlo_dialect.backend_config import read_config
from hlo_dialect.ops import HloOp, While
from hlo_transforms.analysis.known_values import known_value, run_on_known

_LONGEST_EXPRESSION = 12
"""The longest chain of ops that is followed. A counter needs fewer, and the limit bounds the search."""
_MOST_TRIPS = 2**63 - 1
"""The largest trip count that XLA can record."""
_MOST_SIMULATED_TRIPS = 128
_MIRRORED = {"LT": "GT", "GT": "LT", "LE": "GE", "GE": "LE", "EQ": "EQ", "NE": "NE"}


class LoopCounter(NamedTuple):
    element: int
    """Its place in the loop's state."""
    values: range
    """What it is at the start of each trip."""


def trip_count(loop: While) -> int | None:
    """How many times the body runs, or None if only running the loop will tell."""
    if (trips := noted_trip_count(loop)) is not None:
        return trips
    counter = counter_of(loop)
    return counter and len(counter.values)


def noted_trip_count(loop: While) -> int | None:
    """What the loop's `backend_config` says, whatever its ops do."""
    return _noted(read_config(loop), "known_trip_count", "n")


def simulated_trip_count(loop: While) -> int | None:
    """Runs a short loop on the integer constants of its state. Its counter may double, for example."""
    state = known_value(loop.initial)
    for trips in range(_MOST_SIMULATED_TRIPS + 1):
        if not (continues := run_on_known(loop.condition, state)):
            return None if continues is None else trips
        state = run_on_known(loop.body, state)
    return None


def runs_at_most_once(loop: While) -> bool:
    """By its trip count, or because the body leaves constants that end the loop."""
    if (trips := trip_count(loop)) is not None:
        return trips <= 1
    continues = run_on_known(loop.condition, run_on_known(loop.body, known_value(loop.initial)))
    return continues is not None and not continues


def counter_of(loop: While) -> LoopCounter | None:
    """The integer that goes from one constant to another in equal steps, and so ends the loop."""
    return _noted_counter(loop) or _derived_counter(loop)


def first_and_step(
    value: Value, counter: LoopCounter, within: Sequence[HloOp] = ()
) -> tuple[int, int] | None:
    """What an integer in a loop's body is on the first trip, and what each trip adds to it.

    For a value inside fusions, `within` names them, the innermost last.
    """
    term = _term(value, tuple(within))
    if term is None or term.element is None:
        return term and (term.offset, 0)
    if term.element != counter.element:
        return None
    return term.scale * counter.values.start + term.offset, term.scale * counter.values.step


def _noted(notes: dict[str, Any] | None, note: str, field: str) -> int | None:
    """None if the note is missing or malformed. A field that is left out is zero."""
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        return int(notes[note].get(field, 0)) if notes else None
    return None


def _noted_counter(loop: While) -> LoopCounter | None:
    notes = read_config(loop)
    first, step = _noted(notes, "known_init_step", "init"), _noted(notes, "known_init_step", "step")
    trips = _noted(notes, "known_trip_count", "n")
    element = _noted(notes, "known_induction_variable", "tuple_index")
    if first is None or not step or trips is None or element is None:
        return None
    shape = dict(loop.shape.leaves()).get((element,))
    if shape is None or not (shape.is_scalar and shape.element.is_integer):
        return None  # An edit by hand has outdated the notes.
    return LoopCounter(element, range(first, first + step * trips, step))


class _Term(NamedTuple):
    """`scale * state[element] + offset`, or the constant `offset` if there is no element."""

    element: int | None
    offset: int
    scale: int = 1


_Callers = tuple[HloOp, ...]
"""The fusions and calls through which a value was reached, the innermost last."""


def _source(value: Value, callers: _Callers) -> tuple[HloOp | None, _Callers]:
    """The op that computes a value, seen through copies, shardings, tuples, fusions and calls."""
    elements: list[int] = []
    while isinstance(op := value.owner, HloOp):
        match op:
            case ops.Copy() | ops.CustomCall(target="Sharding"):
                value = op.inputs[0]
            case ops.Fusion() | ops.Call():
                value, callers = op.callees[0].root, (*callers, op)
            case ops.Parameter() if callers:
                value, callers = callers[-1].inputs[op.number], callers[:-1]
            case ops.GetTupleElement() if callers or type(op.source.owner) is not ops.Parameter:
                value, elements = op.source, [*elements, op.index]
            case ops.Tuple() if elements:
                value = op.inputs[elements.pop()]
            case _:
                return (None if elements else op), callers
    return None, callers


def _term(value: Value, callers: _Callers = (), depth: int = 0) -> _Term | None:
    op, callers = _source(value, callers)
    if op is None or not (op.shape.is_scalar and op.shape.element.is_integer) or depth > _LONGEST_EXPRESSION:
        return None
    match op:
        case ops.Constant() if not op.literal.is_elided:
            return _Term(None, op.literal.values()[0])
        case ops.GetTupleElement():
            return _Term(op.index, 0)
        case ops.Add() | ops.Subtract():
            a, b = (_term(operand, callers, depth + 1) for operand in op.inputs)
            sign = 1 if type(op) is ops.Add else -1
            if a and b and b.element is None:
                return a._replace(offset=a.offset + sign * b.offset)
            if a and b and a.element is None:
                return _Term(b.element, a.offset + sign * b.offset, sign * b.scale)
        case _:
            pass
    return None


def _element(packed: Value, index: int) -> _Term | None:
    op, callers = _source(packed, ())
    return _term(op.inputs[index], callers) if type(op) is ops.Tuple else None


def _start_and_step(loop: While, term: _Term | None) -> tuple[int, int] | None:
    """A term's value before the first trip, and what each trip adds to it."""
    if term is None or term.element is None:
        return term and (term.offset, 0)
    first, following = _element(loop.initial, term.element), _element(loop.body.root, term.element)
    is_stepped = following and (following.element, following.scale, term.scale) == (term.element, 1, 1)
    if first and first.element is None and following and is_stepped:
        return first.offset + term.offset, following.offset
    return None


def _derived_counter(loop: While) -> LoopCounter | None:
    test, callers = _source(loop.condition.root, ())
    if type(test) is not ops.Compare:
        return None
    terms = [_term(operand, callers) for operand in test.inputs]
    left, right = (_start_and_step(loop, term) for term in terms)
    if not (left and right) or bool(left[1]) == bool(right[1]):
        return None
    counted, (start, step), (bound, _), direction = terms[0], left, right, str(test.direction)
    if not step:
        counted, (start, step), (bound, _), direction = terms[1], right, left, _MIRRORED[direction]
    trips = _trips(start, step, direction, bound)
    if trips is None or trips > _MOST_TRIPS or counted is None or counted.element is None:
        return None
    first, element = start - counted.offset, shape_of(test.inputs[0]).element
    ends = (start, first, start + trips * step, first + trips * step)
    wraps_around = not all(end in element.integer_range for end in ends)
    return None if wraps_around else LoopCounter(counted.element, range(first, first + trips * step, step))


def _trips(start: int, step: int, direction: str, bound: int) -> int | None:
    """How many steps are taken while `counter <direction> bound` holds."""
    if step < 0:
        return _trips(-start, -step, _MIRRORED[direction], -bound)
    if direction in ("LT", "LE"):
        return max(0, -((start - bound - (direction == "LE")) // step))
    if direction == "NE" and bound >= start and (bound - start) % step == 0:
        return (bound - start) // step
    return None
