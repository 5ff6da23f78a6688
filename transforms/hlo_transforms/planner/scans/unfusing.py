"""Takes the reads and writes of a compiled scan's stacks out of their fusions, and puts rows back in.

    zs' = fusion(zs, x, i)                  z = fusion(x)
                                    =>      zs' = dynamic-update-slice(zs, bitcast(z), i)

The loops then look as they did before XLA, so that the same code finds and rewrites them.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Shape, Value, ops, shape_of
from hlo_dialect.backend_config import drop_from_config
from hlo_dialect.graph import (
    add_control_edges,
    control_predecessors,
    control_successors,
    defining_op,
    is_root,
    remove_control_edges,
    users,
)
from hlo_dialect.ops import Computation, Fusion, HloOp
from hlo_transforms.backends.aliasing import origin_of
from hlo_transforms.kit import replace_uses
from hlo_transforms.kit.fusion_bodies import FusionBuilder, clone_op, is_plain_loop_fusion
from hlo_transforms.kit.overwriting import behind_bitcasts
from hlo_transforms.kit.tuples import is_used_whole, reads_of

from .loops import Loop
from .scope import Scope
from .stacks import direction_of
from .writing import drop_unread

_STATIC_OFFSETS = "dynamic_slice_config"
"""On a GPU, XLA may work out a slice's place from this note and the trip, and ignore its operands."""


class Access(NamedTuple):
    """A fused op that reads or writes one row of an element of a loop's state."""

    fusion: Fusion
    op: ops.DynamicSlice | ops.DynamicUpdateSlice
    direction: int


def is_row_major(shape: Shape) -> bool:
    """Whether each row is one run of bytes, which a bitcast may then view as it likes."""
    return shape.is_array and shape.layout.minor_to_major[-1:] == (0,)


def _moves_one_run(op: ops.DynamicSlice | ops.DynamicUpdateSlice) -> bool:
    """Whether a row has its bytes in the same order by itself as within the stack."""
    whole, row = shape_of(op.source), op.shape if type(op) is ops.DynamicSlice else shape_of(op.inputs[1])
    orders = [[axis for axis in each.layout.minor_to_major if row.dims[axis] > 1] for each in (whole, row)]
    return is_row_major(whole) and orders[0] == orders[1]


def _readers(value: Value) -> Iterator[tuple[object, Value]]:
    """The ops that use a value or a bitcast of it, each with the name that it uses."""
    for user in users(value):
        yield from _readers(user.result) if type(user) is ops.Bitcast else [(user, value)]


def accesses_to(loop: Loop, element: int) -> list[Access] | None:
    """The body's reads and writes of rows of an element, or None if it uses the element in another way."""
    found: list[Access] = []
    readers = (pair for value in loop.inside(element) for pair in _readers(value))
    for fusion, name in readers:
        if fusion is loop.body.root.owner:
            continue
        if type(fusion) is not Fusion or fusion.output_to_operand_aliasing or fusion.sharding:
            return None
        parameters = (p for p in fusion.body.parameters() if fusion.inputs[p.number] is name)
        for op, source in (pair for parameter in parameters for pair in _readers(parameter.result)):
            if type(op) not in (ops.DynamicSlice, ops.DynamicUpdateSlice):
                return None
            assert isinstance(op, ops.DynamicSlice | ops.DynamicUpdateSlice)
            direction = direction_of(loop, op, within=[fusion])
            if not (direction and op.source is source and _moves_one_run(op)):
                return None
            found.append(Access(fusion, op, direction))
    return found


def is_push(loop: Loop, element: int, access: Access) -> bool:
    """Whether the access is a write whose result is the element's next value, and nothing else."""
    fusion, value = access.fusion, behind_bitcasts(loop.following[element])
    writer, index = origin_of(value)
    if writer is not fusion or origin_of(fusion.body.root, index)[0] is not access.op:
        return False
    is_alone = len(list(_readers(value))) == 1 and len(list(_readers(access.op.result))) == len(index)
    return type(access.op) is ops.DynamicUpdateSlice and is_alone


