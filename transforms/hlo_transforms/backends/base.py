"""What passes and analyses may ask of a back end, with the answers that hold for all of XLA."""

from dataclasses import dataclass
from typing import ClassVar

from hlo_dialect import Shape, ops, shape_of
from hlo_dialect.effects import is_recomputable
from hlo_dialect.ops import HloOp
from hlo_transforms.backends import aliasing
from hlo_transforms.backends.devices import Device

POINTER_BYTES = 8
DYNAMIC_SIZE_BYTES = 4

DEVICE_MEMORY, HOST_MEMORY = 0, 5
"""Memory spaces, as a layout's `S(5)` numbers them. All but the host's lie on the device."""

_FILLS = (ops.Broadcast, ops.Constant, ops.Iota)
_MOVES = (ops.Concatenate, ops.DynamicSlice, ops.Pad, ops.Reshape, ops.Reverse, ops.Slice, ops.Transpose)


def buffer_bytes(shape: Shape) -> int:
    """The size of a buffer. A tuple holds only pointers, and a dynamic array also holds its sizes."""
    if shape.is_tuple:
        return POINTER_BYTES * len(shape.elements)
    if not shape.is_bounded:
        return 0
    return shape.byte_size + (DYNAMIC_SIZE_BYTES * shape.rank if shape.dynamic else 0)


@dataclass(frozen=True, eq=False)
class Backend:
    """One of XLA's back ends, on one model of device. This class itself stands for those we do not model."""

    platform: str
    device: Device
    mends_kernels: bool = False
    """Whether whatever a pass makes will be given a kernel afterwards, as the JAX bridge can arrange."""

    is_modelled: ClassVar[bool] = False
    """Whether its sizes and rules have been compared with XLA's."""
    alignment: ClassVar[int] = 64
    """The alignment of the buffers in a heap, in bytes."""
    reuses_new_outputs: ClassVar[bool] = True
    """Whether temporaries may lie in any idle output buffer, or only in a donated argument's."""
    reuses_through_views: ClassVar[bool] = True
    """Whether a result may take the heap block of an operand that is a bitcast or a tuple's element."""

    fuses_row_statistics: ClassVar[bool] = True
    """Whether a softmax or a norm runs as one kernel, as long as nothing else reads its sums."""

    accumulates_in_products: ClassVar[bool] = True
    """Whether a matrix product is added to a running total within its own kernel."""

    widens_convolution_results: ClassVar[bool] = True
    """Whether a convolution can give a wider result than its operands, without wider copies of them."""

    reorders_convolutions_in_loops: ClassVar[bool] = True
    """Whether XLA gives a convolution its library's order of dimensions outside the entry computation too."""

    def buffer_bytes(self, shape: Shape) -> int:
        return buffer_bytes(shape)

    def memory_space(self, shape: Shape) -> int:
        return shape.layout.memory_space if shape.is_array else DEVICE_MEMORY

    def heap_of(self, memory_space: int) -> int:
        """The space whose heap holds the temporaries of this one."""
        return memory_space

    def in_place_writes(self, op: HloOp) -> aliasing.InPlaceWrites:
        """The results that must take the buffer of an operand."""
        return aliasing.in_place_writes(op)

    def reuse_groups(self, op: HloOp) -> list[aliasing.ReuseGroup]:
        """The results that may take the buffer of an operand. Each is in one group at most."""
        return aliasing.same_shape_reuse_groups(op)

    def busy_seconds(self, op: HloOp, flops: float, bytes_moved: float) -> float:
        """The time of one kernel, without its launch. Arithmetic and memory traffic overlap."""
        return max(flops / self.flops_per_second(op), bytes_moved / self.device.bytes_per_second)

    def flops_per_second(self, op: HloOp) -> float:
        if (product := self.product_in(op)) is None:
            return self.device.flops_per_second
        rates, bits = self.device.product_flops_per_second, shape_of(product.inputs[0]).element.bits
        return rates[min((width for width in rates if width >= bits), default=max(rates))]

    def is_recomputable(self, op: HloOp) -> bool:
        """Whether an op may run twice, given what this back end knows of its libraries."""
        return is_recomputable(op, self.is_pure_call)

    def is_pure_call(self, call: ops.CustomCall) -> bool:
        return False

    def library_flops(self, call: ops.CustomCall) -> int:
        """The arithmetic of a library call, or 0 if it is unknown."""
        return 0

    def product_in(self, op: HloOp) -> HloOp | None:
        """The matrix product or convolution that a kernel is built around."""
        if type(op) is ops.Fusion:
            return next(filter(None, map(self.product_in, op.body.instructions())), None)
        return op if isinstance(op, ops.Contraction | ops.Convolution) else None

    def has_kernel(self, new: HloOp, replaced: HloOp, is_fused: bool) -> bool:
        """Whether a new op can be compiled as it stands, after the back end's own passes have run.

        They have brought dots, reductions and the like into one form, and expanded some ops into others.
        """
        if self.mends_kernels:
            return True
        match new:
            case ops.Logistic() | ops.StochasticConvert():
                return False
            case ops.Real(source) | ops.Imag(source):
                return shape_of(source).element.is_complex
            case ops.BitcastConvert(source):
                return shape_of(source).dims == new.shape.dims
            case ops.CustomCall():
                return not is_fused and not new.output_to_operand_aliasing
        only_restates = type(new) is type(replaced) and new.inputs == replaced.inputs
        return new.is_elementwise or type(new) in (*_FILLS, *_MOVES, ops.Copy) or only_restates

    def is_loop_fusion(self, fusion: ops.Fusion) -> bool:
        """Whether the general code generator compiles it, and not one that expects a particular body."""
        return fusion.kind == "kLoop" and all(type(op) is not ops.Fusion for op in fusion.body.instructions())

    def is_wrapped_loop(self, op: HloOp) -> bool:
        """Whether it is a call that the back end has put around a loop, to compile that as one kernel."""
        return False

    def separable_ops(self, fusion: ops.Fusion) -> set[HloOp]:
        """Those of its ops that can end a loop fusion of their own, and leave a rest that still compiles."""
        return set(fusion.body.instructions()) if fusion.kind == "kLoop" and fusion.shape.is_array else set()

    def needs_loop_fusion(self, op: HloOp) -> bool:
        """Whether an op outside a fusion has no kernel, and a loop fusion around it would give it one."""
        return False

    def takes_elementwise_changes(self, fusion: ops.Fusion) -> bool:
        """Whether a special fusion still compiles, if only its element-wise ops differ from XLA's."""
        return False

    def library_config(self, op: HloOp, fusion: ops.Fusion) -> str | None:
        """The config of a custom fusion that holds `op` alone, and gives it the generator of `fusion`."""
        return None

    def check_form(self, op: HloOp) -> None:
        """Raises unless a new or changed op can be compiled. The cause continues "XLA's back end ..."."""

    def check_kernel(self, op: HloOp) -> None:
        """Raises unless a new kernel can be compiled as a whole, even if each of its ops has a valid form."""
