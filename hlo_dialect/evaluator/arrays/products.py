"""Dot and convolution, both brought down to matrix products so that BLAS does the work."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hlo_dialect.attributes.geometry import WindowDim
from hlo_dialect.evaluator.arrays.indexing import pad, spread
from hlo_dialect.evaluator.arrays.numbers import Array


class DotAxes(NamedTuple):
    """The roles of one operand's axes. The others are free, and appear in the result."""

    batch: Sequence[int]
    contracting: Sequence[int]

    def free(self, rank: int) -> list[int]:
        return [axis for axis in range(rank) if axis not in self.batch and axis not in self.contracting]


def dot(lhs: Array, rhs: Array, left: DotAxes, right: DotAxes) -> Array:
    """The result's axes are the batch axes, then the free axes of `lhs`, then those of `rhs`."""
    lhs_free, rhs_free = left.free(lhs.ndim), right.free(rhs.ndim)
    a = _as_matrices(lhs, left.batch, lhs_free, left.contracting)
    b = _as_matrices(rhs, right.batch, right.contracting, rhs_free)
    product = a @ b if left.contracting else a * b
    return product.reshape(
        [*a.shape[:-2], *(lhs.shape[i] for i in lhs_free), *(rhs.shape[i] for i in rhs_free)]
    )


def _as_matrices(x: Array, batch: Sequence[int], rows: Sequence[int], columns: Sequence[int]) -> Array:
    height, width = (math.prod(x.shape[axis] for axis in axes) for axes in (rows, columns))
    stack = [x.shape[axis] for axis in batch]
    if rows and x.strides[rows[-1]] == x.itemsize:  # If reshape must copy, let it read in memory order.
        x = x.transpose(*batch, *columns, *rows).reshape(*stack, width, height).swapaxes(-1, -2)
    else:
        x = x.transpose([*batch, *rows, *columns]).reshape(*stack, height, width)
    # BLAS takes a matrix whose rows or columns are dense.
    return x if min(x.strides[-2:]) == x.itemsize else np.ascontiguousarray(x)


def ragged_dot(
    lhs: Array, rhs: Array, sizes: Array, left: DotAxes, right: DotAxes, ragged: int, group: int | None
) -> Array:
    """A dot in which axis `ragged` of `lhs` is cut into groups of `sizes` elements.

    On a free axis each group has a matrix of its own, along axis `group` of `rhs`. On a contracting
    axis each group has a result of its own. On a batch axis the groups make no difference.
    """
    if ragged in left.batch:
        return dot(lhs, rhs, left, right)
    contracts = ragged in left.contracting
    if group is not None:
        right = DotAxes(*([axis - (axis > group) for axis in axes] for axes in right))
    # `sizes` may vary over the batch axes and over the axes of the same role before the ragged one.
    peers = list(left.contracting) if contracts else left.free(lhs.ndim)
    axes = [*[*left.batch, *peers[: peers.index(ragged)]][: sizes.ndim - 1], ragged]
    ends, position = np.cumsum(sizes.astype(np.int64), -1)[..., None], np.arange(lhs.shape[ragged])
    members = (ends - sizes.astype(np.int64)[..., None] <= position) & (position < ends)

    parts = []
    for i in range(sizes.shape[-1]):
        member = spread(members[..., i, :], axes, lhs.ndim)
        if contracts:
            partners = dict(zip((*left.batch, *left.contracting), (*right.batch, *right.contracting)))
            matrix = np.where(spread(members[..., i, :], [partners[axis] for axis in axes], rhs.ndim), rhs, 0)
            parts.append(dot(np.where(member, lhs, 0), matrix, left, right))
        else:
            part = dot(lhs, rhs.take(i, group), left, right)
            places = [[*left.batch, *peers].index(axis) for axis in axes]
            parts.append(np.where(spread(members[..., i, :], places, part.ndim), part, 0))
    return np.stack(parts) if contracts else np.sum(parts, 0, lhs.dtype)


PATCH_BYTES = 2 << 20  # Patches are copied out in blocks that stay in the cache for their product,
PATCH_ROWS = 256  # but of enough rows that reading the kernel once a block does not matter.


