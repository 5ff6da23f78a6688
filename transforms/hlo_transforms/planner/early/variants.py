"""The versions of a program that the early stage chooses from.

Each is a copy with its scans checkpointed and its large ops chunked, to one degree or another.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import entry_computation, ops
from hlo_transforms import reporting
from hlo_transforms.planner import tuning
from hlo_transforms.planner.chunking import Limits, chunk_module
from hlo_transforms.planner.early.candidate import Candidate, Changes
from hlo_transforms.planner.scans import checkpoint_scans, move_consumers_in, stack_bytes_of

Rank = Callable[[Candidate], tuple[float, ...]]
"""Lower is better."""


class Start(NamedTuple):
    """A program from which versions are made, and how it differs from what the user wrote."""

    module: ModuleOp
    changes: Changes = Changes()


def with_scans(start: Start, stack_limits: Iterator[int], spare_flops: float) -> Iterator[Candidate]:
    """The program for each limit on its scans' stacks that makes a difference."""
    module, reached = start.module.clone(), math.inf
    updates = tuple(move_consumers_in(module))
    for limit in stack_limits:
        if limit < reached:
            copy = module.clone()
            records = checkpoint_scans(copy, limit, spare_flops)
            if (stacks := stack_bytes_of(copy)) < reached:
                reached = stacks
                yield _explained(
                    Candidate(copy, replace(start.changes, updates=updates, scans=tuple(records)))
                )


def with_chunked_loops(
    start: Start, budget: int, enough: int, at_any_price: bool = False
) -> Iterator[Candidate]:
    """The program with its scans run on one chunk of their batch at a time, so that none needs replay."""
    if not any(type(op) is ops.While for op in entry_computation(start.module).instructions()):
        return
    for share in tuning.LOOP_WORKING_SHARES:
        copy = start.module.clone()
        limits = Limits(int(budget * tuning.LARGE_SHARES[-1]), int(budget * share), takes_loops=True)
        if not (chunked := chunk_module(copy, limits._replace(at_any_price=at_any_price))):
            return
        yield (candidate := _explained(Candidate(copy, replace(start.changes, chunked=tuple(chunked)))))
        if candidate.peak <= enough:
            return


def chunkings(
    base: Candidate, budget: int, rank: Rank, enough: int, at_any_price: bool = False
) -> list[Candidate]:
    """Tries which values to chunk with one size of chunk, and then other sizes for the best choice.

    A candidate whose peak is `enough` or less needs no finer chunks.
    """
    if base.peak <= enough:
        return []
    tried: dict[Limits, Candidate] = {}

    def attempt(limits: Limits) -> Candidate:
        module = base.module.clone()
        if chunked := chunk_module(module, limits._replace(at_any_price=at_any_price)):
            tried[limits] = _explained(Candidate(module, replace(base.changes, chunked=tuple(chunked))))
        return tried.get(limits, base)

    # Thresholds between the same two sizes choose the same values.
    sizes = (int(budget * share) for share in tuning.LARGE_SHARES)
    thresholds = {sum(size >= large for size in base.sizes): large for large in sizes}.values()
    choices = [Limits(large, int(budget * tuning.FIRST_WORKING_SHARE)) for large in thresholds]
    for limits in choices:
        if attempt(limits) is not base and enough and tried[limits].peak > tuning.WORTH_WIDENING * enough:
            attempt(limits._replace(widens=True))

    def best_choice() -> Limits:
        return min(tried, key=lambda limits: rank(tried[limits]), default=choices[-1])

    if base.has_donated_results and tried.get(best_choice(), base).floor > enough:
        # A simulator's state is updated from several arrays of its own size, which a loop keeps small.
        attempt(best_choice()._replace(takes_updates=True))
    choice = best_choice()
    last = tried.get(choice, base)
    if last is not base:
        attempt(choice._replace(working_bytes=int(budget * tuning.COARSER_WORKING_SHARE)))
    for share in tuning.FINER_WORKING_SHARES:
        if last.peak <= enough or rank(
            finer := attempt(choice._replace(working_bytes=int(budget * share)))
        ) > rank(last):
            break
        last = finer
    return list(tried.values())


def _explained(candidate: Candidate) -> Candidate:
    reporting.explain(candidate.__str__)
    return candidate
