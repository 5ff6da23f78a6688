"""One version of a program as written, with the forecast of its memory and time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Shape, entry_computation, ops
from hlo_dialect.errors import counted
from hlo_dialect.module import callees_first
from hlo_dialect.ops import CONTROL_FLOW, Computation, HloOp
from hlo_transforms import reporting
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.analysis.forecast import Forecast, changing_elements
from hlo_transforms.analysis.holders import Holder
from hlo_transforms.kit import hlo_ops
from hlo_transforms.planner import tuning
from hlo_transforms.planner.budget import run_counts
from hlo_transforms.planner.chunking import Chunked
from hlo_transforms.planner.early.forecast_graph import ForecastGraph
from hlo_transforms.planner.early.pinning import write_plan
from hlo_transforms.planner.scans import MovedConsumers, ScanRecord
from hlo_transforms.planner.search.solver import Plan, Search, effort_for
from hlo_transforms.sizes import format_bytes

Solver = Callable[[Search, Plan, int], Plan]
"""Finds a plan, given a search, its start, and the bytes that the computation's callers hold."""


@dataclass(frozen=True)
class Changes:
    """What the early stage has done to a program."""

    updates: tuple[MovedConsumers, ...] = ()
    scans: tuple[ScanRecord, ...] = ()
    chunked: tuple[Chunked, ...] = ()
    recomputed: tuple[HloOp, ...] = ()
    undone_checkpoints: int = 0

    def __bool__(self) -> bool:
        return bool(self.updates or self.scans or self.chunked or self.recomputed or self.undone_checkpoints)

    def __str__(self) -> str:
        counts = [
            self.undone_checkpoints and f"{counted(self.undone_checkpoints, 'checkpoint')} undone",
            self.updates
            and f"{counted(sum(each.stacks for each in self.updates), 'update')} moved into loops",
            self.scans and f"{counted(len(self.scans), 'scan')} checkpointed",
            self.chunked and f"{counted(len(self.chunked), 'loop')} over chunks",
            self.recomputed and f"{counted(len(self.recomputed), 'op')} recomputed",
        ]
        return ", ".join(count for count in counts if count) or "no change"


class Outline(NamedTuple):
    """The forecast before any recomputation. Two versions with the same outline count as one."""

    seconds: float
    peak: int
    floor: int