def convolve(
    x: Array, kernel: Array, window_dims: Sequence[WindowDim], feature_groups: int, batch_groups: int
) -> Array:
    """`x` and the result are (batch, *space, feature); `kernel` is (*space, feature in, feature out)."""
    groups = feature_groups * batch_groups
    if batch_groups > 1:  # A batch group is a feature group that is kept on the batch axis.
        x = np.moveaxis(x.reshape(batch_groups, -1, *x.shape[1:]), 0, -2)
        x = x.reshape(*x.shape[:-2], batch_groups * x.shape[-1])
    counts = [dim.positions(length) for length, dim in zip(x.shape[1:-1], window_dims)]
    result = np.zeros((len(x), *counts, kernel.shape[-1]), x.dtype)
    if result.size == 0 or kernel.size == 0:
        return result

    padding = [(0, 0, 0), *((dim.low, dim.high, dim.base_dilation - 1) for dim in window_dims), (0, 0, 0)]
    x = pad(x, np.zeros((), x.dtype), padding)
    x = x.reshape(*x.shape[:-1], groups, -1)
    space = range(1, len(window_dims) + 1)
    spans = tuple(dim.extent for dim in window_dims)
    patches = sliding_window_view(x, spans, tuple(space))  # pyright: ignore[reportCallIssue, reportArgumentType]
    strides = [slice(None, None, dim.stride) for dim in window_dims]
    dilations = [slice(None, None, dim.window_dilation) for dim in window_dims]
    # From (batch, *windows, group, feature, *window) to (group, batch, *windows, *window, feature).
    patches = patches[(slice(None), *strides, ..., *dilations)]
    patches = np.moveaxis(patches, (len(window_dims) + 1, len(window_dims) + 2), (0, -1))
    weights = np.ascontiguousarray(kernel.reshape(-1, groups, kernel.shape[-1] // groups).swapaxes(0, 1))
    _multiply_patches(patches, weights, result)
    return result


def _multiply_patches(patches: Array, weights: Array, result: Array) -> None:
    groups, patch_size, outputs = weights.shape
    block_rows = max(PATCH_ROWS, PATCH_BYTES // (groups * patch_size * result.itemsize))
    rows_each = math.prod(result.shape[1:-1])
    if rows_each > block_rows:
        for i in range(len(result)):
            _multiply_patches(patches[:, i], weights, result[i])
        return
    step = block_rows // rows_each
    for i in range(0, len(result), step):
        block = np.ascontiguousarray(patches[:, i : i + step]).reshape(groups, -1, patch_size)
        np.matmul(block, weights, out=result[i : i + step].reshape(-1, groups, outputs).swapaxes(0, 1))


def input_gradient(
    gradient: Array, kernel: Array, window_dims: Sequence[WindowDim], space: Sequence[int], groups: int
) -> Array:
    """From the gradient of `convolve`'s result, that of its input, whose spatial sizes are `space`."""
    backward = []
    for dim, length, windows in zip(window_dims, space, gradient.shape[1:]):
        low = dim.extent - 1 - dim.low
        high = length - 1 + dim.low - (windows - 1) * dim.stride
        backward.append(WindowDim(dim.size, 1, low, high, dim.stride, dim.window_dilation))
    *window, inputs, _ = kernel.shape
    kernel = np.flip(kernel, tuple(range(len(window)))).reshape(*window, inputs, groups, -1).swapaxes(-1, -3)
    return convolve(gradient, kernel.reshape(*window, -1, groups * inputs), backward, groups, 1)


def kernel_gradient(x: Array, gradient: Array, window_dims: Sequence[WindowDim], groups: int) -> Array:
    """From the gradient of `convolve`'s result, that of its kernel: the gradient is slid over `x`."""
    backward = []
    for dim, length, windows in zip(window_dims, x.shape[1:], gradient.shape[1:]):
        reach = dim.extent + (windows - 1) * dim.stride
        high = reach - length - dim.low
        backward.append(WindowDim(windows, dim.window_dilation, dim.low, high, 1, dim.stride))
    result = convolve(x.swapaxes(0, -1), np.moveaxis(gradient, 0, -2), backward, 1, groups)
    return np.moveaxis(result, 0, -2)
