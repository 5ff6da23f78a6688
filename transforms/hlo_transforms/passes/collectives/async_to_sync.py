"""Joins the start and the done of a collective where the schedule has put no work between them.

    s = all-reduce-start(x)
    a = all-reduce-done(s)      ->    a = all-reduce(x)

Other collectives' starts and dones are no work, nor are parameters, constants, bitcasts and tuples. The
collective runs where it was started, so collectives keep their order. It needs a module with a schedule.
"""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Header, Value, ops
from hlo_dialect.graph import (
    control_predecessors,
    defining_op,
    is_root,
    users,
)
from hlo_dialect.ops import HloOp
from hlo_dialect.types import type_of
from hlo_transforms import reporting
from hlo_transforms.kit import Editor, Emit, GraphPass, Refused, erase
from hlo_transforms.passes.collectives.async_forms import START_AND_DONE, move_control_edges
from hlo_transforms.passes.collectives.common import substitute

SYNCHRONOUS = {start: whole for whole, (start, _) in START_AND_DONE.items()}
NO_WORK = (ops.Parameter, ops.Constant, ops.Bitcast, ops.Tuple, ops.GetTupleElement)


@dataclass(frozen=True)
class ConvertAsyncCollectivesToSync(GraphPass):
    name = "hlo-convert-async-collectives-to-sync"
    accepts_compiled = True

    def run(self, module: ModuleOp) -> bool:
        if Header(module).is_scheduled:
            return super().run(module)
        reporting.explain(lambda: "convert-async-collectives-to-sync: the module has no schedule")
        return False

    def rewrite(self, ops: list[HloOp], editor: Editor) -> None:
        position = {op: number for number, op in enumerate(ops)}
        latest_work, pairs = -1, list[tuple[HloOp, HloOp, str | None]]()
        for op in ops:
            if op.opcode.endswith("-done") and _collective_in(start := op.inputs[0].owner):
                assert isinstance(start, HloOp)
                meanwhile = ops[latest_work] if latest_work > position[start] else None
                pairs.append((start, op, _objection(start, op, meanwhile, position)))
            elif not isinstance(op, NO_WORK) and not _collective_in(op):
                latest_work = position[op]
        for start, done, objection in pairs:
            with editor.attempt("joined", [start, done]):
                if objection:
                    raise Refused(objection)
                _join(start, done)


def _objection(start: HloOp, done: HloOp, meanwhile: HloOp | None, position: dict[HloOp, int]) -> str | None:
    if meanwhile:
        return f"%{meanwhile.hlo_name} runs meanwhile"
    if is_root(start.result) or users(start.result) != [done]:
        return "the start has another user"
    if any(position[before] > position[start] for before in control_predecessors(done)):
        return "a control edge holds the done back"
    return None


def _collective_in(start: object) -> HloOp | None:
    """What an op starts, if that is a collective on the op's own operands."""
    if type(start) is ops.AsyncStart and isinstance(inner := start.body.root.owner, ops.Collective):
        return inner if len(start.inputs) == len(start.body.parameters()) else None
    return start if isinstance(start, ops.Collective) and start.done else None


def _join(start: HloOp, done: HloOp) -> None:
    if type(start) is ops.AsyncStart:
        inner = defining_op(start.body.root)
        arguments = dict[object, Value](zip(start.body.parameters(), start.inputs))
        whole = inner.copy([arguments[value.owner] for value in inner.inputs], done.shape)
        whole.backend_config = start.backend_config or inner.backend_config
        whole.frontend_attributes = start.frontend_attributes or inner.frontend_attributes
    else:
        whole = SYNCHRONOUS[type(start)].from_parts(start.inputs, type_of(done.shape), dict(start.attributes))
    whole.sharding = done.sharding
    Emit(start)(whole)
    move_control_edges(start, whole, whole)
    move_control_edges(done, whole, whole)
    substitute(done, whole.result)
    erase(start)