class Unfuser:
    """Edits the two bodies of one scan. The bare ops that it leaves must not outlive the scan's rewrite."""

    def __init__(self, module: ModuleOp):
        self._module = module
        self._row_names: set[str | None] = set()

    def is_row(self, op: HloOp) -> bool:
        """Whether an op, or the one that it replays, computes a row that used to go straight to a stack."""
        return (op.hlo_name or "").removesuffix(".replay") in self._row_names

    def expose_writes(self, loop: Loop, writes: dict[int, Access]) -> None:
        root = defining_op(loop.body.root)
        following, scope = list(root.inputs), Scope(self._module, loop, loop.body.execution_thread)
        for fusion in dict.fromkeys(access.fusion for access in writes.values()):
            own = {element: access for element, access in writes.items() if access.fusion is fusion}
            rows = self._without_writes(fusion, [access.op for access in own.values()])
            for (element, access), row in zip(own.items(), rows):
                stack, index = self._stack_and_index(scope, loop, element, access)
                update = scope(ops.Bitcast(row, scope.one_row(stack)))
                following[element] = scope(ops.DynamicUpdateSlice(stack, update, scope.starts(stack, index)))
        scope.insert_before(root)
        old = list(map(defining_op, root.inputs))
        root.operands = following
        drop_unread(old)

    def _stack_and_index(self, scope: Scope, loop: Loop, element: int, access: Access) -> tuple[Value, Value]:
        counter, stack = (scope(ops.GetTupleElement(loop.state, n)) for n in (loop.counter.element, element))
        return stack, counter if access.direction == 1 else scope.plus(loop.trips - 1, counter, -1)

    def _without_writes(self, fusion: Fusion, writes: Sequence[HloOp]) -> list[Value]:
        """Returns the rows that the fusion wrote, as results of a new one. Other results keep their users."""
        root = defining_op(fusion.body.root)
        outputs = list(root.inputs) if type(root) is ops.Tuple else [root.result]
        kept = {n: value for n, value in enumerate(outputs) if behind_bitcasts(value).owner not in writes}
        results = rebuild(self._module, fusion, [*kept.values(), *(write.inputs[1] for write in writes)])
        if (
            not kept
            and type(made := behind_bitcasts(results[0]).owner) is Fusion
            and made.hlo_name == fusion.hlo_name
        ):
            self._row_names.add(made.hlo_name)
        for read in reads_of(fusion.result) if kept else ():
            if read.index in kept:
                replace_uses(read.result, results[list(kept).index(read.index)])
                drop_unread([read])
        return results[len(kept) :]

    def expose_reads(self, loop: Loop, reads: dict[int, list[Access]]) -> None:
        every = [(element, access) for element, accesses in reads.items() for access in accesses]
        for fusion in dict.fromkeys(access.fusion for _, access in every):
            scope, rows = Scope(self._module, loop, loop.body.execution_thread), dict[HloOp, Value]()
            for element, access in every:
                if access.fusion is fusion:
                    stack, index = self._stack_and_index(scope, loop, element, access)
                    row = scope.read_row(stack, index, scope.one_row(stack))
                    rows[access.op] = scope(ops.Bitcast(row, access.op.shape))
            scope.insert_before(fusion)
            (result,) = rebuild(self._module, fusion, [fusion.body.root], rows.get)
            replace(fusion, result)


def _is_sliced_call(fusion: Fusion) -> bool:
    """A library call with the slices that it reads or writes."""
    return any(type(op) is ops.CustomCall for op in fusion.body.instructions())


def rebuild(
    module: ModuleOp,
    fusion: Fusion,
    outputs: Sequence[Value],
    supplied: Callable[[HloOp], Value | None] = lambda op: None,
) -> list[Value]:
    """Puts a fusion like this one before it, which computes some of its inner values, and returns them.

    `supplied` gives the values outside that are to stand for inner ops.
    """

    def outside(op: HloOp) -> Value | None:
        return fusion.inputs[op.number] if type(op) is ops.Parameter else supplied(op)

    builder, new = FusionBuilder(module), list[HloOp]()
    computed = list(dict.fromkeys(v for v in outputs if outside(defining_op(behind_bitcasts(v))) is None))
    results: dict[Value, Value] = {}
    if computed:
        inner = [builder.copy(v, lambda op: (x := outside(op)) and builder.argument(x)) for v in computed]
        root = inner[0] if len(inner) == 1 else builder.add(ops.Tuple(tuple(inner)))
        new.append(twin := builder.build_like(root, fusion))
        twin.hlo_name = fusion.hlo_name
        new += [ops.GetTupleElement(twin.result, n) for n in range(len(inner)) if len(inner) > 1]
        results = {value: op.result for value, op in zip(computed, new[-len(inner) :])}
    for value in outputs:
        if source := outside(defining_op(behind_bitcasts(value))):
            new.append(ops.Bitcast(source, shape_of(value)))
            results[value] = new[-1].result
    assert fusion.parent is not None
    fusion.parent.insert_ops_before(new, fusion)
    if computed:
        _copy_edges(fusion, new[0])
    return [results[value] for value in outputs]


def _copy_edges(old: HloOp, new: HloOp) -> None:
    add_control_edges((before, new) for before in control_predecessors(old) if before is not new)
    add_control_edges((new, after) for after in control_successors(old))


def replace(op: HloOp, value: Value) -> None:
    remove_control_edges(op)
    replace_uses(op.result, value)
    drop_unread([op])


def run_slices_in_order(body: Computation) -> None:
    """A GPU copies whole rows on another stream. Those become ordinary fusions, which can be replayed."""
    for done in body.instructions():
        if type(done) is not ops.AsyncDone or type(start := done.start.owner) is not ops.AsyncStart:
            continue
        fusion = start.body.root.owner
        if (
            type(fusion) is not Fusion
            or not is_plain_loop_fusion(fusion)
            or len(start.inputs) != len(fusion.inputs)
        ):
            continue
        numbers = [operand.number for value in fusion.inputs if type(operand := value.owner) is ops.Parameter]
        if type(behind_bitcasts(fusion.body.root).owner) in (ops.DynamicSlice, ops.DynamicUpdateSlice):
            twin = clone_op(fusion, [start.inputs[number] for number in numbers])
            twin.hlo_name = fusion.hlo_name
            body.block.insert_op_before(twin, start)
            _copy_edges(start, twin)
            add_control_edges((twin, after) for after in control_successors(done))
            replace(done, twin.result)


