"""The library calls in a GPU module: which may run twice, and how much arithmetic each does."""

from contextlib import suppress
from math import prod
from typing import Any, TypeGuard

from hlo_dialect.backend_config import read_config
from hlo_dialect.ops import CustomCall, HloOp

MATRIX_PRODUCTS = ("__cublas$gemm", "__cublas$lt$matmul")
CONVOLUTIONS = "__cudnn$conv"
ATTENTION = "__cudnn$fmha"
WRITTEN_KERNELS = ("__gpu$xla.gpu.triton", "triton_kernel_call", "mosaic_gpu")
"""The targets of Triton and Pallas kernels. JAX marks those that have a side effect."""
_OTHER_FUNCTIONS = ("__cudnn$norm", "__cudnn$blockScaledDot", "__cub$DeviceRadixSort", "__gpu$TopK")
_SIGNS_OF_COMMUNICATION = ("nvshmem", "uses_xla_collective_metadata = true")

_BACKWARD_ATTENTION_PRODUCTS, _FORWARD_ATTENTION_PRODUCTS = 5, 2


def is_library_call(op: HloOp) -> TypeGuard[CustomCall]:
    """Whether it calls cuBLAS or cuDNN."""
    return type(op) is CustomCall and op.target.startswith(("__cublas$", "__cudnn$"))


def is_pure(call: CustomCall) -> bool:
    """Whether a call is known to give the same result each time, and to do nothing else."""
    if call.target.startswith(ATTENTION):
        # cuDNN's dropout advances a counter of its own with each call.
        return "Dropout" not in call.target and not _config(call, "cudnn_fmha").get("dropout_rate")
    if call.target.startswith(WRITTEN_KERNELS):
        return not any(sign in call.backend_config for sign in _SIGNS_OF_COMMUNICATION)
    return call.target.startswith((*MATRIX_PRODUCTS, CONVOLUTIONS, *_OTHER_FUNCTIONS))


def flops(call: CustomCall) -> int:
    """The FLOPs of a product, a convolution or attention. Any other or unreadable call gives 0."""
    with suppress(KeyError, IndexError, TypeError, ValueError, StopIteration):
        arrays = [shape.dims for shape in call.input_shapes]
        result = next(leaf.dims for _, leaf in call.shape.leaves())
        if call.target.startswith(MATRIX_PRODUCTS):
            axes = _config(call, "gemm")["dot_dimension_numbers"].get("lhs_contracting_dimensions", ())
            return 2 * prod(result) * prod(arrays[0][int(axis)] for axis in axes)
        if call.target.startswith(CONVOLUTIONS) and call.labels:
            # Whichever of the three arrays is the result, the labels describe the forward convolution.
            kernel, output = arrays[1], result
            if "BackwardInput" in call.target:
                output = arrays[0]
            elif "BackwardFilter" in call.target:
                kernel, output = result, arrays[1]
            return 2 * prod(output) * prod(kernel) // max(1, output[call.labels.output_feature])
        if call.target.startswith(ATTENTION):
            scores = _config(call, "cudnn_fmha")["intermediate_tensor_shape"]["dimensions"]
            is_backward = "Backward" in call.target
            products = _BACKWARD_ATTENTION_PRODUCTS if is_backward else _FORWARD_ATTENTION_PRODUCTS
            return products * 2 * prod(map(int, scores)) * arrays[0][-1]
    return 0


def _config(call: CustomCall, library: str) -> dict[str, Any]:
    section = (read_config(call) or {}).get(f"{library}_backend_config")
    return section if isinstance(section, dict) else {}
