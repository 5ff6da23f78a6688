"""Picks the version of a program that leads to the least memory, within a budget of FLOPs."""

import math

from xdsl.dialects.builtin import ModuleOp

from hlo_transforms.planner import tuning
from hlo_transforms.planner.early.candidate import Candidate
from hlo_transforms.planner.early.variants import Start, chunkings, with_chunked_loops, with_scans
from hlo_transforms.planner.scans import stack_bytes_of
from hlo_transforms.planner.search.graph import Budget
from hlo_transforms.planner.search.solver import Plan, Search


def minimize_early(
    module: ModuleOp, max_flops: float, chunks: bool, recomputes: bool
) -> tuple[Candidate, Candidate, float]:
    """The program, the version that leads to the least memory, and the `max_flops` that is left for that.

    Without `recomputes`, recomputation is left to the late stage, which sees XLA's real buffers.
    """
    plain = best = Candidate(module)

    def spare_of(candidate: Candidate) -> float:
        """The share of its FLOPs that it may still add. It is negative if it is over the budget."""
        most_seconds = (1 + tuning.SPARE_TIME_PER_SPARE_FLOP * (max_flops - 1)) * plain.seconds
        return min(
            _growth_left(candidate.flops, max_flops * plain.flops),
            _growth_left(candidate.flops_by_xla, max_flops * plain.flops_by_xla),
            _growth_left(candidate.seconds, most_seconds) / tuning.SPARE_TIME_PER_SPARE_FLOP,
            max_flops - 1,
        )

    def rank(candidate: Candidate) -> tuple[float, float]:
        spare = spare_of(candidate)
        # A chunked program's sums are rounded differently, so it must be clearly better.
        handicap = tuning.CLEAR_WIN_OF_EARLY_STAGE if candidate.changes else 1
        saving = 1 + tuning.SAVING_OF_RECOMPUTATION * max(spare, 0)
        return max(-spare, 0), handicap * (candidate.floor + (candidate.peak - candidate.floor) / saving)

    stacks = stack_bytes_of(module)
    stack_limits = (int(stacks * share) for share in tuning.LEAST_MEMORY_STACK_SHARES)
    base = min(with_scans(Start(module), stack_limits, max_flops - 1), key=rank)
    base = best = min(plain, base, key=rank)
    if chunks:
        budget = int(base.peak * tuning.LEAST_MEMORY_AIM)
        others = (
            *chunkings(base, budget, rank, enough=0),
            *with_chunked_loops(Start(module), budget, enough=0),
        )
        best = min([base, *others], key=rank)
    if recomputes:
        best, spare = Candidate(module.clone()) if best is plain else best, spare_of(best)

        def solve(search: Search, start: Plan, resident: int) -> Plan:
            # A callee's cost counts in its caller too, and has been added to already.
            graph, own = search.graph, [node for node in search.graph.nodes if not node.scratch]
            flops = graph.flops(start) + spare * sum(node.flops for node in own)
            work = graph.work(start) + tuning.SPARE_TIME_PER_SPARE_FLOP * spare * sum(
                node.work for node in own
            )
            return search.least_memory(start, Budget(flops, work), resident)

        best.search(solve)
        best.finish()
    return plain, best, 1 + max(spare_of(best), 0)


def _growth_left(cost: float, most: float) -> float:
    return most / cost - 1 if cost else math.inf
