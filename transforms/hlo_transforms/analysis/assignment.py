"""A model of XLA's buffer assignment: where each buffer lies, and how much memory that takes.

1. Buffers that must share an address (in-place writes, loop state, donations) form one alias set.
2. Arguments, constants and outputs each get an allocation of their own.
3. From the largest down, temporaries move into output buffers that are idle for long enough.
4. The rest go to the heap of their memory space, where a result takes over a dying operand's block if it can.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Header, Shape, entry_computation
from hlo_dialect.attributes import InputBuffer
from hlo_dialect.collector import collector_paused
from hlo_dialect.ops import HloOp
from hlo_dialect.shapes import ShapeIndex
from hlo_transforms.analysis.dataflow import Buffer, Dataflow
from hlo_transforms.analysis.dependencies import post_order
from hlo_transforms.analysis.flat_schedule import AliasSet, FlatSchedule
from hlo_transforms.analysis.heap import Span, allocator_times, pack_heap
from hlo_transforms.analysis.liveness import Liveness, SizeFunction
from hlo_transforms.analysis.output_reuse import OutputBuffers
from hlo_transforms.analysis.storage import Storage
from hlo_transforms.backends import DEVICE_MEMORY, HOST_MEMORY, buffer_bytes

Kind = Literal["argument", "constant", "output", "temporary"]


class PlacedBuffer(NamedTuple):
    op: HloOp
    index: ShapeIndex  # pyright: ignore[reportIncompatibleMethodOverride]
    shape: Shape
    size: int
    start: int
    end: int
    """The first and the last step at which it is live, in `BufferAssignment.schedule`."""
    kind: Kind
    """The kind of its allocation. A temporary that lies in an output buffer is an "output"."""
    allocation: int
    """0 is the heap of its memory space."""
    offset: int
    is_handed_over: bool
    """The op at step `end` writes over it, so at that step its bytes count as that op's result."""
    memory_space: int = DEVICE_MEMORY
    alias_set: int = 0
    """The same for the buffers that must share an address, such as an array and its update in place."""

    @property
    def is_device_temporary(self) -> bool:
        return self.kind == "temporary" and self.memory_space != HOST_MEMORY


class UnusedDonation(NamedTuple):
    """An argument that the caller gives up for nothing, as no output takes its buffer."""

    op: HloOp
    input: InputBuffer
    shape: Shape
    size: int


@dataclass(frozen=True)
class BufferAssignment:
    schedule: list[HloOp]
    """Every op that runs, each callee's just before its caller."""
    buffers: list[PlacedBuffer]
    argument_bytes: int
    output_bytes: int
    aliased_bytes: int
    """Counted both as arguments and as outputs."""
    constant_bytes: int
    temporary_bytes: int
    """The size of the device's heaps with their gaps: XLA's `temp_size_in_bytes`."""
    heap_bytes: dict[int, int]
    """The size of each memory space's heap, the host's included."""
    host_argument_bytes: int
    host_output_bytes: int
    """What lies on the host counts in these, and not in the device's totals."""

    @property
    def host_temporary_bytes(self) -> int:
        return self.heap_bytes.get(HOST_MEMORY, 0)

    def profile(self) -> list[int]:
        """The bytes of the device's heaps that are in use at each step."""
        changes = [0] * (len(self.schedule) + 2)
        for buffer in self.buffers:
            if buffer.is_device_temporary:
                changes[buffer.start] += buffer.size
                changes[buffer.end + 1 - buffer.is_handed_over] -= buffer.size
        return list(accumulate(changes[: len(self.schedule)]))

    def live_at(self, step: int) -> list[PlacedBuffer]:
        """The buffers of every kind that are live at a step, the largest first."""
        live = (b for b in self.buffers if b.start <= step <= b.end - b.is_handed_over)
        return sorted(live, key=lambda buffer: -buffer.size)


