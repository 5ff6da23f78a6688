"""Compiles a program to fit a memory limit. The forecast proposes a plan, and XLA's own figure decides."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
from jax.stages import Compiled, Lowered
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from hlo_dialect.collector import collector_paused
from hlo_tools.jax import early
from hlo_tools.jax.hook import compile_with_late_passes, has_hook
from hlo_tools.jax.lowerings import backend_name
from hlo_tools.jax.memory_limits import total_bytes
from hlo_tools.jax.summary import note_early_plan
from hlo_transforms import reporting
from hlo_transforms.analysis.forecast import with_less_fusion
from hlo_transforms.backends import backend_named
from hlo_transforms.kit import HloPass
from hlo_transforms.passes.memory.fit_memory import (
    Reached,
    fit_compiled,
    forecast_interface_bytes,
    forecast_of,
)
from hlo_transforms.passes.memory.preparing import prepared
from hlo_transforms.passes.memory.user_checkpoints import early_fit_for
from hlo_transforms.planner import tuning
from hlo_transforms.planner.budget import CostMeter
from hlo_transforms.planner.early import Candidate
from hlo_transforms.sizes import format_bytes


class _HopelessError(Exception):
    """Stops XLA before it generates code for a plan that is too large, or slower than one that fits."""


class _Verdict(NamedTuple):
    """What has come of compiling one plan."""

    plan: Candidate
    budget: int
    """What the early stage was asked for."""
    reached: Reached
    seconds: float
    """The estimated time of a step."""
    compiled: Compiled | None = None
    """None unless it fits, and is faster than the plan that it was to beat."""


@dataclass(frozen=True)
class _LateFit(HloPass):
    name = "hlo-fit-memory"

    limit: int
    is_last_resort: bool
    seconds_to_beat: float
    outcomes: list[tuple[Reached, float]] = field(default_factory=list, compare=False)

    @collector_paused()
    def run(self, module: ModuleOp) -> bool:
        changed, reached = fit_compiled(module, self.limit, self.is_last_resort, tuning.HEAP_MODEL_MARGIN)
        self.outcomes.append((reached, seconds := CostMeter().module_cost(module).work))
        least_total = reached.total - tuning.HEAP_MODEL_ERROR * reached.temporary_bytes
        if least_total > self.limit or seconds >= self.seconds_to_beat:
            raise _HopelessError
        return changed


def compile_within(
    lowered: Lowered, limit: int, steps: tuple[ModulePass, ...], **jax_options: Any
) -> Compiled:
    """The user's late passes run before the planner's."""
    with collector_paused():
        program = prepared(early.module_of(lowered))
        interface, plain = forecast_interface_bytes(program), Candidate(program)
    if interface + plain.peak <= tuning.CERTAIN_EXCESS * limit and (
        compiled := _as_it_stands(lowered, steps, jax_options)
    ):
        interface, temporaries = total_bytes(compiled)
        if interface + temporaries <= limit:
            return compiled
    if interface > limit:
        raise forecast_of(plain, interface, limit).error(limit)
    trials = _Trials(lowered, plain, limit, steps, jax_options)
    return trials.speed_up(trials.first_to_fit(limit - interface))


class _Trials:
    """Compiles plans for one program: smaller ones until one fits, and then a faster one if there is room."""

    def __init__(
        self,
        lowered: Lowered,
        plain: Candidate,
        limit: int,
        steps: tuple[ModulePass, ...],
        jax_options: dict[str, Any],
    ):
        self._lowered, self._plain, self._limit = lowered, plain, limit
        self._steps, self._jax_options = steps, jax_options
        self._early, self._ops_compiled = early_fit_for(plain.module), 0
        self._missed_peak = math.inf
        """The forecast of the last plan that has proved too large."""

    def first_to_fit(self, room: int) -> _Verdict:
        budget, misses = room, list[Reached]()
        may_fit_whole = self._plain.floor <= tuning.HOPELESS_MISS * budget
        for attempts_left in reversed(range(tuning.MOST_COMPILATIONS)):
            plan = self._plan(budget)
            if may_fit_whole and plan.seconds > tuning.SLOWER_THAN_RECOMPUTATION * self._plain.seconds:
                # The forecast may have bought small chunks dearly, where the late stage alone finds room.
                may_fit_whole = False
                if (verdict := self._judge(self._plain, budget)).compiled:
                    return verdict
            is_last = not attempts_left or plan.peak > tuning.HOPELESS_MISS * budget
            if (verdict := self._judge(plan, budget, is_last)).compiled:
                return verdict
            misses.append(reached := verdict.reached)
            room = self._limit - reached.interface_bytes
            if room <= 0 or is_last:
                break
            may_fit_whole &= bool(plan.changes)
            if reached.temporary_bytes > tuning.MISS_BY_FUSION * plan.peak:
                self._expect_less_fusion(plan)
            budget = int(self._missed_peak * tuning.AIM_BELOW_MISS * room / reached.temporary_bytes)
        raise min(misses, key=lambda reached: reached.total).error(self._limit)

    def speed_up(self, best: _Verdict) -> Compiled:
        """The forecast may have been too high, or a retry may have aimed too low."""
        room, gain = self._limit - best.reached.interface_bytes, tuning.WORTH_ANOTHER_COMPILATION
        for _ in range(tuning.MOST_COMPILATIONS_FOR_SPEED):
            corrected = best.plan.peak * room / (best.reached.temporary_bytes or 1)
            # After a miss, go only half way to it.
            budget = int(min(corrected, math.sqrt(best.budget * self._missed_peak)))
            if (
                budget < gain * best.budget
                or best.plan.seconds < gain * self._plain.seconds
                or self._ops_compiled + best.plan.op_count > tuning.MOST_OPS_COMPILED_FOR_SPEED
                or gain * (plan := self._plan(budget)).seconds > best.plan.seconds
            ):
                break
            if (verdict := self._judge(plan, budget, seconds_to_beat=best.seconds)).compiled:
                best = verdict
            elif verdict.reached.total <= self._limit:  # It was no faster.
                break
        assert best.compiled is not None
        return best.compiled

    @collector_paused()
    def _expect_less_fusion(self, missed: Candidate) -> None:
        """Starts over with a gloomier forecast, if that would have seen the miss coming."""
        peak = Candidate(with_less_fusion(missed.module)).peak
        if peak > tuning.MISS_BY_FUSION * Candidate(missed.module).peak:
            self._plain = Candidate(with_less_fusion(self._plain.module))
            self._early, self._missed_peak = early_fit_for(self._plain.module), peak

    @collector_paused()
    def _plan(self, budget: int) -> Candidate:
        return self._early.plan(budget)

    def _judge(
        self, plan: Candidate, budget: int, is_last: bool = False, seconds_to_beat: float = math.inf
    ) -> _Verdict:
        lowered = early.with_module(self._lowered, plan.module) if plan.changes else self._lowered
        note_early_plan(lowered, self._plain, plan)
        self._ops_compiled += plan.op_count
        reached, seconds, compiled = self._compile(
            lowered, plan, _LateFit(self._limit, is_last, seconds_to_beat)
        )
        reporting.explain(lambda: f"XLA needs {format_bytes(reached.temporary_bytes)} for {plan}")
        if reached.total > self._limit:
            self._early.note_miss(plan)
            self._missed_peak, compiled = min(budget, plan.peak or budget), None
        return _Verdict(plan, budget, reached, seconds, compiled)

    def _compile(
        self, lowered: Lowered, plan: Candidate, late: _LateFit
    ) -> tuple[Reached, float, Compiled | None]:
        """With the late stage, where that can run."""
        limit, has_late_stage = self._limit, has_hook() and backend_named(backend_name(lowered)).is_modelled
        steps = (*self._steps, late) if has_late_stage else self._steps
        try:
            compiled = _as_it_stands(lowered, steps, self._jax_options)
        except _HopelessError:
            return *late.outcomes[-1], None
        if compiled is None:
            interface = forecast_interface_bytes(plan.module)
            temporaries = int(tuning.HOPELESS_MISS * (limit - interface))
        else:
            interface, temporaries = total_bytes(compiled)
        seen, seconds = (
            late.outcomes[-1] if late.outcomes else (forecast_of(plan, interface, limit), plan.seconds)
        )
        return Reached(interface, temporaries, seen.holders), seconds, compiled


def _as_it_stands(
    lowered: Lowered, steps: tuple[ModulePass, ...], jax_options: dict[str, Any]
) -> Compiled | None:
    try:
        return compile_with_late_passes(lowered, steps, **jax_options)
    except jax.errors.JaxRuntimeError as error:
        if "RESOURCE_EXHAUSTED" not in str(error):  # Some back ends refuse to compile what cannot fit.
            raise
        return None
