"""Gathers from one chunk of an array, and scatters into one.

    y = gather(x, i)      ->      y += select(i is in the chunk, gather(x[chunk], i - start), 0)

Every trip goes through all the indices. Those outside its chunk are put out of bounds, where a scatter
drops them. A sharded dimension has one part of the chunk in each shard.
"""

from typing import NamedTuple, TypeVar

from hlo_dialect import Value, ops, shape_of
from hlo_dialect.attributes.geometry import Range
from hlo_dialect.ops.factors import Axis
from hlo_transforms.planner.chunking.cuts import indexed_dimensions
from hlo_transforms.planner.chunking.new_ops import NewOps

Indexed = TypeVar("Indexed", ops.Gather, ops.Scatter)


class Span(NamedTuple):
    """Where a trip's chunk lies, in the units in which its group is cut."""

    start: Value
    new_from: Value
    """Where the part begins that the trip before has not seen."""
    size: int
    length: int
    """Of the chunk, and of the whole dimension within one shard."""


def with_any_indices(piece: Indexed) -> Indexed:
    """Translated indices are neither sorted nor unique, whatever was promised of the whole."""
    piece.indices_are_sorted = False
    if isinstance(piece, ops.Scatter):
        piece.unique_indices = False
    return piece


class ChunkIndices:
    def __init__(self, op: ops.Gather | ops.Scatter, axis: Axis, indices: Value, span: Span, emit: NewOps):
        self._op, self._span, self._emit, self._indices = op, span, emit, indices
        self._shape, self._entries = shape_of(indices), indexed_dimensions(op)
        self._entry = self._entries.index(axis.dimension)
        size = op.input_shapes[0].dims[axis.dimension]
        self._shard_size = size // axis.outer
        self._unit = self._shard_size // span.length
        # A gather clamps its indices to the whole array.
        is_clamped = type(op) is ops.Gather
        places = emit(ops.Clamp(self._filled(0), indices, self._filled(size - 1))) if is_clamped else indices
        self._shard = emit(ops.Divide(places, self._filled(self._shard_size)))
        self._in_shard = emit(ops.Remainder(places, self._filled(self._shard_size)))

    def translated(self) -> Value:
        """The op's indices, for a source that is only the chunk."""
        emit, span = self._emit, self._span
        first = emit(ops.Multiply(self._shard, self._filled(span.size * self._unit)))
        places = emit(ops.Add(first, emit(ops.Subtract(self._in_shard, self._place(span.start)))))
        places = emit(ops.Select(self._lies_from(span.start), places, self._filled(-1)))
        if len(self._entries) == 1:
            return places
        entries = emit(ops.Iota(self._shape.plain, self._op.index_vector_dim))
        return emit(
            ops.Select(emit(ops.Compare(entries, self._filled(self._entry), "EQ")), places, self._indices)
        )

    def gather(self, chunk: Value) -> Value:
        """The windows that lie in the new part of the chunk, and zeros for the others."""
        emit, op, shape = self._emit, self._op, self._shape
        assert type(op) is ops.Gather
        is_new, vector = self._lies_from(self._span.new_from), op.index_vector_dim
        if len(self._entries) > 1:
            own = Range(self._entry, self._entry + 1)
            ranges = tuple(own if d == vector else Range(0, size) for d, size in enumerate(shape.dims))
            is_new = emit(ops.Slice(is_new, ranges))
        is_new = emit.reshaped(is_new, shape.take(shape.other_dimensions([vector])).dims)
        mask = emit(ops.Broadcast(is_new, op.shape.dims, tuple(op.shape.other_dimensions(op.offset_dims))))
        windows = emit(with_any_indices(op.copy([chunk, self.translated()])))
        return emit(ops.Select(mask, windows, emit.filled(emit.scalar(0, op.shape.element), op.shape.dims)))

    def _lies_from(self, units: Value) -> Value:
        """Which indices lie between that place and the end of the chunk."""
        emit, span = self._emit, self._span
        low, high = self._place(units), self._place(emit(ops.Add(span.start, emit.scalar(span.size))))
        above, below = ops.Compare(self._in_shard, low, "GE"), ops.Compare(self._in_shard, high, "LT")
        return emit(ops.And(emit(above), emit(below)))

    def _place(self, units: Value) -> Value:
        emit, element = self._emit, self._shape.element
        place = emit(ops.Multiply(emit.converted(units, element), emit.scalar(self._unit, element)))
        return emit.filled(place, self._shape.dims)

    def _filled(self, number: int) -> Value:
        return self._emit.filled(self._emit.scalar(number, self._shape.element), self._shape.dims)