@collector_paused()
def assign_buffers(module: ModuleOp, size: SizeFunction | None = None) -> BufferAssignment:
    """Places every buffer, for the ops in their present order. Where a copy is missing, it assumes one."""
    storage = Storage(Dataflow(module))
    backend, schedule = storage.flow.backend, FlatSchedule(Liveness(storage, size))
    rank = _ranks(storage, schedule)
    outputs = _fill_outputs(storage, schedule, rank)
    temporaries: dict[int, list[AliasSet]] = {}
    for each in sorted(schedule.alias_sets, key=rank.__getitem__):
        if _kind(each) == "temporary" and each not in outputs.hosts:
            temporaries.setdefault(backend.heap_of(each.memory_space), []).append(each)
    heaps = {space: _pack_temporaries(storage, schedule, sets) for space, sets in sorted(temporaries.items())}
    handed_over = outputs.handed_over() | {
        old.ranges[0] for heap in heaps.values() for old in heap.handed_over
    }

    buffers: list[PlacedBuffer] = []
    allocations: dict[AliasSet, int] = {}
    for number, each in enumerate(schedule.alias_sets):
        owner = outputs.owners[outputs.hosts[each]] if each in outputs.hosts else each
        kind, ranges, space = _kind(owner), each.ranges, each.memory_space
        allocation = 0 if kind == "temporary" else allocations.setdefault(owner, len(allocations) + 1)
        offset = heaps[backend.heap_of(space)].offsets.get(each, 0) if kind == "temporary" else 0
        if kind in ("argument", "constant") and not owner.is_output:
            ranges = [replace(ranges[0], start=0, end=len(schedule.ops))]
        handed_over.update(old for old, new in pairwise(ranges) if old.end == new.start)
        for live in ranges:
            what = live.buffer.op, live.buffer.index, live.buffer.shape, each.size, live.start, live.end
            buffers.append(PlacedBuffer(*what, kind, allocation, offset, live in handed_over, space, number))
    on_device = [owner for owner in allocations if owner.memory_space != HOST_MEMORY]
    on_host = [owner for owner in allocations if owner.memory_space == HOST_MEMORY]
    return BufferAssignment(
        schedule.ops,
        buffers,
        argument_bytes=sum(owner.size for owner in on_device if owner.is_argument),
        output_bytes=sum(owner.size for owner in on_device if owner.is_output),
        aliased_bytes=sum(owner.size for owner in on_device if owner.is_argument and owner.is_output),
        constant_bytes=sum(owner.size for owner in on_device if owner.is_constant),
        temporary_bytes=sum(heap.size for space, heap in heaps.items() if space != HOST_MEMORY),
        heap_bytes={space: heap.size for space, heap in heaps.items()},
        host_argument_bytes=sum(owner.size for owner in on_host if owner.is_argument),
        host_output_bytes=sum(owner.size for owner in on_host if owner.is_output),
    )


def unused_donations(module: ModuleOp, donated: Iterable[int] = ()) -> list[UnusedDonation]:
    """The module's buffer donors, and those of the `donated` parameters that no output aliases.

    JAX leaves a donation out of the module when it sees no use for it, so only the caller knows of it.
    """
    header, parameters = Header(module), entry_computation(module).parameters()
    found: dict[InputBuffer, UnusedDonation] = {}
    for number, path in (*header.buffer_donor, *map(InputBuffer, donated)):
        for index, shape in parameters[number].shape.at(path).leaves():
            leaf = InputBuffer(number, (*path, *index))
            if shape.is_array and header.input_output_alias.output_of(*leaf) is None:
                found[leaf] = UnusedDonation(parameters[number], leaf, shape, buffer_bytes(shape))
    return sorted(found.values(), key=lambda donation: -donation.size)


def _kind(owner: AliasSet) -> Kind:
    if owner.is_constant:
        return "constant"
    return "argument" if owner.is_argument else "output" if owner.is_output else "temporary"


def _is_table(alias_set: AliasSet) -> bool:
    return bool(alias_set.ranges[0].buffer.elements)


def _ranks(storage: Storage, schedule: FlatSchedule) -> dict[AliasSet, int]:
    """XLA numbers values in post order, not in the schedule's, and these numbers settle its ties."""
    ops = (op for computation in reversed(storage.flow.instructions) for op in post_order(computation))
    places = {op: place for place, op in enumerate(ops)}
    return {each: min(places[live.buffer.op] for live in each.ranges) for each in schedule.alias_sets}


