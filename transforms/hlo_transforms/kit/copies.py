"""Inserts the copies that a module needs once its values are buffers.

    d = dynamic-update-slice(x, u, i)            c = copy(x)
    n = negate(x)                         ->     d = dynamic-update-slice(c, u, i)
                                                 n = negate(x)

`Storage` finds the buffers that should share an address and cannot. One side of each such pair is an
operand or the result of a computation, and that side is replaced by a copy.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Header, Layout, Value, entry_computation, shape_of
from hlo_dialect.collector import collector_paused
from hlo_dialect.graph import add_control_edges
from hlo_dialect.module import callees_first, calling_ops
from hlo_dialect.ops import AsyncStart, Computation, Conditional, Copy, HloOp, Parameter, Tuple, While
from hlo_dialect.shapes import ShapeIndex, commas
from hlo_transforms import reporting
from hlo_transforms.analysis import Buffer, Dataflow, Storage, in_place_writes
from hlo_transforms.analysis.dataflow import CALLERS
from hlo_transforms.analysis.hazards import borrowed_outputs, races
from hlo_transforms.kit.editing import erase_if_dead
from hlo_transforms.kit.emit import Emit
from hlo_transforms.kit.tuples import elements_of, emit_after

_MOST_COPIES = 2
"""At one site. A loop that swaps two arrays needs two: it must save both before it overwrites either."""


class _Site(NamedTuple):
    """An array among the operands of an op, or in the result of a computation."""

    user: HloOp | Computation
    path: ShapeIndex
    """For an op, it starts with the operand's number."""


@collector_paused()
def insert_copies(module: ModuleOp) -> bool:
    """Makes in-place writes safe, and gives each output a buffer of its own. Returns whether it had to.

    The ops keep their order. Without a schedule, control edges keep reads before in-place writes.
    """
    copies: Counter[_Site] = Counter()
    while True:
        storage = Storage(Dataflow(module))
        sites = [site for site in dict.fromkeys(_unsafe_sites(storage)) if copies[site] < _MOST_COPIES]
        if not (sites := sites or [site for site in _tied_branch_results(storage) if not copies[site]]):
            break
        copies.update(sites)
        paths: dict[HloOp | Computation, list[ShapeIndex]] = {}
        for user, path in sites:
            paths.setdefault(user, []).append(path)
        for user, its_paths in paths.items():
            reporting.explain(partial(_explanation, user, its_paths))
            _copy_operands(user, its_paths) if isinstance(user, HloOp) else _copy_results(user, its_paths)
    edges = [] if Header(module).is_scheduled else list(races(storage))
    add_control_edges(edges)
    if edges:
        reporting.explain(
            lambda: "\n".join(
                f"copy-insertion: {a.display_name} must read before {b.display_name} writes" for a, b in edges
            )
        )
    return bool(copies or edges)


def _explanation(user: HloOp | Computation, paths: list[ShapeIndex]) -> str:
    places = ", ".join(f"{{{commas(path)}}}" for path in paths)
    if isinstance(user, HloOp):
        name = user.display_name
        return f"copy-insertion: {name} may not write over its operands at {places}, and gets copies"
    return f"copy-insertion: the results of {user.sym_name} at {places} need buffers of their own"


def insert_layout_copies(module: ModuleOp) -> None:
    """Inside a fusion an op reads any layout. Outside, most need their operands laid out as their result."""
    for computation in _editable_computations(module):
        for op in computation.instructions():
            if op.keeps_layout and op.shape.is_array:
                operands = tuple(_laid_out_for(op, value) for value in op.inputs)
                if operands != op.inputs:
                    op.operands = operands


def _laid_out_for(op: HloOp, operand: Value) -> Value:
    shape, order = shape_of(operand), op.shape.layout.minor_to_major
    if shape.rank != len(order) or shape.layout.minor_to_major == order:
        return operand
    copy = Copy(operand)
    copy.shape = shape.with_layout(Layout(order))
    return Emit(op)(copy)


def _editable_computations(module: ModuleOp) -> list[Computation]:
    """Those whose values are buffers, except the bodies of async-starts, which must stay single ops."""
    every = callees_first([entry_computation(module)], through=CALLERS)
    wrapped = {op.body for computation in every for op in calling_ops(computation) if type(op) is AsyncStart}
    return [computation for computation in every if computation not in wrapped]


def _unsafe_sites(storage: Storage) -> Iterator[_Site]:
    flow = storage.flow
    if not storage.unmet:  # This comes last, as the other copies may give an output its own buffer.
        yield from (_Site(flow.entry, path) for path in borrowed_outputs(storage))
        return
    for computation in _editable_computations(flow.module):
        for op in flow.instructions[computation]:
            yield from (_Site(op, path) for path in _unsafe_operands(op, storage))
        yield from (_Site(computation, path) for path in _unsafe_results(computation, storage))
    yield from (_Site(flow.entry, path) for path in _unsafe_outputs(storage))