class Candidate:
    """Bytes are temporary ones on one device. `search` lowers `peak`, and `finish` writes its plan."""

    def __init__(self, module: ModuleOp, changes: Changes | None = None):
        self.module, self.changes = module, changes or Changes()
        self._forecast, self._entry = Forecast(module), entry_computation(module)
        self._graphs: dict[Computation, ForecastGraph] = {}
        """Callees first."""
        self._plans: dict[Computation, Plan] = {}
        self._plan_each(lambda graph: graph.start)
        graph = self._graphs[self._entry].graph
        self.seconds = self._plain_seconds = graph.work(self._plans[self._entry])
        self.flops = self._plain_flops = graph.flops(self._plans[self._entry])
        self.flops_by_xla = Costs().of_computation(self._entry).flops
        """XLA's cost analysis counts a loop's body once, and `flops` once for each trip."""
        self.floor = self._floor()
        """What no recomputation gets below."""
        self.outline = Outline(self.seconds, self.peak, self.floor)

    def __str__(self) -> str:
        return f"{self.changes}: forecast {format_bytes(self.peak)} and {self.seconds:.3g} s"

    @property
    def has_donated_results(self) -> bool:
        return bool(self._forecast.donated)

    @property
    def op_count(self) -> int:
        """XLA's time to compile it follows this."""
        return len(hlo_ops(self.module))

    @cached_property
    def sizes(self) -> list[int]:
        """The sizes of the values that it stores."""
        return [node.size for each in self._graphs.values() for node in each.graph.nodes]

    @cached_property
    def largest_whole_value(self) -> int:
        """The bytes of the largest temporary that is neither a chunk nor a loop's result."""
        chunk_bodies = {loop.body for loop in self.changes.chunked}
        graphs = (each for computation, each in self._graphs.items() if computation not in chunk_bodies)
        nodes = (pair for each in graphs for pair in zip(each.ops, each.graph.nodes))
        return max((node.size for op, node in nodes if type(op) not in CONTROL_FLOW), default=0)

    def search(self, solve: Solver, knows_callers: bool = False) -> None:
        """Callees are planned first. With `knows_callers`, they leave room for the callers' last plans."""
        resident = self._resident(knows_callers)

        def plan(each: ForecastGraph) -> Plan:
            effort = effort_for(len(each.ops)) // tuning.EARLY_EFFORT_DIVISOR
            search = Search(each.graph, effort, _show_progress)
            return (
                solve(search, each.start, resident[each.computation]) if each.can_be_planned else each.start
            )

        self._plan_each(plan)
        reporting.progress("")
        self.seconds, self.flops = self._plain_seconds, self._plain_flops
        for computation, count in run_counts(self.module).items():
            if each := self._graphs.get(computation):
                graph, chosen = each.graph, self._plans[computation]
                self.seconds += count * (graph.work(chosen) - graph.work(each.start))
                self.flops += count * (graph.flops(chosen) - graph.flops(each.start))

    def finish(self) -> Changes:
        """Writes the recomputation into the module."""
        planned = ((self._graphs[c], plan) for c, plan in self._plans.items() if len(plan) > len(set(plan)))
        recomputed = tuple(op for graph, plan in planned for op in write_plan(graph, plan))
        self.changes = replace(self.changes, recomputed=recomputed)
        return self.changes

    def held_at_peak(self) -> list[Holder]:
        """The results that are in memory at the peak."""
        held: list[Holder] = []
        pending = [self._entry]
        for computation in pending:
            each, plan = self._graphs[computation], self._plans[computation]
            if profile := each.graph.profile(plan):
                step = profile.index(max(profile))
                live = ((each.ops[n], each.graph.nodes[n].size) for n in each.graph.live_at(plan, step))
                held += (Holder(op, _largest_array(op), size) for op, size in live if size)
                pending += each.ops[plan[step]].callees if type(each.ops[plan[step]]) in CONTROL_FLOW else ()
        return held

    def _plan_each(self, plan: Callable[[ForecastGraph], Plan]) -> None:
        peaks: dict[Computation, int] = {}
        for computation in callees_first([self._entry], through=CONTROL_FLOW):
            each = self._graphs[computation] = ForecastGraph(computation, self._forecast, peaks)
            self._plans[computation] = plan(each)
            peaks[computation] = each.graph.peak(self._plans[computation])
        self.peak = peaks[self._entry]

    def _resident(self, as_planned: bool) -> dict[Computation, int]:
        """What each computation's callers hold while it runs: under their plans, or else at the least."""
        resident = {self._entry: 0}
        for caller, each in reversed(self._graphs.items()):
            plan = self._plans[caller]
            for number, in_use in zip(plan, each.graph.profile(plan)):
                op, node = each.ops[number], each.graph.nodes[number]
                held = resident[caller] + (in_use if as_planned else each.graph.needs(node)) - node.scratch
                for callee in op.callees if type(op) in CONTROL_FLOW else ():
                    resident[callee] = max(held, resident.get(callee, 0))
        return resident

    def _floor(self) -> int:
        resident = self._resident(as_planned=False)
        nodes = ((c, each.graph, node) for c, each in self._graphs.items() for node in each.graph.nodes)
        return max((resident[c] + graph.needs(node) - node.scratch for c, graph, node in nodes), default=0)


def _largest_array(op: HloOp) -> Shape:
    """The largest array in an op's result, or for a loop the largest that it writes."""
    written = [op.shape.elements[n] for n in changing_elements(op)] if type(op) is ops.While else []
    return max(written or [leaf for _, leaf in op.shape.leaves()], key=lambda shape: shape.byte_size)


def _show_progress(done: float, peak: int) -> None:
    reporting.progress(f"planning before XLA: {done:.0%}, {format_bytes(peak)}")
