"""Makes the fastest module that it can find whose arguments, outputs and temporaries fit a device.

    s = f32[n,n] dot(q, k)                for each chunk of rows:
    o = f32[n,d] dot(s, v)          ->        o[rows] = dot(dot(q[rows], k), v)

A program as written has its scans checkpointed, its large ops chunked and values recomputed, by a
forecast of what XLA will store. A compiled module is reordered and recomputed, by the model of XLA's
heap. `jit(f, memory_limit=...)` does both, and lets XLA judge. A limit that is missed is an error.
"""

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Header, HloError, entry_computation, ops
from hlo_dialect.collector import collector_paused
from hlo_transforms import reporting
from hlo_transforms.analysis import assign_buffers
from hlo_transforms.analysis.forecast import Forecast
from hlo_transforms.analysis.holders import Holder, arguments_of, describe_holders, temporaries_at_peak
from hlo_transforms.kit import HloPass
from hlo_transforms.kit.base_pass import declines_unknown_buffers
from hlo_transforms.passes.memory.preparing import adopt, is_as_written, prepared
from hlo_transforms.passes.memory.user_checkpoints import early_fit_for
from hlo_transforms.planner.driver import fit_memory
from hlo_transforms.planner.early import Candidate
from hlo_transforms.sizes import format_bytes, parse_bytes


class Reached(NamedTuple):
    """The memory of one device under a plan."""

    interface_bytes: int
    """Arguments and outputs, less what is donated. No plan changes them."""
    temporary_bytes: int
    holders: str
    """What takes the most room."""

    @property
    def total(self) -> int:
        return self.interface_bytes + self.temporary_bytes

    def error(self, limit: int) -> HloError:
        total, interface = format_bytes(self.total), format_bytes(self.interface_bytes)
        if self.interface_bytes > limit:
            cause = (
                f"arguments and outputs alone take {interface}; donate them, shard them or make them smaller"
            )
        else:
            temporaries = format_bytes(self.temporary_bytes)
            parts = f"{interface} of arguments and outputs, and {temporaries} of temporaries"
            cause = f"the best plan needs {total}, which is {format_bytes(self.total - limit)} more: {parts}"
        return HloError(f"cannot meet the memory limit of {format_bytes(limit)}: {cause}\n{self.holders}")


@dataclass(frozen=True)
class FitMemory(HloPass):
    name = "hlo-fit-memory"

    memory_limit: int | str = ""
    """The most bytes on one device: a number, or a size such as 70GB."""

    def __post_init__(self) -> None:
        if self.memory_limit == "":
            raise HloError(f"{self.name} needs a limit, as in {self.name}{{memory-limit=70GB}}")
        parse_bytes(self.memory_limit)

    @collector_paused()
    def run(self, module: ModuleOp) -> bool:
        if declines_unknown_buffers(module, self.name):
            return False
        limit = parse_bytes(self.memory_limit)
        changed, reached = (_fit_as_written if is_as_written(module) else fit_compiled)(module, limit)
        if reached.total > limit:
            raise reached.error(limit)
        return changed


def fit_compiled(
    module: ModuleOp, limit: int, is_last_resort: bool = True, margin: float = 0
) -> tuple[bool, Reached]:
    """Whether the module has changed, and what it needs now. A plan tries to leave `margin` of its room."""
    assignment, changed = assign_buffers(module), False
    interface = assignment.argument_bytes + assignment.output_bytes - assignment.aliased_bytes
    if interface <= limit < interface + assignment.temporary_bytes:
        outcome = fit_memory(module, int((1 - margin) * (limit - interface)), is_last_resort)
        reporting.explain(lambda: f"after XLA, {outcome}")
        assignment, changed = assign_buffers(module), outcome.is_change
    holders = arguments_of(assignment) if interface > limit else temporaries_at_peak(assignment)
    return changed, Reached(interface, assignment.temporary_bytes, describe_holders(module, holders))


def _fit_as_written(module: ModuleOp, limit: int) -> tuple[bool, Reached]:
    copy = prepared(module)
    interface = forecast_interface_bytes(copy)
    plan = early_fit_for(copy).plan(limit - interface) if interface <= limit else Candidate(copy)
    reached = forecast_of(plan, interface, limit)
    reporting.notice(f"{FitMemory.name}: {plan}")
    if changed := bool(plan.changes) and reached.total <= limit:
        adopt(module, plan.module)
    return changed, reached


def forecast_of(plan: Candidate, interface_bytes: int, limit: int) -> Reached:
    holders = plan.held_at_peak()
    if interface_bytes > limit:
        holders = [
            Holder(op, op.shape, op.shape.byte_size) for op in entry_computation(plan.module).parameters()
        ]
    return Reached(interface_bytes, plan.peak, describe_holders(plan.module, holders))


def forecast_interface_bytes(module: ModuleOp) -> int:
    entry, header, forecast = entry_computation(module), Header(module), Forecast(module)
    arguments, root = [op.result for op in entry.parameters()], entry.root
    outputs = root.owner.inputs if type(root.owner) is ops.Tuple else [root]
    numbers = {
        *(alias.input.number for alias in header.input_output_alias),
        *(d.number for d in header.buffer_donor),
    }
    argument_bytes, output_bytes = (sum(map(forecast.bytes_of, values)) for values in (arguments, outputs))
    return argument_bytes + max(0, output_bytes - sum(forecast.bytes_of(arguments[n]) for n in numbers))
