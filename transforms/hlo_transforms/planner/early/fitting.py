"""Picks the fastest version of a program that is forecast to fit a byte budget.

The forecast ranks the versions, and the search adds recomputation to the best few.
"""

import math
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from hlo_transforms import reporting
from hlo_transforms.planner import tuning
from hlo_transforms.planner.early.candidate import Candidate, Changes, Outline
from hlo_transforms.planner.early.variants import Start, chunkings, with_chunked_loops, with_scans
from hlo_transforms.planner.search.solver import Plan, Search


class EarlyFit:
    """Plans one program for one budget after another, as XLA's figures correct the forecast."""

    def __init__(self, module: ModuleOp):
        self._starts = [Start(module)]
        self._unused: dict[Outline, Candidate] = {}
        """Those that have not been searched. What ranks low under one budget may win under the next."""
        self._missed: set[Outline] = set()

    def add_start(self, module: ModuleOp, changes: Changes) -> None:
        """Another form of the same program, which may lead to a better plan."""
        self._starts.insert(0, Start(module, changes))

    def note_miss(self, plan: Candidate) -> None:
        """XLA needs more than the limit for this plan, so more recomputation alone may not be enough."""
        self._missed.add(plan.outline)

    def plan(self, budget: int) -> Candidate:
        """The fastest copy of the program whose temporaries are forecast to fit, or else the smallest."""
        budget = max(budget, 1)
        for start in self._starts:
            for candidate in self._candidates(start, budget):
                self._unused.setdefault(candidate.outline, candidate)

        def seconds(candidate: Candidate) -> float:
            return candidate.seconds * self._risk(candidate, budget)

        searched: list[Candidate] = []
        for candidate in sorted(self._unused.values(), key=partial(self._rank, budget)):
            to_beat = min((seconds(each) for each in searched if each.peak <= budget), default=math.inf)
            is_promising = (
                candidate.floor <= budget and tuning.WORTH_ANOTHER_SEARCH * seconds(candidate) < to_beat
            )
            if searched and not (is_promising and len(searched) < tuning.MOST_CANDIDATES_SEARCHED):
                continue
            for knows_callers in (False, True):
                if candidate.peak > budget:
                    candidate.search(partial(_least_work, _aim(candidate, budget)), knows_callers)
            reporting.explain(lambda: f"with recomputation, {candidate}")  # noqa: B023
            searched.append(self._unused.pop(candidate.outline))
        best = min(searched, key=lambda each: (max(each.peak, budget), seconds(each)))
        best.finish()
        return best

    def _candidates(self, start: Start, budget: int) -> list[Candidate]:
        rank = partial(self._rank, budget)
        bases = list(with_scans(start, (int(budget * share) for share in tuning.STACK_SHARES), math.inf))
        found = [each for base in bases for each in (base, *chunkings(base, budget, rank, enough=budget))]
        found += with_chunked_loops(start, budget, enough=budget)
        if all(each.floor > budget for each in (*found, *self._unused.values())):
            # A slow plan is better than none.
            found += chunkings(min(bases, key=rank), budget, rank, enough=budget, at_any_price=True)
            found += with_chunked_loops(start, budget, enough=budget, at_any_price=True)
        return found

    def _rank(self, budget: int, candidate: Candidate) -> tuple[float, float]:
        # Where none can fit, the least that recomputation might reach is less sure than what chunks do.
        least = budget if candidate.floor <= budget else (candidate.floor + candidate.peak) / 2
        return least, _seconds_once_it_fits(candidate, budget) * self._risk(candidate, budget)

    def _risk(self, candidate: Candidate, budget: int) -> float:
        """XLA may fuse ops so that a few more of the largest values are live at once than forecast."""
        if candidate.outline in self._missed:
            return 1 + tuning.PRICE_OF_RISK
        unforeseen = max(1, tuning.UNFORESEEN_VALUES * candidate.largest_whole_value)
        lacking = max(0, candidate.floor + unforeseen - budget)
        return 1 + tuning.PRICE_OF_RISK * min(1, lacking / unforeseen)


def _aim(candidate: Candidate, budget: int) -> int:
    """Leaves room for gaps in the heap and for a value that was not foreseen, unless the floor is near."""
    least, most = (share * budget for share in tuning.RECOMPUTATION_MARGINS)
    margin = min(max(least, candidate.largest_whole_value), most, (budget - candidate.floor) / 2)
    return budget - max(int(margin), 0)


def _least_work(aim: int, search: Search, start: Plan, resident: int) -> Plan:
    return search.least_work(start, aim - resident)


def _seconds_once_it_fits(candidate: Candidate, budget: int) -> float:
    """A guess at what the search will add: more for each halving of memory, and much more near the floor."""
    if candidate.peak <= budget:
        return candidate.seconds
    extra = min(tuning.TIME_PER_HALVING * math.log2(2 * candidate.peak / budget), tuning.TIME_OF_FORWARD_PASS)
    return candidate.seconds * (1 + extra * (1 + tuning.TIME_AT_FLOOR * (candidate.floor / budget) ** 3))
