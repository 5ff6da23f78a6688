"""XLA's CPU back end."""

from math import log2

from hlo_dialect.ops import Call, Convolution, Dot, Fusion, HloOp, Reduce, ReduceWindow, Sort
from hlo_transforms.backends import cpu_forms, loop_forms
from hlo_transforms.backends.base import Backend

SECONDS_PER_COMPARISON = 1e-8
"""The time of one comparison in a sort, as processor time on f32 rows of 64 to 65,536 elements."""


class CpuBackend(Backend):
    is_modelled = True
    alignment = 64
    fuses_row_statistics = False
    accumulates_in_products = False
    reorders_convolutions_in_loops = False

    def busy_seconds(self, op: HloOp, flops: float, bytes_moved: float) -> float:
        """A core waits for memory, so the two times add up."""
        if type(op) is Sort:
            keys = op.input_shapes[0]
            return SECONDS_PER_COMPARISON * keys.size * log2(max(2, keys.dims[op.dimension]))
        return flops / self.flops_per_second(op) + bytes_moved / self.device.bytes_per_second

    def is_loop_fusion(self, fusion: Fusion) -> bool:
        return cpu_forms.is_loop(fusion)

    def is_wrapped_loop(self, op: HloOp) -> bool:
        """XLA wraps the loops that do little work."""
        return type(op) is Call and "xla_cpu_small_call" in dict(op.frontend_attributes)

    def needs_loop_fusion(self, op: HloOp) -> bool:
        return type(op) in loop_forms.IN_LOOPS and not cpu_forms.has_library_kernel(op)

    def library_config(self, op: HloOp, fusion: Fusion) -> str | None:
        """Heavy ops stay with their library, which is faster than a loop and sums more accurately."""
        is_heavy = type(op) in (Dot, Convolution, Reduce, ReduceWindow)
        return fusion.backend_config if is_heavy and fusion.kind == "kCustom" else None

    def check_form(self, op: HloOp) -> None:
        loop_forms.check_form(op)