def _fill_outputs(storage: Storage, schedule: FlatSchedule, rank: dict[AliasSet, int]) -> OutputBuffers:
    flow, outputs = storage.flow, OutputBuffers(schedule, storage.reuse)
    arrays = [alias_set for alias_set in schedule.alias_sets if alias_set.size and not _is_table(alias_set)]
    largest = max((alias_set.size for alias_set in arrays if alias_set.is_output), default=0)

    def priority(alias_set: AliasSet) -> tuple[int, bool, int]:
        return -alias_set.size, not alias_set.is_output, rank[alias_set]

    def operands(alias_set: AliasSet) -> Iterator[AliasSet]:
        for live in alias_set.ranges:
            if not live.buffer.index:
                yield from (schedule.alias_set_of[flow.buffer(value)] for value in live.buffer.op.inputs)

    for alias_set in sorted((alias_set for alias_set in arrays if alias_set.size <= largest), key=priority):
        if alias_set.is_output and not alias_set.is_constant:
            if alias_set.is_argument or flow.backend.reuses_new_outputs:
                outputs.open(alias_set)
        elif not alias_set.is_argument and not alias_set.is_constant:
            outputs.try_place(alias_set, operands(alias_set))
    return outputs


class _Heap(NamedTuple):
    size: int
    offsets: dict[AliasSet, int]
    handed_over: set[AliasSet]


def _pack_temporaries(storage: Storage, schedule: FlatSchedule, alias_sets: list[AliasSet]) -> _Heap:
    arrays = [alias_set for alias_set in alias_sets if alias_set.size and not _is_table(alias_set)]
    handovers = _block_handovers(storage, schedule, arrays)
    # Taking over a block through a bitcast lowers the peak, but it can leave more gaps.
    direct = {new: old for new, old in handovers.items() if _reads_directly(new, old)}
    choices = [direct] if len(direct) == len(handovers) else [direct, handovers]
    size, offsets, handed_over = min(
        (_pack(arrays, choice, storage.flow.backend.alignment) for choice in choices),
        key=lambda heap: heap.size,
    )
    for table in filter(_is_table, alias_sets):
        offsets[table] = size + -size % storage.flow.backend.alignment
        size = offsets[table] + table.size
    return _Heap(size, offsets, handed_over)


def _block_handovers(
    storage: Storage, schedule: FlatSchedule, arrays: list[AliasSet]
) -> dict[AliasSet, AliasSet]:
    """For each result that takes over a dying operand's block, that operand."""
    single = {alias_set.ranges[0].buffer: alias_set for alias_set in arrays if len(alias_set.ranges) == 1}
    dying: dict[int, dict[Buffer, AliasSet]] = {}
    for alias_set in single.values():
        dying.setdefault(alias_set.ranges[0].end, {})[alias_set.ranges[0].last_seen_as] = alias_set
    handovers: dict[AliasSet, AliasSet] = {}
    for step, op in enumerate(schedule.ops):
        if step in dying:  # Of an op's results, the one that dies first chooses first.
            results = sorted(
                filter(single.get, storage.flow.defined[op]), key=lambda r: single[r].ranges[0].end
            )
            for result, operand in storage.reuse.pairs(op, dying[step].__contains__, results):
                handovers[single[result]] = dying[step][operand]
    return handovers


def _reads_directly(new: AliasSet, old: AliasSet) -> bool:
    return old.ranges[0].buffer.op.result in new.ranges[0].buffer.op.inputs


def _pack(arrays: list[AliasSet], handovers: dict[AliasSet, AliasSet], alignment: int) -> _Heap:
    handed_over = set(handovers.values())
    pieces = [(steps, each) for each in arrays for live in each.ranges for steps in live.pieces()]
    pieces.sort(key=lambda piece: piece[0])
    # An alias set in a handover has only one piece.
    number = {each: place for place, (_, each) in enumerate(pieces)}
    takes_over = {number[new]: number[old] for new, old in handovers.items()}
    times = allocator_times([steps for steps, _ in pieces], takes_over)

    owners = [each for each in arrays if each not in handovers]
    blocks = [(owner.size, list[Span]()) for owner in owners]
    block_of = {owner: block for block, owner in enumerate(owners)}
    for (_, alias_set), span in zip(pieces, times):
        if alias_set in handovers:
            block_of[alias_set] = block_of[handovers[alias_set]]
        blocks[block_of[alias_set]][1].append(span)
    size, offsets = pack_heap(blocks, alignment)
    return _Heap(size, {alias_set: offsets[block] for alias_set, block in block_of.items()}, handed_over)