def unwrap_library_calls(module: ModuleOp, body: Computation) -> None:
    """Gives the slices around each library call kernels of their own.

    The call would otherwise read them at offsets that XLA has worked out for the old loop's trips.
    """
    for fusion in body.instructions():
        if type(fusion) is Fusion and _is_sliced_call(fusion) and not fusion.output_to_operand_aliasing:
            _unwrap(module, body, fusion)


def _unwrap(module: ModuleOp, body: Computation, fusion: Fusion) -> None:
    made: dict[HloOp, Value] = {each: fusion.inputs[each.number] for each in fusion.body.parameters()}

    def outside(value: Value) -> Value:
        if (op := defining_op(value)) not in made:
            is_bare = type(op) in (ops.CustomCall, ops.Bitcast, ops.Tuple, ops.GetTupleElement)
            twin = op.copy(list(map(outside, op.inputs))) if is_bare else kernel_for(op)
            twin.hlo_name, made[op] = op.hlo_name, twin.result
            body.block.insert_op_before(twin, fusion)
            _copy_edges(fusion, twin)
        return made[op]

    def kernel_for(op: HloOp) -> Fusion:
        builder = FusionBuilder(module)

        def operand(inner: HloOp) -> Value | None:
            is_stored = type(inner) in (ops.Parameter, ops.CustomCall, ops.GetTupleElement)
            return builder.argument(outside(inner.result)) if is_stored else None

        return builder.build_like(builder.copy(op.result, operand), op)

    result = outside(fusion.body.root)
    if type(packed := result.owner) is ops.Tuple:
        for read in reads_of(fusion.result):
            replace(read, packed.inputs[read.index])
    if fusion.parent:
        replace(fusion, result)
    drop_unread([defining_op(result)])


def forget_offsets(op: HloOp) -> None:
    """Drops the static offsets of an op that now runs in another loop. A fusion must own its body."""
    drop_from_config(op, _STATIC_OFFSETS)
    for inner in op.body.instructions() if type(op) is Fusion else ():
        forget_offsets(inner)


def drop_unread_outputs(module: ModuleOp, computation: Computation) -> None:
    """Removes fusions' unread results, such as the zeros for stacks that are gone."""
    for fusion in computation.instructions():
        if type(fusion) is not Fusion or type(root := fusion.body.root.owner) is not ops.Tuple:
            continue
        reads = [read for read in reads_of(fusion.result) if users(read.result) or is_root(read.result)]
        is_narrower = 0 < len({read.index for read in reads}) < len(root.inputs)
        outputs = [root.inputs[read.index] for read in reads]
        are_computed = all(type(behind_bitcasts(value).owner) is not ops.Parameter for value in outputs)
        is_plain = is_plain_loop_fusion(fusion) and len(set(root.inputs)) == len(root.inputs)
        if is_narrower and are_computed and is_plain and not is_used_whole(fusion.result):
            for read, value in zip(reads, rebuild(module, fusion, outputs)):
                remove_control_edges(read)
                replace_uses(read.result, value)
            drop_unread([*reads_of(fusion.result)])


def fuse_into_readers(module: ModuleOp, producer: Fusion) -> None:
    """Computes a row within the plain loop fusions that read it, so that it needs no buffer."""
    readers = list(dict.fromkeys(reader for reader, _ in _readers(producer.result)))
    fusions = [reader for reader in readers if type(reader) is Fusion and is_plain_loop_fusion(reader)]
    if not is_plain_loop_fusion(producer) or producer.shape.is_tuple:
        return
    for fusion in fusions:
        twin = _fused_with(FusionBuilder(module), producer, fusion)
        twin.hlo_name = fusion.hlo_name
        assert fusion.parent is not None
        fusion.parent.insert_op_before(twin, fusion)
        _copy_edges(fusion, twin)
        replace(fusion, twin.result)


def _fused_with(builder: FusionBuilder, producer: Fusion, reader: Fusion) -> Fusion:
    def of_producer(op: HloOp) -> Value | None:
        return builder.argument(producer.inputs[op.number]) if type(op) is ops.Parameter else None

    def of_reader(op: HloOp) -> Value | None:
        if type(op) is not ops.Parameter:
            return None
        if behind_bitcasts(operand := reader.inputs[op.number]) is not producer.result:
            return builder.argument(operand)
        row = builder.copy(producer.body.root, of_producer)
        return row if shape_of(row) is op.shape else builder.add(ops.Bitcast(row, op.shape))

    return builder.build_like(builder.copy(reader.body.root, of_reader), reader)
