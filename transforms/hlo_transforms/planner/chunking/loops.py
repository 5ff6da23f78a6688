"""Writes the loops of a chunked computation.

A loop's state is its counter, its outputs, and the values that it reads. An output is written a
slice at a time, or accumulated if its op reduces over the chunked dimension. Where the chunks do
not divide that dimension, the last one overlaps the one before it: slices are then written twice
with the same values, and a mask keeps the overlap out of the accumulators.
"""

from collections.abc import Sequence

from hlo_dialect import ElementType, Shape, Value, add_computation, array, ops, shape_of, tuple_of
from hlo_dialect.elements import S32
from hlo_dialect.graph import defining_op
from hlo_dialect.ops import Computation, HloOp
from hlo_dialect.ops.factors import Axis
from hlo_dialect.symbols import module_of
from hlo_transforms.analysis.marks import Mark, add_mark
from hlo_transforms.kit import erase
from hlo_transforms.planner.chunking.cuts import BY_ELEMENT, Cut, cut_along, indexed_dimensions
from hlo_transforms.planner.chunking.groups import Sizes
from hlo_transforms.planner.chunking.indexing import ChunkIndices, Span, with_any_indices
from hlo_transforms.planner.chunking.inner_loops import resized_loop, with_inferred_shape
from hlo_transforms.planner.chunking.new_ops import NewOps
from hlo_transforms.planner.chunking.reducing import (
    Combiner,
    accumulator_element,
    combiner_of,
    identity_of,
    reducer_for,
)
from hlo_transforms.planner.chunking.stages import ChunkStage, Step


def write_loops(steps: Sequence[Step], sizes: Sizes) -> list[Computation]:
    """Puts a loop in the place of each stage's ops. Returns the loops' bodies."""
    computation, order, bodies = sizes.computation, list[HloOp](), list[Computation]()
    replaced: dict[Value, Value] = {}
    for step in steps:
        if not isinstance(step, ChunkStage):
            order.append(step)
        elif step.outputs:
            loop = _Loop(step, sizes, replaced)
            bodies.append(loop.finish())
            computation.block.insert_ops_before(loop.outer.ops, computation.terminator)
            order += loop.outer.ops
    for op in (*order, computation.terminator):
        if not replaced.keys().isdisjoint(op.operands):
            op.operands = [replaced.get(value, value) for value in op.operands]
    kept = set(order)
    for op in reversed(sizes.ops):
        if op not in kept or (op in sizes.generated and op.result.first_use is None):
            kept.discard(op)
            erase(op)
    computation.reorder([op for op in order if op in kept])
    return bodies


