"""Runs groups of large ops in loops over chunks, so that their values never exist whole.

    s = f32[n,n] dot(q, k)                for each chunk of rows:
    e = f32[n,n] exponential(s)     ->        s = f32[c,n] dot(q[rows], k)
    o = f32[n,d] dot(e, v)                    e = f32[c,n] exponential(s)
                                              o[rows] = dot(e, v)

It is for a program as written. A sum across chunks is accumulated in at least f32, so it rounds
differently, but no worse. `planner/chunking/` has the method.
"""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect.collector import collector_paused
from hlo_transforms import reporting
from hlo_transforms.kit import HloPass
from hlo_transforms.passes.memory.preparing import adopt, declines_unless_as_written, prepared
from hlo_transforms.planner import tuning
from hlo_transforms.planner.chunking import Limits, chunk_module
from hlo_transforms.sizes import parse_bytes


@dataclass(frozen=True)
class Chunk(HloPass):
    name = "hlo-chunk"

    max_bytes: int | str = "1GiB"
    """What one trip of a loop may hold: a number, or a size such as 64MiB. Groups within it stay whole."""

    def __post_init__(self) -> None:
        parse_bytes(self.max_bytes)

    @collector_paused()
    def run(self, module: ModuleOp) -> bool:
        if declines_unless_as_written(module, self.name):
            return False
        copy, working = prepared(module), parse_bytes(self.max_bytes)
        loops = chunk_module(
            copy, Limits(int(working * tuning.NESTED_LARGE_SHARE), working, takes_updates=True)
        )
        for loop in loops:
            reporting.explain(loop.__str__)
        if loops:
            adopt(module, copy)
        return bool(loops)
