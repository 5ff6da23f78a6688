"""Chooses what to chunk, along which dimension and how finely, by the forecast of its cost."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import entry_computation, ops
from hlo_dialect.errors import counted
from hlo_dialect.module import callees_first, uncalled_computations
from hlo_dialect.ops import CONTROL_FLOW, Computation, HloOp
from hlo_dialect.ops.factors import Axis
from hlo_transforms.analysis.forecast import Forecast, has_only_data_edges
from hlo_transforms.backends import backend_of
from hlo_transforms.kit.call_graph import remove_dead_computations
from hlo_transforms.planner import tuning
from hlo_transforms.planner.chunking.convolutions import canonicalize_inner_convolutions
from hlo_transforms.planner.chunking.cuts import BY_ELEMENT
from hlo_transforms.planner.chunking.groups import Group, Sizes, grow_group
from hlo_transforms.planner.chunking.loops import write_loops
from hlo_transforms.planner.chunking.pricing import peak_of, seconds_of
from hlo_transforms.planner.chunking.running_sums import write_running_sums_as_windows
from hlo_transforms.planner.chunking.stages import ChunkStage, arrange
from hlo_transforms.planner.chunking.widening import widened


class Limits(NamedTuple):
    large_bytes: int
    """Values of this size or more are chunked."""
    working_bytes: int
    """What one trip of a loop may hold at once."""
    widens: bool = False
    """Whether a group also takes smaller values in, to end where the least crosses its border."""
    takes_loops: bool = False
    """Whether the entry computation's own loops join its groups. What they run is then left as it is."""
    takes_updates: bool = False
    """Whether the last element-wise ops of donated results join groups. Each result then needs a copy."""
    at_any_price: bool = False
    """Whether to make loops that are many times slower, as launches make small chunks on a GPU."""


class Chunked(NamedTuple):
    """One loop that was made."""

    body: Computation
    op: HloOp
    """The largest value that no longer exists whole."""
    axis: Axis
    trips: int
    repeated: list[HloOp]
    """The ops of earlier loops that it runs again."""

    def __str__(self) -> str:
        again = (
            f", and runs {counted(len(self.repeated), 'op')} of earlier loops again" if self.repeated else ""
        )
        name = f"{self.op.display_name} = {self.op.shape}"
        return f"a loop makes {name} in {self.trips} chunks along dimension {self.axis.dimension}{again}"


def chunk_module(module: ModuleOp, limits: Limits) -> list[Chunked]:
    """Chunks the entry computation and all that it runs. Where a chunk is still too large, it goes on."""
    made: list[Chunked] = []
    uncalled = uncalled_computations(module)
    write_running_sums_as_windows(module, limits.large_bytes)
    pending = callees_first([entry_computation(module)], through=CONTROL_FLOW)
    pending = list(filter(has_only_data_edges, pending[-1:] if limits.takes_loops else pending))
    for _ in range(tuning.MOST_NESTED_LOOPS):
        forecast, bodies = Forecast(module), list[Computation]()
        every = [
            Sizes(c, forecast, limits.large_bytes, limits.takes_loops, limits.takes_updates) for c in pending
        ]
        for sizes, groups in [(sizes, _choose(sizes, limits)) for sizes in every]:
            steps = arrange(groups, sizes) if groups else []
            if stages := [step for step in steps if isinstance(step, ChunkStage) and step.outputs]:
                written = list(zip(stages, write_loops(steps, sizes)))
                made += (_describe(stage, body, sizes) for stage, body in written)
                # A loop that could have taken smaller chunks is within the limit already.
                bodies += (body for stage, body in written if stage.group.chunk == 1)
        if not (pending := bodies):
            break
        # A chunk's values are worth a loop of their own only if they break the limit.
        limits = Limits(int(limits.working_bytes * tuning.NESTED_LARGE_SHARE), limits.working_bytes)
    remove_dead_computations(module, uncalled)
    if made and not backend_of(module).reorders_convolutions_in_loops:
        canonicalize_inner_convolutions(module)
    return made


def _describe(stage: ChunkStage, body: Computation, sizes: Sizes) -> Chunked:
    cuts = {op: cut for op, cut in stage.body.items() if cut.result != BY_ELEMENT}
    inner = [op for op, cut in cuts.items() if cut.result and op not in stage.outputs] or [*cuts]
    op = max(
        inner, key=lambda op: (op in sizes.kernels or BY_ELEMENT in cuts[op].operands, op.shape.byte_size)
    )
    repeated = [op for op in stage.body if op not in stage.cuts]
    return Chunked(body, op, stage.body[op].result or Axis(0), stage.group.trips, repeated)


