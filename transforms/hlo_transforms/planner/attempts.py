"""Tries plans on a module in place, judges each by the model of XLA's heap, and ends on the best."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Header
from hlo_dialect.module import uncalled_computations
from hlo_transforms import reporting
from hlo_transforms.analysis import assign_buffers
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.kit.call_graph import remove_dead_computations
from hlo_transforms.kit.plans import note_plan
from hlo_transforms.planner.budget import CostBudget, RunCost
from hlo_transforms.planner.overlap import overlaps
from hlo_transforms.planner.search.solver import Plan
from hlo_transforms.planner.snapshot import Snapshot, planned_computations
from hlo_transforms.planner.tasks import Task, plan_computations
from hlo_transforms.planner.transformations import LOOSENING, Applied, Transformation
from hlo_transforms.scheduling import schedule_module
from hlo_transforms.sizes import format_bytes


class Outcome(NamedTuple):
    """What planning has done to a module. Costs count a loop's body for every trip."""

    bytes_before: int
    bytes_after: int
    cost_before: RunCost
    cost_after: RunCost
    transformations: dict[str, RunCost]
    """Those that the plan uses, and what each has added to the cost."""

    @property
    def is_change(self) -> bool:
        return self.bytes_after < self.bytes_before

    def __str__(self) -> str:
        flops = self.cost_after.flops / self.cost_before.flops if self.cost_before.flops else 1
        before, after = format_bytes(self.bytes_before), format_bytes(self.bytes_after)
        return f"temporary memory {before} -> {after} for {flops:.2f} times the FLOPs"


class Attempts:
    """Keeps the best of several plans. An attempt is `start_over` and then searches, or `schedule`."""

    def __init__(self, module: ModuleOp, budget: CostBudget) -> None:
        self.module, self._budget = module, budget
        self._uncalled = uncalled_computations(module)
        self.cost_before = budget.meter.module_cost(module)
        self._original = self._best = Snapshot(module)
        self._applied: list[Applied] = []
        self._best_applied: list[Applied] = []
        self._is_loosened = False
        assignment = assign_buffers(module)
        self.bytes_before = self.best_bytes = assignment.temporary_bytes
        self.live_bytes = self.least_live_bytes = max(assignment.profile(), default=0)
        """The peak of the latest attempt, and the lowest of any, without the gaps in the heap."""
        self.effort = 0
        """What the searches have been given so far."""
        self._transformations: list[Transformation] = []
        self.best_transformations: list[Transformation] = []

    def start_over(self, transformations: Sequence[Transformation] = ()) -> dict[Transformation, RunCost]:
        """Goes back to the original module and transforms it. Returns what was kept, with its cost."""
        self._original.restore()
        self._is_loosened = False
        self._applied, added = [], dict[Transformation, RunCost]()
        spare = self._budget.spare_work * (self.cost_before.work or 1)
        for each in transformations:
            if not (applied := each.apply(self.module, self._budget)):
                continue
            if applied.added_cost.work > spare and not each.keeps_to_budget:
                applied.undo()
                continue
            spare -= applied.added_cost.work
            added[each] = applied.added_cost
            self._applied.append(applied)
        self._transformations = list(added)
        return added

    def search(self, solve: Callable[[Task], Plan]) -> int:
        """Plans each computation with `solve`, and returns the temporary bytes that the module then needs."""
        if not self._is_loosened:
            self._applied += filter(None, [each.apply(self.module, self._budget) for each in LOOSENING])
            self._is_loosened = True
        self.effort += plan_computations(self.module, solve)
        return self._judge("the search")

    def schedule(self, algorithm: str) -> int:
        """Only runs one of XLA's schedulers. They would undo the overlap of transfers, if there is any."""
        self.start_over()
        if any(overlaps(computation, Costs()) for computation in planned_computations(self.module)):
            return self.bytes_before
        header = Header(self.module)
        was_scheduled = header.is_scheduled
        header.is_scheduled = True  # So that only a new order counts as a change.
        with reporting.silenced():
            is_changed = schedule_module(self.module, algorithm)
        header.is_scheduled = was_scheduled
        return self._judge(f"the {algorithm} schedule") if is_changed else self.bytes_before

    def _judge(self, means: str) -> int:
        assignment = assign_buffers(self.module)
        reached, self.live_bytes = assignment.temporary_bytes, max(assignment.profile(), default=0)
        steps = [
            f"{applied.name} ({applied.added_cost.work / (self.cost_before.work or 1):+.0%} time)"
            for applied in self._applied
        ]
        reporting.explain(lambda: f"{', '.join([*steps, means])}: {format_bytes(reached)}")
        self.least_live_bytes = min(self.least_live_bytes, self.live_bytes)
        if reached < self.best_bytes:
            self.best_transformations = self._transformations
            self._best, self._best_applied, self.best_bytes = Snapshot(self.module), self._applied, reached
        return reached

    def finish(self) -> Outcome:
        """Leaves the module as the best attempt made it."""
        self._original.restore()
        self._best.restore()
        remove_dead_computations(self.module, self._uncalled)
        if self._best is not self._original:
            Header(self.module).is_scheduled = True
            note_plan(self.module, self.best_bytes)
        cost_after = self._budget.meter.module_cost(self.module)
        added = {applied.name: applied.added_cost for applied in self._best_applied}
        outcome = Outcome(self.bytes_before, self.best_bytes, self.cost_before, cost_after, added)
        reporting.result(outcome)
        return outcome
