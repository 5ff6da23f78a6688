"""Notes on each loop how often it runs, so that the back end need not test its condition.

    more(i, x) = i < 10
    step(i, x) = (i + 2, x * x)       ->      while((0, x0)), backend_config={"known_trip_count":{"n":"5"}}
    while((0, x0))

A counter that goes from one constant to another in equal steps is also noted, with its start and its step.
Any other loop over integer constants is run on paper, for up to 128 trips. A note that is there stays.
"""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect.backend_config import read_config, write_config
from hlo_dialect.ops import While
from hlo_transforms import reporting
from hlo_transforms.analysis.trip_counts import simulated_trip_count
from hlo_transforms.kit import HloPass, counter_of, hlo_ops

Notes = dict[str, dict[str, str]]
"""A protocol buffer in JSON, which writes 64-bit integers as strings."""


@dataclass(frozen=True)
class WhileLoopTripCountAnnotator(HloPass):
    name = "hlo-while-loop-trip-count-annotator"

    def run(self, module: ModuleOp) -> bool:
        return sum(annotate(op) for op in hlo_ops(module) if type(op) is While) > 0


def annotate(loop: While) -> bool:
    old = read_config(loop)
    if old is None or "known_trip_count" in old:
        return False
    new = notes_on(loop)
    verdict = f"runs {new['known_trip_count']['n']} times" if new else "has no known trip count"
    reporting.explain(lambda: f"while-loop-trip-count-annotator: {loop.display_name} {verdict}")
    if new:
        write_config(loop, old | new)
    return bool(new)


def notes_on(loop: While) -> Notes:
    if (counter := counter_of(loop)) is None:
        trips = simulated_trip_count(loop)
        return {} if trips is None else {"known_trip_count": {"n": str(trips)}}
    values = counter.values
    notes = {"known_trip_count": {"n": str(len(values))}}
    if values.step > 0 and 0 <= values.start <= values.stop < 2**63:  # XLA notes no other counter.
        notes["known_init_step"] = {"init": str(values.start), "step": str(values.step)}
    return notes | {"known_induction_variable": {"tuple_index": str(counter.element)}}