class _Choice(NamedTuple):
    axis: Axis
    chunk: int
    outline: tuple[int, int]
    """The outline of the group that it was made for. It serves only groups with the same."""


def _choose(sizes: Sizes, limits: Limits) -> list[Group]:
    """Goes from the largest stored value down. Layers repeat, so a choice serves each twin of its group."""
    groups: list[Group] = []
    taken: set[HloOp] = set()
    refused: set[HloOp] = set()
    choices: dict[object, list[_Choice]] = defaultdict(list)
    useless: set[object] = set()

    def complete(core: Group) -> Group:
        return widened(core, sizes, taken) if limits.widens else core

    def choose(seed: HloOp) -> Group | None:
        kind = type(seed), seed.shape, *seed.input_shapes
        grow = cache(lambda axis: grow_group(seed, axis, sizes, taken))
        for choice in choices[kind]:
            if grow(choice.axis).outline == choice.outline and not grow(choice.axis).needs_even_chunks:
                return replace(complete(grow(choice.axis)), chunk=choice.chunk)
        cores = {axis: grow(axis) for axis in sizes.axes_of(seed.result) if len(grow(axis).cuts) > 1}
        outlines = kind, *(core.outline for core in cores.values())
        options = {} if outlines in useless else {axis: complete(core) for axis, core in cores.items()}
        scores = {axis: score for axis, group in options.items() if (score := _score(group, sizes, limits))}
        if not scores:
            useless.add(outlines)
            refused.update(set.intersection(*(set(core.cuts) for core in cores.values())) if cores else ())
            return None
        best = min(scores, key=scores.__getitem__)
        choices[kind].append(_Choice(best, options[best].chunk, cores[best].outline))
        return options[best]

    stored = [*sizes.kernels]
    if limits.takes_loops:
        loops = [op for op in stored if type(op) is ops.While]
        stored = [read for loop in loops for read in sizes.users[loop] if read.shape.is_array]
    seeds = [op for op in stored if op in sizes.large and op not in sizes.results]
    for seed in sorted(seeds, key=lambda op: -sizes.forecast.bytes_of(op.result)):
        if seed not in taken and seed not in refused and (group := choose(seed)):
            groups.append(group)
            taken.update(group.cuts)
    return groups


def _score(group: Group, sizes: Sizes, limits: Limits) -> float | None:
    """Sets the group's chunk size, and returns its cost for each byte freed. None if it is useless."""
    forecast, kernels = sizes.forecast, sizes.kernels
    stages = [step for step in arrange([group], sizes) if isinstance(step, ChunkStage) and step.outputs]
    if not stages:
        return None
    results = sizes.results
    outputs = {op for stage in stages for op in stage.outputs}
    working = max(peak_of([op for op in stage.body if op not in outputs], sizes) for stage in stages)
    if working <= limits.working_bytes:
        return None
    group.chunk = _chunk_size(group, limits.working_bytes / working)
    members = sorted({op for stage in stages for op in stage.body}, key=sizes.position.__getitem__)
    before = max(working, peak_of([op for op in members if op not in results], sizes))
    kept = max(
        sum(forecast.bytes_of(op.result) for op in stage.outputs if op not in results) for stage in stages
    )
    after = kept + working * group.chunk / group.length
    if after > (1 - tuning.LEAST_SAVING) * before:
        return None
    seconds = sum(forecast.seconds(kernels[op]) for op in members if op in kernels)
    # If even the smallest chunk is too large, loops within this one will read its weights more often.
    nested_trips = 1 << (working // (group.length * limits.working_bytes + 1)).bit_length()
    extra = sum(seconds_of(stage, sizes, nested_trips) for stage in stages) - seconds
    if extra > tuning.MOST_EXTRA_TIME * seconds and not limits.at_any_price:
        return None
    return (extra + tuning.WORTH_OF_MEMORY * seconds * after / before) / (before - after)


def _chunk_size(group: Group, share: float) -> int:
    length, ideal = group.length, max(1, int(group.length * share))
    too_small = 0 if group.needs_even_chunks else int(ideal * tuning.SMALLEST_EVEN_CHUNK)
    even = next((size for size in range(ideal, too_small, -1) if length % size == 0), 0)
    trips = -(-length // ideal)
    return even or -(-length // trips)
