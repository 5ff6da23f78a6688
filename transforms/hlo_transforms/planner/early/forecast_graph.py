"""A computation as written, as a graph for the search: one node for each kernel that is forecast."""

from collections import defaultdict
from functools import cached_property

from hlo_dialect import ops
from hlo_dialect.effects import is_recomputable
from hlo_dialect.graph import defining_op, users
from hlo_dialect.ops import CONTROL_FLOW, Computation, HloOp
from hlo_transforms.analysis.forecast import (
    Forecast,
    changing_elements,
    has_only_data_edges,
    is_argument,
    is_fusible,
    maker_of,
    results_of,
)
from hlo_transforms.planner.search.eager import eager_order
from hlo_transforms.planner.search.graph import Graph, Node


class ForecastGraph:
    """`scratch` gives the bytes that each callee needs."""

    def __init__(self, computation: Computation, forecast: Forecast, scratch: dict[Computation, int]):
        self.computation, self._forecast, self._scratch = computation, forecast, scratch
        self.kernels = forecast.kernels(computation)
        self.ops = list(self.kernels)
        self.number = {op: number for number, op in enumerate(self.ops)}
        self._results = results_of(computation)
        self._sizes: dict[HloOp, int] = {}
        self._parts: dict[HloOp, dict[int, int]] = {}
        """Of a loop, the bytes of its new elements by their places. Each is freed after its own last read."""
        self._readers: dict[HloOp, list[int]] = defaultdict(list)
        """Of each argument, the nodes so far that read it."""
        self.can_be_planned = bool(self.ops) and has_only_data_edges(computation)
        self.graph = Graph([self._node(op) for op in self.ops])

    @cached_property
    def start(self) -> list[int]:
        """An order without recomputation."""
        written = list(range(len(self.ops)))
        return min(written, eager_order(self.graph, written), key=self.graph.peak)

    def _node(self, op: HloOp) -> Node:
        kernel = self.kernels[op]
        read: dict[HloOp, list[HloOp]] = defaultdict(list)
        for source in kernel.reads:
            if maker_of(source) in self.number:
                read[maker_of(source)].append(source)
        parts = self._parts[op] = self._new_elements(op) if type(op) is ops.While else {}
        size = self._sizes[op] = sum(parts.values()) if type(op) is ops.While else self._size(op, read)
        callees = op.callees if type(op) in CONTROL_FLOW else ()
        return Node(
            size=size,
            reads=tuple(self.number[maker] for maker in read),
            reuses=tuple(self.number[m] for m in read if any(self._may_take(op, s) for s in read[m])),
            after=tuple(self._earlier_readers(op)),
            scratch=max(
                (self._scratch.get(callee, 0) for callee in callees), default=kernel.transferred_bytes
            ),
            flops=kernel.flops,
            work=self._forecast.seconds(kernel),
            repeatable=size > 0 and op not in self._results and can_repeat(op),
            parts=tuple(parts.values()) if len(parts) > 1 else (),
            parts_read={
                self.number[maker]: self._parts_of(maker, sources)
                for maker, sources in read.items()
                if len(self._parts[maker]) > 1 and maker not in sources
            },
        )

    def _parts_of(self, loop: HloOp, reads: list[HloOp]) -> tuple[int, ...]:
        elements = {read.index for read in reads if type(read) is ops.GetTupleElement}
        return tuple(part for part, element in enumerate(self._parts[loop]) if element in elements)

    def _bytes_of(self, source: HloOp) -> int:
        if type(source) is ops.GetTupleElement:
            return self._parts[maker_of(source)].get(source.index, 0)
        return self._sizes[source]

    def _may_take(self, op: HloOp, source: HloOp) -> bool:
        """Whether an op's result may lie over one of its sources."""
        if type(op) is ops.While:
            first = defining_op(op.initial).inputs
            return any(first[n] is source.result for n in self._parts[op] if n < len(first))
        # A library's product comes in a tuple with its workspace, which keeps a kernel from its buffer.
        is_packed = isinstance(source, ops.Product) and not self._forecast.backend.reuses_through_views
        is_in_place = isinstance(op, ops.DynamicUpdateSlice | ops.Scatter | ops.Identity)
        is_elementwise = is_fusible(op) and not is_packed
        return (is_in_place or is_elementwise) and self._bytes_of(source) == self._sizes[op]

    def _earlier_readers(self, op: HloOp) -> set[int]:
        """A result may be written over an argument of its shape, as a weight's update is."""
        found: set[int] = set()
        for source in filter(is_argument, self.kernels[op].reads):
            if op in self._results and source.shape.plain is op.shape.plain:
                found.update(self._readers[source])
            self._readers[source].append(self.number[op])
        return found

    def _size(self, op: HloOp, read: dict[HloOp, list[HloOp]]) -> int:
        """A result lies in the caller's memory, and a barrier holds no more than it was given."""
        if op in self._results:
            return 0
        if isinstance(op, ops.Identity):
            return sum(self._bytes_of(source) for sources in read.values() for source in sources)
        return self._forecast.bytes_of(op.result)

    def _new_elements(self, loop: ops.While) -> dict[int, int]:
        """The bytes of each element of a loop's state that needs a temporary of its own."""
        if loop in self._results:
            return {}
        if type(packed := loop.initial.owner) is not ops.Tuple:
            return {0: self._forecast.bytes_of(loop.result)}
        new = {n: self._forecast.bytes_of(packed.inputs[n]) for n in changing_elements(loop)}
        for read in users(loop.result):
            if type(read) is ops.GetTupleElement and read in self._results:
                # A loop cannot fill the buffer of a donated argument that it has yet to read.
                donor = self._forecast.donated.get(read.result)
                if donor is packed.inputs[read.index] or donor not in packed.inputs:
                    new.pop(read.index, 0)
        return new


def can_repeat(op: HloOp) -> bool:
    if type(op) is ops.While:
        inner = (each for callee in op.callees for each in callee.instructions())
        return all(type(each) in (ops.Parameter, ops.Constant) or can_repeat(each) for each in inner)
    return is_recomputable(op) or (type(op) is ops.CustomCall and is_fusible(op))
