"""Replays the scans of a compiled module.

XLA has no passes left to run there. So each new op is given a kernel and a layout, an op that
writes over its operand is replayed on a copy, and each new loop states its trip count.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Layout, Shape, Value, add_computation, array, entry_computation, ops, shape_of
from hlo_dialect.backend_config import read_config, write_config
from hlo_dialect.elements import PRED
from hlo_dialect.graph import defining_op, users
from hlo_dialect.ops import Computation, Fusion, HloOp, While
from hlo_transforms.analysis import Dataflow, Storage, in_place_writes
from hlo_transforms.analysis.dataflow import CALLERS
from hlo_transforms.analysis.self_reads import stale_read
from hlo_transforms.backends import Backend, backend_of
from hlo_transforms.kit.fusion_bodies import FusionBuilder
from hlo_transforms.kit.inlining import splice
from hlo_transforms.planner import tuning
from hlo_transforms.planner.snapshot import Snapshot

from . import unfusing
from .choosing import Choices
from .loops import Loop
from .model import ScanModel
from .scope import Scope
from .stacks import Scan, scan_between
from .writing import rewrite

_NO_KERNEL = (ops.Parameter, ops.Constant, ops.Tuple, ops.GetTupleElement, ops.Bitcast)


class _CompiledScope(Scope):
    def __call__(self, op: HloOp) -> Value:
        if type(op) in (*_NO_KERNEL, ops.Copy, While):
            return super().__call__(op)
        builder = FusionBuilder(self.module)

        def operand(inner: HloOp) -> Value | None:
            is_inside = inner is op or (type(inner) is ops.Constant and inner.shape.is_scalar)
            return None if is_inside else builder.argument(inner.result)

        fusion = builder.build_like(builder.copy(op.result, operand), self.like.op)
        fusion.body.execution_thread = self.thread
        op.drop_all_references()
        return super().__call__(fusion)

    def stacked(self, row: Shape, rows: int) -> Shape:
        order = (*(axis + 1 for axis in row.layout.minor_to_major), 0)
        return array(row.element, (rows, *row.dims), Layout(order))

    def reshaped(self, value: Value, shape: Shape) -> Value:
        return value if shape_of(value) is shape else self(ops.Bitcast(value, shape))

    def count(self, number: int, loop: Loop) -> Value:
        return self(ops.Copy(super().count(number, loop)))

    def loop(
        self,
        like: Loop,
        trips: int,
        first: Sequence[Value],
        trip: Callable[[Scope, Value, Sequence[Value]], Sequence[Value]],
    ) -> list[Value]:
        last, notes = super().loop(like, trips, first, trip), read_config(like.op) or {}
        if "known_induction_variable" in notes:
            notes["known_induction_variable"] = {"tuple_index": "0"}
        write_config(self.loops[-1], notes)
        return last

    def copy_op(self, op: HloOp, operands: Sequence[Value], is_replay: bool) -> HloOp:
        if not is_replay:
            return super().copy_op(op, operands, is_replay)
        overwritten = {target.number for target in in_place_writes(op).values()}
        spared = [self(ops.Copy(value)) if n in overwritten else value for n, value in enumerate(operands)]
        unfusing.forget_offsets(copy := super().copy_op(op, spared, is_replay))
        return copy


class _CompiledModel(ScanModel):
    scope_type = _CompiledScope

    def bytes_of(self, value: Value) -> int:
        return shape_of(value).byte_size

    def seconds(self, op: HloOp) -> float:
        return self.costs.seconds(op)

    def flops(self, op: HloOp) -> int:
        return self.costs.own_flops(op)

    def can_stack(self, shape: Shape) -> bool:
        is_dense = shape.is_array and shape.is_static and shape.layout == Layout(shape.layout.minor_to_major)
        return is_dense and (shape.element.bits >= 8 or shape.element is PRED)

    def can_replay(self, op: HloOp) -> bool:
        takes_arrays = type(op) is ops.GetTupleElement or all(shape.is_array for shape in op.input_shapes)
        return type(op) is ops.Constant or (takes_arrays and self.backend.is_recomputable(op))

    def is_cheap(self, op: HloOp) -> bool:
        inner = op.body.instructions() if type(op) is Fusion else [op]
        return all(
            type(each) not in (ops.Reduce, ops.Sort, ops.CustomCall) for each in inner
        ) and not self.backend.product_in(op)


class Replaced(NamedTuple):
    """The bodies of a forward and a backward loop."""

    old: list[Computation]
    new: list[Computation]


def replay_compiled_scans(module: ModuleOp, spare_flops: float) -> list[Replaced]:
    """Stacks as little as it can, adding at most `spare_flops` times the FLOPs of each two bodies.

    It replaces ops and alters none, and leaves the old callees for the caller to remove.
    """
    replaced: list[Replaced] = []
    computations, backend = [entry_computation(module)], backend_of(module)
    for computation in computations:
        for backward in [op for op in computation.instructions() if _is_loop(op, backend)]:
            if not (backward.parent and (forward := _main_source(backward, backend))):
                continue
            before, suspects = Snapshot(module), _suspect_writes(module)
            found = _replay(module, computation, forward, backward, spare_flops)
            if found and _suspect_writes(module) <= suspects:
                replaced.append(found)
            else:
                before.restore()
        calls = (op for op in computation.instructions() if type(op) in CALLERS)
        computations += (callee for op in calls for callee in op.callees)
    return replaced


def _suspect_writes(module: ModuleOp) -> set[tuple[str | None, ...]]:
    """The hazards in the module, by the names of their ops.

    A replay can add one: it reads what the forward loop only read, which something else may write over
    before the backward loop ends.
    """
    flow = Dataflow(module)
    conflicts = {
        (each.new.op.hlo_name, each.reader and each.reader.hlo_name) for each in Storage(flow).conflicts
    }
    return conflicts | {(op.hlo_name,) for op in flow.defined if stale_read(op)}


def _is_loop(op: HloOp, backend: Backend) -> bool:
    return type(op) is While or backend.is_wrapped_loop(op)


def _unwrapped(op: HloOp) -> Loop | None:
    if type(op) is ops.Call and type(op.to_apply.root.owner) is While:
        (op,) = (
            inner for inner in splice(op, op.to_apply, op.inputs, keep_layouts=True) if inner.callee_fields
        )
    return Loop.of(op)


def _wrap(module: ModuleOp, loop: While, like: HloOp) -> None:
    state = ops.Parameter(0, loop.shape)
    inner = loop.copy([state.result])
    inner.hlo_name = loop.hlo_name
    call = like.copy(loop.inputs, loop.shape)
    assert type(call) is ops.Call and loop.parent is not None
    call.to_apply = add_computation(module, Computation(like.callees[0].sym_name, [state, inner]))
    loop.parent.insert_op_before(call, loop)
    unfusing.replace(loop, call.result)


def _main_source(call: HloOp, backend: Backend) -> HloOp | None:
    """The loop that hands this one the most elements."""
    handed = (value.owner for packed in call.inputs for value in (packed, *defining_op(packed).inputs))
    sources = (defining_op(read.source) for read in handed if type(read) is ops.GetTupleElement)
    counts = Counter(op for op in sources if _is_loop(op, backend))
    return max(counts, key=counts.__getitem__, default=None)


def _replay(
    module: ModuleOp, computation: Computation, source: HloOp, target: HloOp, spare_flops: float
) -> Replaced | None:
    """Rewrites the scan between two loops. If it returns None, the caller must restore the module."""
    if not ((forward := _unwrapped(source)) and (backward := _unwrapped(target))):
        return None
    unfuser, old = unfusing.Unfuser(module), [forward.body, backward.body]
    if not (scan := _exposed_scan(module, forward, backward, unfuser)):
        return None
    model = _CompiledModel(module)
    choices = Choices(scan, model, spare_flops, may_checkpoint=False)
    # A row is computed again in each fusion that reads it.
    rows = [(defining_op(stack.row), len(stack.slices)) for stack in scan.stacks]
    choices.spend(sum(model.flops(op) * (readers - 1) for op, readers in rows if unfuser.is_row(op)))
    choice = choices.leanest_replay()
    if choice.saved is None or choice.bytes >= tuning.REPLAY_MUST_SHRINK_TO * choices.unchanged.bytes:
        return None
    new = rewrite(scan, choice.saved, choice.schedule, model)
    for loop in (*new.forward, *new.backward):
        unfusing.drop_unread_outputs(module, loop.body)
        for op in loop.body.instructions():
            if type(op) is Fusion and op.parent and unfuser.is_row(op):
                unfusing.fuse_into_readers(module, op)
    unfusing.drop_unread_outputs(module, computation)
    # The backward loop now holds the forward one's ops, so it is only small if both were.
    for loops, wrappers in ((new.forward, [source]), (new.backward, [source, target])):
        if loops and all(map(model.backend.is_wrapped_loop, wrappers)):
            _wrap(module, loops[0], wrappers[-1])
    return Replaced(old, [loop.body for loop in (*new.forward, *new.backward)]) if new.backward else None


def _exposed_scan(module: ModuleOp, forward: Loop, backward: Loop, unfuser: unfusing.Unfuser) -> Scan | None:
    for loop in (forward, backward):
        unfusing.run_slices_in_order(loop.body)
        unfusing.unwrap_library_calls(module, loop.body)
    forward, backward = Loop(forward.op, forward.counter), Loop(backward.op, backward.counter)
    writes, reads = dict[int, unfusing.Access](), dict[int, list[unfusing.Access]]()
    for element in sorted(backward.invariants):
        read = (value := backward.first[element]).owner
        if type(read) is not ops.GetTupleElement or read.source is not forward.op.result:
            continue
        is_private = len(users(value)) == len(forward.after(read.index)) == backward.first.count(value) == 1
        if not is_private or backward.after(element) or not unfusing.is_row_major(read.shape):
            continue
        match unfusing.accesses_to(forward, read.index), unfusing.accesses_to(backward, element):
            case [write], [_, *_] as slices if unfusing.is_push(forward, read.index, write):
                writes[read.index], reads[element] = write, slices
            case _:
                pass
    if not writes:
        return None
    unfuser.expose_writes(forward, writes)
    unfuser.expose_reads(backward, reads)
    scan = scan_between(Loop(forward.op, forward.counter), Loop(backward.op, backward.counter), ops.Bitcast)
    return scan if scan and {stack.written for stack in scan.own_stacks} == writes.keys() else None
