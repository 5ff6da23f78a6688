"""XLA's GPU back end."""

from hlo_dialect.graph import defining_op
from hlo_dialect.ops import (
    Bitcast,
    Concatenate,
    Copy,
    CustomCall,
    Dot,
    Fusion,
    HloOp,
    Reduce,
    Reshape,
    Transpose,
)
from hlo_transforms.backends import aliasing, gpu_forms, gpu_libraries, loop_forms
from hlo_transforms.backends.base import DEVICE_MEMORY, Backend
from hlo_transforms.backends.gpu_aliasing import fusion_reuse_groups, library_reuse_groups

_COLLECTIVE_MEMORY = (1, 7)
"""Its number in older and in newer releases of XLA."""

_PRODUCT_TARGETS = ("__cublas", gpu_libraries.CONVOLUTIONS, gpu_libraries.ATTENTION)
_HEROES = (Concatenate, Copy, Reduce, Transpose)
"""XLA's word for the op of a fusion that decides how its kernel is written."""


class GpuBackend(Backend):
    is_modelled = True
    alignment = 256
    reuses_new_outputs = False
    reuses_through_views = False
    widens_convolution_results = False

    def heap_of(self, memory_space: int) -> int:
        """Where any buffer needs collective memory, XLA makes the device's whole heap collective."""
        return DEVICE_MEMORY if memory_space in _COLLECTIVE_MEMORY else memory_space

    def in_place_writes(self, op: HloOp) -> aliasing.InPlaceWrites:
        return aliasing.in_place_writes(op, no_ops=(Bitcast, Reshape))

    def reuse_groups(self, op: HloOp) -> list[aliasing.ReuseGroup]:
        if type(op) is Fusion:
            return fusion_reuse_groups(op)
        return library_reuse_groups(op) or super().reuse_groups(op)

    def is_pure_call(self, call: CustomCall) -> bool:
        return gpu_libraries.is_pure(call)

    def library_flops(self, call: CustomCall) -> int:
        return gpu_libraries.flops(call)

    def separable_ops(self, fusion: Fusion) -> set[HloOp]:
        """A custom fusion (Triton's, cuDNN's, or slices around a library call) is tuned as a whole."""
        if fusion.kind not in ("kLoop", "kInput"):
            return set()
        outputs = defining_op(fusion.body.root).inputs if fusion.shape.is_tuple else ()
        found = {op for op in fusion.body.instructions() if op.shape.is_array and op.result not in outputs}
        if fusion.kind == "kInput" or len({leaf.dims for _, leaf in fusion.shape.leaves()}) > 1:
            for op in fusion.body.instructions():  # Only its hero holds such a kernel together.
                if type(op) in _HEROES or any(value.owner not in found for value in op.inputs):
                    found.discard(op)
        return found

    def product_in(self, op: HloOp) -> HloOp | None:
        if type(op) is CustomCall and op.target.startswith(_PRODUCT_TARGETS):
            return op
        return super().product_in(op)

    def is_loop_fusion(self, fusion: Fusion) -> bool:
        return gpu_forms.is_generic(fusion)

    def needs_loop_fusion(self, op: HloOp) -> bool:
        return type(op) in loop_forms.IN_LOOPS and not gpu_forms.is_memcpy(op)

    def takes_elementwise_changes(self, fusion: Fusion) -> bool:
        return gpu_forms.is_triton(fusion) and all(map(gpu_forms.triton_takes, fusion.body.instructions()))

    def library_config(self, op: HloOp, fusion: Fusion) -> str | None:
        """Triton's tile sizes are those of the fusion's result."""
        fits = type(op) is Dot and gpu_forms.is_triton(fusion) and op.shape.dims == fusion.shape.dims
        return fusion.backend_config if fits else None

    def check_form(self, op: HloOp) -> None:
        gpu_forms.check_form(op)

    def check_kernel(self, op: HloOp) -> None:
        gpu_forms.check_kernel(op)
