"""Which attempts the planner makes, for the least memory and for a byte budget."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import entry_computation
from hlo_transforms.planner import tuning
from hlo_transforms.planner.attempts import Attempts, Outcome
from hlo_transforms.planner.budget import CostBudget
from hlo_transforms.planner.search.graph import Budget
from hlo_transforms.planner.search.solver import Plan
from hlo_transforms.planner.tasks import Task
from hlo_transforms.planner.transformations import HEAVY, LIGHT, Transformation

_SCHEDULERS = ("list", "dfs", "post-order")
"""The default takes the one with the lowest peak, which is not always the one with the smallest heap."""


def minimize_memory(module: ModuleOp, max_flops: float) -> Outcome:
    """Plans for the least temporary memory within `max_flops` times the module's FLOPs."""
    spare = max_flops - 1
    # Ops that only move data have no FLOPs, so the estimated running time has a budget too.
    budget = CostBudget(module, tuning.FLOP_ROUNDING_MARGIN * spare, tuning.SPARE_TIME_PER_SPARE_FLOP * spare)

    def solve(task: Task, seed: int = 0) -> Plan:
        flops, work = budget.of(task.source.computation)
        own = Budget(flops, max(work, task.search.graph.work(task.start)))
        return replace(task.search, seed=seed).least_memory(task.start, own, task.resident)

    attempts = Attempts(module, budget)
    scheduled = attempts.schedule("default")
    applied = attempts.start_over([*HEAVY, *LIGHT])
    is_better = attempts.search(solve) <= attempts.best_bytes
    # What a transformation adds to the running time is no longer there to be spent on recomputation.
    noticeable = tuning.COSTLY_TRANSFORMATION * attempts.cost_before.work
    costliest = max(applied.keys() - HEAVY, key=lambda each: (applied[each].work, each.name), default=None)
    if costliest and applied[costliest].work > noticeable:
        attempts.start_over([each for each in applied if each is not costliest])
        is_better |= attempts.search(solve) <= attempts.best_bytes
    if applied and not is_better:
        attempts.start_over()
        attempts.search(solve)
    for seed in range(1, 1 + tuning.RESEEDED_SEARCHES):
        has_gaps = attempts.best_bytes > tuning.GAPS_WORTH_RESEEDING * attempts.least_live_bytes
        if has_gaps and attempts.effort < tuning.EFFORT_FOR_RESEEDING:
            attempts.start_over(attempts.best_transformations)
            attempts.search(partial(solve, seed=seed))
    if 0 < tuning.CLEAR_WIN_OVER_SCHEDULERS * scheduled < attempts.best_bytes:
        for algorithm in _SCHEDULERS:
            attempts.schedule(algorithm)
    return attempts.finish()


def fit_memory(module: ModuleOp, limit: int, is_last_resort: bool = True) -> Outcome:
    """Plans for the least work within `limit` temporary bytes, or failing that for the least memory.

    Unless it `is_last_resort`, it makes one kind of attempt: its caller can try another program instead.
    """
    attempts = Attempts(module, CostBudget(module, math.inf, math.inf))
    for algorithm in ("default", *_SCHEDULERS):
        if attempts.best_bytes > limit:
            attempts.schedule(algorithm)
        if attempts.live_bytes > limit:  # The other orders have no lower peak, only other gaps.
            break
    stages = [((), ()), (LIGHT, LIGHT), ((*HEAVY, *LIGHT), HEAVY)]
    for transformations, new in stages if is_last_resort else [(LIGHT, ())]:
        if attempts.best_bytes > limit:
            _try_to_fit(attempts, limit, transformations, new)
    return attempts.finish()


def _try_to_fit(
    attempts: Attempts, limit: int, transformations: Sequence[Transformation], new: Sequence[Transformation]
) -> None:
    """`new` are the transformations that no earlier stage had. If none applies, there is nothing to try."""
    target, entry = limit, entry_computation(attempts.module)

    def solve(task: Task) -> Plan:
        # A callee cannot know what its caller will hold meanwhile, so it saves all that costs nothing.
        start = task.start if task.source.computation is entry else task.search.best_order(task.start)
        return task.search.least_work(start, target - task.resident)

    if set(attempts.start_over(transformations)).isdisjoint(new) and new:
        return
    for _ in range(tuning.RETRIES_FOR_HEAP_GAPS):
        reached = attempts.search(solve)
        if not attempts.live_bytes <= limit < reached <= tuning.HOPELESS_MISS * limit:
            return
        # The search counts live bytes. Gaps in the heap have spoilt its plan, so go on from it to less.
        target = min(target, attempts.live_bytes) - (reached - limit)
