"""Fits the stacks of all of a module's scans into a budget, outer scans first."""

from collections.abc import Iterator
from math import inf, prod
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import entry_computation, ops
from hlo_dialect.errors import counted
from hlo_dialect.graph import defining_op
from hlo_dialect.module import uncalled_computations
from hlo_dialect.ops import Computation, HloOp, While
from hlo_transforms.analysis.dataflow import CALLERS
from hlo_transforms.kit.call_graph import remove_dead_computations
from hlo_transforms.planner import tuning
from hlo_transforms.sizes import format_bytes

from .aligning import align_unrolled_scans, offset_stacks
from .choosing import Choice, Choices, share_out, stacked_bytes
from .levels import Schedule, repeated_trips
from .loops import Loop
from .model import ScanModel, UncompiledModel
from .stacks import Scan, find_scans
from .writing import rewrite


class ScanRecord(NamedTuple):
    """What was done to one scan."""

    loop: While
    """A new forward loop, with the old one's name and metadata."""
    schedule: Schedule
    saved_values: int
    bytes_before: int
    bytes_after: int

    @property
    def levels(self) -> int:
        """1 if each trip is only replayed, and one more for each level of checkpoints."""
        return max(map(len, self.schedule))

    @property
    def action(self) -> str:
        trips = sum(map(prod, self.schedule))
        values = counted(self.saved_values, "saved value")
        replay = f"replays each of {trips} trips from {values}"
        if self.levels == 1:
            return replay
        nests = " + ".join(" x ".join(map(str, nest)) for nest in self.schedule)
        return f"{replay}, with checkpoints as {nests}, which run {repeated_trips(self.schedule)} trips again"

    def __str__(self) -> str:
        return f"{self.action}: stacks {format_bytes(self.bytes_before)} -> {format_bytes(self.bytes_after)}"


def checkpoint_scans(module: ModuleOp, stack_bytes: int, spare_flops: float = inf) -> list[ScanRecord]:
    """Gives a program as written the fastest scans whose stacks take at most `stack_bytes` at once.

    If none do, it gets the leanest that are worth their time. A scan gains at most `spare_flops`
    times its own FLOPs. Bytes are for one device, and leave out stacks that have other readers.
    """
    uncalled = uncalled_computations(module)
    records = _fit(entry_computation(module), stack_bytes, spare_flops, UncompiledModel(module))
    remove_dead_computations(module, uncalled)
    return records


def stack_bytes_of(module: ModuleOp) -> int:
    """The most bytes that the stacks and checkpoints of a program's scans take at once, on one device."""
    return _peak(entry_computation(module), UncompiledModel(module))


class _Span(NamedTuple):
    """Bytes that are held from the start of one loop to the end of another."""

    first: HloOp
    last: HloOp
    bytes: int


def _calls_in(computation: Computation) -> list[HloOp]:
    return [op for op in computation.instructions() if type(op) in CALLERS]


def _peak(computation: Computation, model: ScanModel) -> int:
    calls = _calls_in(computation)
    spans = [_Span(s.forward.op, s.backward.op, stacked_bytes(s, model)) for s in find_scans(computation)]
    for loop in filter(None, map(Loop.of, calls)):
        stacks = (each.stack for each in offset_stacks(loop))
        spans += [_Span(defining_op(read.source), loop.op, model.bytes_of(read.result)) for read in stacks]
    held = _held_during(calls, spans)
    return max((held[op] + _peak(callee, model) for op in calls for callee in op.callees), default=0)


def _held_during(calls: list[HloOp], spans: list[_Span]) -> dict[HloOp, int]:
    """For each call, the bytes of the spans that it lies within."""
    places, held = {op: place for place, op in enumerate(calls)}, dict.fromkeys(calls, 0)
    for first, last, size in spans:
        for op in calls[places[first] : places[last] + 1]:
            held[op] += size
    return held


def _live_together(scans: list[Scan], calls: list[HloOp]) -> Iterator[list[Scan]]:
    places, group, end = {op: place for place, op in enumerate(calls)}, list[Scan](), 0
    for scan in sorted(scans, key=lambda scan: places[scan.forward.op]):
        if group and places[scan.forward.op] > end:
            yield group
            group = []
        group.append(scan)
        end = max(end, places[scan.backward.op])
    if group:
        yield group


def _inner_bytes(scan: Scan, model: ScanModel) -> int:
    """The stacks of the scans within a scan, once a backward trip replays their forward loops."""
    reads = (defining_op(stack.row) for stack in scan.own_stacks)
    inner = [op for op in reads if type(op) is ops.GetTupleElement and type(op.source.owner) is While]
    return _peak(scan.backward.body, model) + sum(model.bytes_of(op.result) for op in inner)


def _fit(computation: Computation, room: int, spare_flops: float, model: ScanModel) -> list[ScanRecord]:
    if align_unrolled_scans(computation, model):
        model = UncompiledModel(model.module)
    records: list[ScanRecord] = []
    spans: list[_Span] = []
    chosen: list[tuple[Scan, Choice]] = []
    for group in _live_together(find_scans(computation), _calls_in(computation)):
        reserved = min(room // tuning.INNER_SCANS_DIVISOR, max(_inner_bytes(scan, model) for scan in group))
        chosen += zip(group, share_out([Choices(s, model, spare_flops) for s in group], room - reserved))
    innermost: dict[HloOp, list[While]] = {}
    for scan, choice in chosen:
        if choice.saved is None:
            spans.append(_Span(scan.forward.op, scan.backward.op, choice.bytes))
            continue
        before, new = stacked_bytes(scan, model), rewrite(scan, choice.saved, choice.schedule, model)
        if loops := [*new.forward, *new.backward]:
            records.append(ScanRecord(loops[0], choice.schedule, len(choice.saved), before, choice.bytes))
            spans.append(_Span(loops[0], loops[-1], choice.bytes))
            innermost |= {op: [] for op in loops} | {loops[-1]: new.innermost}
    for op, held in _held_during(_calls_in(computation), spans).items():
        for callee in (callee for call in innermost.get(op, [op]) for callee in call.callees):
            if _calls_in(callee):
                records += _fit(
                    callee,
                    max(0, room - held),
                    spare_flops,
                    UncompiledModel(model.module) if records else model,
                )
    return records