def _unfolded(dims: Sequence[int], axis: Axis) -> tuple[list[int], int]:
    """Dimensions in which an axis is one of its own, and the number of that one."""
    d, outer = axis
    if outer == 1:
        return list(dims), d
    return [*dims[:d], outer, dims[d] // outer, *dims[d + 1 :]], d + 1


class _Loop:
    def __init__(self, stage: ChunkStage, sizes: Sizes, replaced: dict[Value, Value]):
        self._stage, self._group, self._sizes, self._replaced = stage, stage.group, sizes, replaced
        largest = max(stage.body, key=lambda op: (op in sizes.kernels, op.shape.byte_size))
        self.outer, self._inner = NewOps(largest), NewOps(largest)
        self._state = ops.Parameter(0, tuple_of([]))
        self._first: list[Value] = []
        self._next: list[Value] = []
        self._chunks: dict[tuple[Value, Axis | None], Value] = {}
        """Each value as the body sees it: cut along an axis, or whole."""
        emit, group = self._inner, self._group
        counter = self._carry(self.outer.scalar(0))
        self._next[0] = emit(ops.Add(counter, emit.scalar(1)))
        self._new_from = self._start = emit(ops.Multiply(counter, emit.scalar(group.chunk)))
        """In units of the group's length, as is `_start`."""
        if group.length % group.chunk:
            self._start = emit(ops.Minimum(self._start, emit.scalar(group.length - group.chunk)))

    def finish(self) -> Computation:
        """Leaves the ops that make and read the loop in `outer`, and returns its body."""
        stage, partial = self._stage, dict[Value, Value]()
        places: dict[HloOp, int] = {}
        for op, cut in stage.body.items():
            if cut.result or cut.is_invariant:
                self._chunks[op.result, cut.result] = self._piece(op, cut)
            elif type(op) is ops.Scatter:
                places[op] = self._scatter(op, cut)
            elif type(op) is ops.Reduce and op.shape.is_tuple:
                places[op] = self._select(op, cut)
            else:
                partial[op.result] = self._partial_result(op, cut)
        for op in stage.sums:
            operands = [partial[value] for value in op.inputs]
            partial[op.result] = self._inner(
                op.copy(operands, op.shape.with_element(shape_of(operands[0]).element))
            )
        for op in stage.outputs:
            if op not in places:
                places[op] = (
                    self._accumulate(op, partial[op.result]) if op.result in partial else self._write(op)
                )
        loop = self._close()
        for op, place in places.items():
            if op.shape.is_tuple:
                reads = (ops.GetTupleElement(loop.result, place + n) for n in range(len(op.shape.elements)))
                self._replaced[op.result] = self.outer(ops.Tuple(tuple(map(self.outer, reads))))
                continue
            value = self.outer.reshaped(self.outer(ops.GetTupleElement(loop.result, place)), op.shape.dims)
            self._replaced[op.result] = self.outer.converted(value, op.shape.element)
        return loop.body

    def _carry(self, first: Value) -> Value:
        """Adds an element to the state. It is handed on unchanged, unless `_next` is then set."""
        read = ops.GetTupleElement.from_parts([self._state.result], first.type, {})
        read.index = len(self._first)
        self._first.append(first)
        self._next.append(self._inner(read))
        return read.result

    def _close(self) -> ops.While:
        initial = self.outer(ops.Tuple(tuple(self._first)))
        self._state.shape = shape_of(initial)
        self._inner(ops.Tuple(tuple(self._next)))
        test = NewOps(self.outer.like)
        counter = test(ops.GetTupleElement(test(ops.Parameter(0, shape_of(initial))), 0))
        test(ops.Compare(counter, test.scalar(self._group.trips), "LT"))
        condition = self._callee(Computation("chunk_condition", test.ops))
        body = self._callee(Computation("chunk_body", [self._state, *self._inner.ops]))
        self.outer(loop := ops.While(initial, condition, body))
        return loop

    def _callee(self, callee: Computation) -> Computation:
        computation = self._sizes.computation
        module = module_of(computation)
        assert module is not None
        callee.execution_thread = computation.execution_thread
        return add_computation(module, callee)

    # Reading

    def _chunk_shape(self, shape: Shape, axis: Axis | None) -> Shape:
        if shape.is_tuple:
            return tuple_of(self._chunk_shape(element, axis) for element in shape.elements)
        dims = list(shape.dims)
        if axis:
            dims[axis.dimension] = dims[axis.dimension] // self._group.length * self._group.chunk
        return shape.with_dims(dims)

    def _piece(self, op: HloOp, cut: Cut) -> Value:
        operands = [self._chunk(value, axis) for value, axis in zip(op.inputs, cut.operands)]
        for position in cut.counted_once:
            operands[position] = self._on_first_trip(operands[position])
        if type(op) is ops.Scatter and cut.result and cut.result.dimension in indexed_dimensions(op):
            operands[1] = self._indices(op, cut.result).translated()
            piece = with_any_indices(op.resized(operands, self._chunk_shape(op.shape, cut.result)))
        elif type(op) is ops.While and cut.inner:
            piece = resized_loop(op, operands[0], cut.inner, self._chunk_shape, self._callee)
        elif BY_ELEMENT in (cut.result, *cut.operands):
            piece = with_inferred_shape(op, operands)
        else:
            piece = op.resized(operands, self._chunk_shape(op.shape, cut.result))
        piece.hlo_name = op.hlo_name
        if op in self._stage.body and op not in self._stage.cuts:
            add_mark(piece, Mark.RECOMPUTED)
        return self._inner(piece)

    def _on_first_trip(self, value: Value) -> Value:
        """And zeros on the others."""
        emit, shape = self._inner, shape_of(value)
        is_first = emit.filled(emit(ops.Compare(self._new_from, emit.scalar(0), "EQ")), shape.dims)
        return emit(ops.Select(is_first, value, emit.filled(emit.scalar(0, shape.element), shape.dims)))

    def _chunk(self, value: Value, axis: Axis | None) -> Value:
        """Generated values, such as masks, are made in the loop. Random bits take a long chain of them."""
        pending = [(value, axis)]
        while pending:
            wanted = pending[-1]
            op, cut = defining_op(wanted[0]), self._generating(*wanted)
            if wanted in self._chunks:
                pending.pop()
            elif cut is None:
                self._chunks[wanted] = self._read(*wanted)
            elif missing := [pair for pair in zip(op.inputs, cut.operands) if pair not in self._chunks]:
                pending += missing
            else:
                self._chunks[wanted] = self._piece(op, cut)
        return self._chunks[value, axis]

    def _generating(self, value: Value, axis: Axis | None) -> Cut | None:
        op = defining_op(value)
        if op not in self._sizes.generated and not (type(op) is ops.Constant and op.shape.size == 1):
            return None
        if axis is None:
            return Cut(0, (None,) * len(op.inputs), None)
        cut = cut_along(op, None, axis)
        return cut if cut and cut.length % self._group.length == 0 else None

    def _read(self, value: Value, axis: Axis | None) -> Value:
        emit, shape, op = self._inner, shape_of(value), defining_op(value)
        if axis is None:
            return self._carry(self._replaced.get(value, value))
        if shape.is_tuple:  # The results of an argmax or a sort that has run before the loop.
            reads = (
                ops.GetTupleElement(self._replaced.get(value, value), n) for n in range(len(shape.elements))
            )
            return emit(ops.Tuple(tuple([self._read(self.outer(read), axis) for read in reads])))
        chunk_dims = self._chunk_shape(shape, axis).dims
        if type(op) is ops.Iota and shape.rank > 1:  # Only its own dimension is counted out in full.
            line = emit(ops.Iota(shape.take([op.dimension]), 0))
            return emit(ops.Broadcast(self._slice(line, Axis(0, axis.outer)), chunk_dims, (op.dimension,)))
        return self._slice(self._chunk(value, None), axis)

    def _slice(self, whole: Value, axis: Axis) -> Value:
        emit, chunk_dims = self._inner, self._chunk_shape(shape_of(whole), axis).dims
        dims, place = _unfolded(shape_of(whole).dims, axis)
        sizes = tuple(_unfolded(chunk_dims, axis)[0])
        window = ops.DynamicSlice(emit.reshaped(whole, dims), self._starts(dims, place), sizes)
        return emit.reshaped(emit(window), chunk_dims)

    def _starts(self, dims: Sequence[int], place: int) -> tuple[Value, ...]:
        emit, unit = self._inner, dims[place] // self._group.length
        zero = emit.scalar(0)
        start = self._start if unit == 1 else emit(ops.Multiply(self._start, emit.scalar(unit)))
        return tuple(start if d == place else zero for d in range(len(dims)))

    def _indices(self, op: ops.Gather | ops.Scatter, axis: Axis) -> ChunkIndices:
        span = Span(self._start, self._new_from, self._group.chunk, self._group.length)
        return ChunkIndices(op, axis, self._chunk(op.indices, None), span, self._inner)

    # Writing

    def _write(self, op: HloOp) -> int:
        """Returns the output's place in the state, as `_accumulate` and `_scatter` do."""
        emit, axis = self._inner, self._stage.body[op].result
        chunk, index = self._chunks[op.result, axis], len(self._first)
        if axis is None:  # Each trip makes all of it.
            self._carry(self.outer.filled(self.outer.scalar(0, op.shape.element), op.shape.dims))
            self._next[index] = chunk
            return index
        dims, place = _unfolded(op.shape.dims, axis)
        target = self._carry(self.outer.filled(self.outer.scalar(0, op.shape.element), dims))
        update = emit.reshaped(chunk, _unfolded(shape_of(chunk).dims, axis)[0])
        write = ops.DynamicUpdateSlice(target, update, self._starts(dims, place), metadata=op.metadata)
        self._next[index] = emit(write)
        return index

    def _without_overlap(
        self, value: Value, axis: Axis | None, combiner: Combiner, element: ElementType
    ) -> Value:
        """A chunk in which all that the trip before has seen is the combiner's identity."""
        emit, group = self._inner, self._group
        chunk = emit.converted(self._chunk(value, axis), element)
        if group.length % group.chunk == 0 or axis is None:
            return chunk
        dims = shape_of(chunk).dims
        units = (axis.outer, group.chunk, dims[axis.dimension] // axis.outer // group.chunk)
        seen = emit.filled(emit(ops.Subtract(self._new_from, self._start)), units)
        is_new = emit(ops.Compare(emit(ops.Iota(array(S32, units), 1)), seen, "GE"))
        mask = emit(ops.Broadcast(emit.reshaped(is_new, [dims[axis.dimension]]), dims, (axis.dimension,)))
        return emit(
            ops.Select(mask, chunk, emit.filled(emit.scalar(identity_of(combiner, element), element), dims))
        )

    def _partial_result(self, op: HloOp, cut: Cut) -> Value:
        emit, combiner, element = self._inner, combiner_of(op), accumulator_element(op.shape.element)
        if type(op) is ops.GetTupleElement:
            return emit.converted(self._piece(op, cut), element)
        if type(op) is ops.Gather and (axis := cut.operands[0]):
            return emit.converted(self._indices(op, axis).gather(self._chunk(op.source, axis)), element)
        assert combiner is not None
        if type(op) is ops.Reduce:
            source = self._without_overlap(op.sources[0], cut.operands[0], combiner, element)
            identity = emit.scalar(identity_of(combiner, element), element)
            piece = op.copy([source, identity], op.shape.with_element(element))
            piece.to_apply = self._callee(reducer_for(combiner, element))
        else:
            pairs = zip(op.inputs, cut.operands)
            operands = [self._without_overlap(v, axis, combiner, shape_of(v).element) for v, axis in pairs]
            is_narrow = (
                type(op) is ops.Convolution and not self._sizes.forecast.backend.widens_convolution_results
            )
            piece = op.copy(operands, op.shape if is_narrow else op.shape.with_element(element))
        piece.hlo_name = op.hlo_name
        return emit.converted(emit(piece), element)

    def _accumulate(self, op: HloOp, partial: Value) -> int:
        outer, element, index = self.outer, shape_of(partial).element, len(self._first)
        if type(op) is ops.Reduce:
            first = outer.converted(self._replaced.get(op.initial[0], op.initial[0]), element)
        else:
            first = outer.scalar(0, element)
        total = self._carry(outer.filled(first, op.shape.dims))
        self._next[index] = self._inner((combiner_of(op) or ops.Add)(total, partial, metadata=op.metadata))
        return index

    def _select(self, op: ops.Reduce, cut: Cut) -> int:
        """The best of each chunk competes with the best so far. It does no harm to see an element twice."""
        emit, piece, dims = self._inner, self._piece(op, cut), op.shape.elements[0].dims
        initial, index, pairs = defining_op(piece).inputs[len(op.sources) :], len(self._first), list[Value]()
        for number, first in enumerate(op.initial):
            so_far = self._carry(self.outer.filled(self._replaced.get(first, first), dims))
            rivals = so_far, emit(ops.GetTupleElement(piece, number))
            pairs.append(emit(ops.Concatenate(tuple(emit.reshaped(each, (1, *dims)) for each in rivals), 0)))
        best = op.copy([*pairs, *initial])
        best.dimensions = (0,)
        emit(best)
        self._next[index:] = [emit(ops.GetTupleElement(best.result, n)) for n in range(len(pairs))]
        return index

    def _scatter(self, op: ops.Scatter, cut: Cut) -> int:
        """Each trip scatters its updates into what the trips before have left."""
        combiner, element, index = combiner_of(op), accumulator_element(op.shape.element), len(self._first)
        assert combiner is not None
        total = self._carry(self.outer.converted(self._replaced.get(op.sources[0], op.sources[0]), element))
        indices = self._chunk(op.indices, cut.operands[1])
        updates = self._without_overlap(op.updates[0], cut.operands[2], combiner, element)
        piece = op.copy([total, indices, updates], op.shape.with_element(element))
        piece.to_apply, piece.hlo_name = self._callee(reducer_for(combiner, element)), op.hlo_name
        self._next[index] = self._inner(piece)
        return index