def _unsafe_operands(op: HloOp, storage: Storage) -> list[ShapeIndex]:
    """The operands that the op would write over although they are read-only or still needed."""
    flow = storage.flow
    if type(op) is While and (repeated := _repeated_initial_state(op, storage)):
        return [(0, *path) for path in repeated]
    unsafe = [(old, new) for new in flow.defined[op] for old in new.overwrites if (old, new) in storage.unmet]
    if not unsafe:
        return []
    if type(op) is While:
        return [(0, *new.index) for _, new in unsafe]
    if type(op) not in CALLERS:
        writes = in_place_writes(op)
        return [(writes[new.index].number, *writes[new.index].path) for _, new in unsafe]
    overwritten = {old for old, _ in unsafe}
    return [
        (number, *path)
        for number, value in enumerate(op.inputs)
        for path, _ in shape_of(value).leaves()
        if flow.buffer(value, path) in overwritten
    ]


def _repeated_initial_state(loop: While, storage: Storage) -> list[ShapeIndex]:
    """The elements that the body cannot update, as they start in the same buffer as another."""
    flow = storage.flow
    state, result = flow.parameters[loop.body][0], flow.results[loop.body]
    first = {path: flow.buffer(loop.initial, path) for path, _ in loop.shape.leaves()}
    counts = Counter(first.values())
    repeated = (path for path, buffer in first.items() if counts[buffer] > 1)
    return [path for path in repeated if (state.at(path), result.at(path)) in storage.unmet]


def _unsafe_results(computation: Computation, storage: Storage) -> Iterator[ShapeIndex]:
    """The results that cannot be written where they must end up: in a loop's next state, or in the caller."""
    flow = storage.flow
    for caller in flow.callers[computation]:
        if type(caller) is While and _repeated_initial_state(caller, storage):
            continue  # The copies before the loop may be enough.
        for path, _ in shape_of(computation.root).leaves():
            result = flow.results[computation].at(path)
            if type(caller) is not While:
                is_unsafe = (result, flow.buffer(caller.result, path)) in storage.unmet
            else:
                state = flow.parameters[computation][0]
                is_unsafe = caller.body is computation and (state.at(path), result) in storage.unmet
            if is_unsafe:
                yield path


def _tied_branch_results(storage: Storage) -> Iterator[_Site]:
    """Branches that return different arguments tie those to one address, and the conflict shows elsewhere."""
    flow = storage.flow
    contested = {storage.sharing(buffer)[0] for pair in storage.unmet for buffer in pair}
    for branch, its_callers in flow.callers.items() if contested else ():
        if any(type(caller) is Conditional for caller in its_callers):
            for path, _ in shape_of(branch.root).leaves():
                result = flow.results[branch].at(path)
                if type(result.op) is Parameter and storage.sharing(result)[0] in contested:
                    yield _Site(branch, path)


def _unsafe_outputs(storage: Storage) -> Iterator[ShapeIndex]:
    """The outputs that cannot take their donor's buffer, and the other outputs that still lie in it."""
    flow = storage.flow
    parameters, result = flow.parameters[flow.entry], flow.results[flow.entry]
    contested: set[Buffer] = set()
    for output, (number, path), _ in Header(flow.module).input_output_alias:
        for index, _ in result.at(output).shape.leaves():  # A whole tuple may be aliased.
            donor = parameters[number].at((*path, *index))
            if (donor, result.at((*output, *index))) in storage.unmet:
                contested.add(storage.sharing(donor)[0])
                yield (*output, *index)
    yield from (path for path, _ in result.shape.leaves() if storage.sharing(result.at(path))[0] in contested)


def _copy_operands(op: HloOp, paths: list[ShapeIndex]) -> None:
    old = op.inputs
    op.operands = _elements_with_copies(old, paths, Emit(op))
    erase_if_dead(value.owner for value in old if isinstance(value.owner, HloOp))


def _copy_results(computation: Computation, paths: list[ShapeIndex]) -> None:
    """The copies come last, after every read of the buffers that they are written to."""
    old = computation.root.owner
    computation.root = _with_copies(computation.root, paths, emit_after(computation.instructions()[-1]))
    new = computation.root.owner
    if isinstance(old, HloOp) and isinstance(new, HloOp) and erase_if_dead([old]):
        new.hlo_name = old.hlo_name


def _with_copies(value: Value, paths: Collection[ShapeIndex], emit: Emit) -> Value:
    """An equal value in which the arrays at these paths are copies."""
    if () in paths:
        return emit(Copy(value))
    elements = elements_of(value, range(len(shape_of(value).elements)), emit)
    return emit(Tuple(_elements_with_copies(elements, paths, emit)))


def _elements_with_copies(
    elements: tuple[Value, ...], paths: Collection[ShapeIndex], emit: Emit
) -> tuple[Value, ...]:
    within: dict[int, list[ShapeIndex]] = {}
    for path in paths:
        within.setdefault(path[0], []).append(path[1:])
    return tuple(
        _with_copies(value, within[index], emit) if index in within else value
        for index, value in enumerate(elements)
    )
