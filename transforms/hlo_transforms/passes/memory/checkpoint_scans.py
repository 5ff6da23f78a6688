"""Fits the stacks of differentiated scans into a byte budget, in a program that is not compiled yet.

    forward:   z = x @ w;  zs[i] = z;  x = tanh(z)          xs[i] = x;  x = tanh(x @ w)
    backward:  z = zs[i];  ...                        =>    z = xs[i] @ w;  ...

If the stack of `x` is still too large, only every k-th `x` is kept, over as many levels as it takes.
An element-wise update of donated, stacked weights moves into the backward loop. `planner/scans`
does the work, on a module whose calls are inlined.
"""

import math
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import HloError
from hlo_dialect.ops import While
from hlo_transforms import reporting
from hlo_transforms.kit import HloPass
from hlo_transforms.kit.base_pass import hlo_ops
from hlo_transforms.passes.memory.preparing import adopt, declines_unless_as_written, prepared
from hlo_transforms.planner.scans import checkpoint_scans, move_consumers_in, stack_bytes_of
from hlo_transforms.sizes import format_bytes, parse_bytes


@dataclass(frozen=True)
class CheckpointScans(HloPass):
    name = "hlo-checkpoint-scans"

    memory_limit: int | str | None = None
    """The most bytes of stacks at once, such as 512MiB. By default, the fewest that are worth their time."""
    max_flops: float | int | None = None
    """The most FLOPs of a scan's two loops, as a multiple of their own. By default there is no limit."""

    def __post_init__(self) -> None:
        parse_bytes(self.memory_limit or 0)
        if self.max_flops is not None and not self.max_flops >= 1:
            raise HloError(f"{self.name} needs a max-flops of 1 or more, but got {self.max_flops}")

    def run(self, module: ModuleOp) -> bool:
        if While not in map(type, hlo_ops(module)) or declines_unless_as_written(module, self.name):
            return False
        copy = prepared(module)
        limit, before = parse_bytes(self.memory_limit or 0), stack_bytes_of(copy)
        records = [*move_consumers_in(copy), *checkpoint_scans(copy, limit, (self.max_flops or math.inf) - 1)]
        for record in records:
            reporting.explain(lambda record=record: f"{record.loop.display_name} {record}")
        after = stack_bytes_of(copy)
        reporting.notice(f"{self.name}: stacks {format_bytes(before)} -> {format_bytes(after)}")
        if self.memory_limit is not None and after > limit:
            reporting.warn(
                f"{self.name} reached {format_bytes(after)}, not its limit of {format_bytes(limit)}"
            )
        if records:
            adopt(module, copy)
        return bool(records)
