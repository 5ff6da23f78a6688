"""Writes recomputation into a program that XLA has yet to compile, so that it survives.

    a = exponential(x)                a = exponential(x)
    ...                               ...
    g = ...                    ->     g = ...
    r = multiply(g, a)                x2, _ = opt-barrier(x, g)
                                      r = multiply(g, exponential(x2))

Without the barrier XLA's cse would merge the two exponentials again. With `g` in it, the second
cannot run early either. `jax.checkpoint` does the same. The barrier also takes what nothing has read
yet, such as a weight's update, which XLA's scheduler would put off with all that it needs.
"""

from collections.abc import Sequence
from itertools import islice

from hlo_dialect import Value, ops
from hlo_dialect.graph import defining_op, users
from hlo_dialect.ops import HloOp
from hlo_transforms.analysis.forecast import is_argument, maker_of, results_of
from hlo_transforms.analysis.marks import Mark, add_mark
from hlo_transforms.kit import erase_if_dead
from hlo_transforms.planner.early.forecast_graph import ForecastGraph


def write_plan(forecast: ForecastGraph, plan: Sequence[int]) -> list[HloOp]:
    """Returns the kernels that now run again, once for each further run."""
    computation, writer = forecast.computation, _Writer(forecast)
    old, repeated = computation.instructions(), list[HloOp]()
    for op in map(forecast.ops.__getitem__, plan):
        if op in writer.runs:
            repeated.append(op)
            writer.run_again(op)
        else:
            writer.run(op)
    computation.root = writer.value_of(computation.root)
    for op in writer.order:
        if op.parent is None:
            computation.block.insert_op_before(op, computation.terminator)
    parameters = [op for op in computation.parameters() if op not in writer.order]
    computation.reorder(
        [*parameters, *writer.order, *(op for op in old if op not in writer.order and op not in parameters)]
    )
    erase_if_dead(computation.instructions())
    return repeated


class _Writer:
    def __init__(self, forecast: ForecastGraph):
        self._kernels = forecast.kernels
        self._inputs = {op: op.inputs for op in forecast.computation.instructions()}
        """As they were before any was replaced by a later run."""
        self.order: dict[HloOp, None] = {}
        self.runs: dict[HloOp, HloOp] = {}
        """The latest run of each kernel."""
        self._fused: dict[tuple[HloOp, tuple[Value, ...]], Value] = {}
        self._anchor: Value | None = None
        """The last array that was made for the first time."""
        self._results = results_of(forecast.computation)
        self._loose_ends: dict[HloOp, Value] = {}
        """Work since the last barrier that nothing has read, such as a weight's gradient or its update."""
        self._awaited: list[Value] = []
        """What the barriers of the present recomputation wait for."""
        self._pinned: dict[Value, Value] = {}
        """What recomputation since then reads in the place of each stored value."""

    def run(self, op: HloOp) -> None:
        operands = [self.value_of(value) for value in self._inputs[op]]
        if tuple(operands) != op.inputs:
            op.operands = operands
        self.runs[op], self.order[op] = op, None
        arrays = (each for each in (op, *users(op.result)) if each is op or type(each) is ops.GetTupleElement)
        anchor = next((each for each in arrays if isinstance(each, HloOp) and each.shape.rank), None)
        for source in self._kernels[op].reads:
            self._loose_ends.pop(maker_of(source), None)
        # Only what XLA stores anyway: a barrier would keep it from fusing anything else.
        is_stored = isinstance(op, ops.Product | ops.While)
        if anchor and (is_stored or self._anchor is None):
            self._anchor = self.value_of(anchor.result)
        if anchor and (is_stored or op in self._results):
            self._loose_ends[op] = self.value_of(anchor.result)
        self._pinned.clear()
        self._awaited = []

    def run_again(self, op: HloOp) -> None:
        earlier = len(self.order)
        if not self._awaited:
            self._awaited = [*filter(None, [self._anchor]), *self._loose_ends.values()]
            self._loose_ends.clear()
        again = self.runs[op] = self._copy(op, [self.value_of(value, pin=True) for value in self._inputs[op]])
        self._pinned[again.result] = again.result
        for added in islice(reversed(self.order), len(self.order) - earlier):
            if added.parent is None:
                add_mark(added, Mark.RECOMPUTED)

    def value_of(self, wanted: Value, pin: bool = False) -> Value:
        """From the latest run of each kernel. The ops that are fused on the way are copied if need be."""
        known: dict[Value, Value] = {}
        pending = [wanted]
        while pending:
            op = defining_op(value := pending[-1])
            if value in known:
                pending.pop()
            elif op in self._kernels:
                known[value] = self.runs[op].result
            elif missing := [operand for operand in self._inputs[op] if operand not in known]:
                pending += missing
                continue
            else:
                known[value] = self._fuse(op, tuple([known[operand] for operand in self._inputs[op]]))
            is_stored = op in self._kernels or is_argument(op) or type(op) is ops.GetTupleElement
            if pin and is_stored and op.shape.rank:
                known[value] = self._pin(known[value])
        return known[wanted]

    def _fuse(self, op: HloOp, operands: tuple[Value, ...]) -> Value:
        if operands == self._inputs[op]:
            self.order[op] = None
            return op.result
        if (op, operands) not in self._fused:
            self._fused[op, operands] = self._copy(op, operands).result
        return self._fused[op, operands]

    def _copy(self, op: HloOp, operands: Sequence[Value]) -> HloOp:
        copy = op.copy(operands)
        copy.hlo_name = op.hlo_name and f"{op.hlo_name}.remat"
        self.order[copy] = None
        return copy

    def _pin(self, value: Value) -> Value:
        op = defining_op(value)
        if (
            type(op) is ops.GetTupleElement and op.source in self._pinned
        ):  # Of a loop that has just run again.
            return value
        if value not in self._pinned:
            packed = ops.Tuple(tuple(dict.fromkeys([value, *self._awaited])), metadata=op.metadata)
            barrier = ops.OptimizationBarrier(packed.result, metadata=op.metadata)
            read = ops.GetTupleElement(barrier.result, 0, metadata=op.metadata)
            self.order.update(dict.fromkeys((packed, barrier, read)))
            self._pinned[value] = self._pinned[read.result] = read.result
        return self._pinned[value]
