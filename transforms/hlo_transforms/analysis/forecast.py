"""What XLA is likely to make of a program as written: which values it will store, and at what cost.

    a = exponential(x)
    b = multiply(a, y)        one kernel, which reads x and y and stores b
    c = dot(b, w)             another

Counting every value would overstate memory and time several times over, since XLA fuses most of
them away. This is a guess all the same, good for choosing which plans are worth compiling.
"""

import sys
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp, UnitAttr

from hlo_dialect import Value, ops, shape_of
from hlo_dialect.graph import defining_op, users
from hlo_dialect.ops import CONTROL_FLOW, Computation, HloOp
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.analysis.donation import donated_results
from hlo_transforms.analysis.sharded_dimensions import ShardedDimensions
from hlo_transforms.analysis.traffic import SLICES, UPDATES
from hlo_transforms.analysis.trip_counts import trip_count
from hlo_transforms.backends import backend_of

_RENAMING = (ops.Reshape, ops.Transpose, ops.Tuple, ops.Copy)
"""XLA chooses layouts so that these move nothing."""
_FUSIBLE = (
    *SLICES,
    *(ops.Broadcast, ops.Iota, ops.Pad, ops.Concatenate, ops.Reverse, ops.BitcastConvert),
)
_MOST_FUSED_ARRAYS, _MOST_FUSED_SOURCES = 8, 96
"""An op is stored if it would bring more arrays into its users' kernels, or more values of any size."""
_MOST_READ_TO_DUPLICATE = 1.5
"""An op with several users is computed in each, unless it reads this many times the bytes that it makes."""
_FUSED_ROWS = range(32, 2**15 + 1)
"""A softmax or a norm over fewer elements, as of a point in space, or over more, takes several kernels."""
_RUNNING_SUM_BASE = 16
"""XLA makes a tree of a long running sum, with windows of this size."""
_LESS_FUSION = "hlo.expects_less_fusion"


class Kernel(NamedTuple):
    """An op whose result is stored, with the ops that are fused into it."""

    reads: dict[HloOp, int]
    """The bytes that it reads of each other kernel's result, each element of a loop's, and each argument."""
    busy_seconds: float
    """Its running time, without the time to launch it."""
    launches: int
    flops: int
    transferred_bytes: int = 0
    """The bytes that it exchanges with other devices. Each chunk of the op needs all of them again."""
    bytes_moved: int = 0
    """What it reads and writes. For a loop this is not counted."""


def is_fusible(op: HloOp) -> bool:
    """Whether XLA is likely to compute the op within its users' kernels, or to remove it."""
    return op.is_elementwise or type(op) in _FUSIBLE or _moves_nothing(op)


def _moves_nothing(op: HloOp) -> bool:
    is_annotation = type(op) is ops.CustomCall and op.target in ("Sharding", ops.RESULT_SHARDING)
    return type(op) in _RENAMING or is_annotation


def is_argument(op: HloOp) -> bool:
    """A value that is there before its computation starts."""
    while type(op) is ops.GetTupleElement:
        op = defining_op(op.source)
    return type(op) in (ops.Parameter, ops.Constant)


def maker_of(source: HloOp) -> HloOp:
    """The loop, if a kernel's source is an element of a loop's result, and else the source itself."""
    loop = source.source.owner if type(source) is ops.GetTupleElement else None
    return loop if type(loop) is ops.While else source


def has_only_data_edges(computation: Computation) -> bool:
    """Whether it has no control edge. JAX writes none, so any is there to fix the order on purpose."""
    return not any(type(op) is ops.Control for op in computation.all_ops())


def results_of(computation: Computation) -> set[HloOp]:
    """The ops that write what the computation returns, and those that only hand it on."""
    found = [defining_op(computation.root)]
    for op in found:
        if _moves_nothing(op):
            found += map(defining_op, op.inputs)
    return set(found)


def generated_ops(computation: Computation) -> set[HloOp]:
    """The arrays that are better made again than kept: zeros, masks, random bits, and a transposed weight."""
    generators, views = set[HloOp](), set[HloOp]()
    for op in computation.instructions():
        sources = (value.owner in generators or shape_of(value).is_scalar for value in op.inputs)
        is_other_view = type(op) in (ops.Reverse, ops.Transpose) and is_argument(defining_op(op.inputs[0]))
        if op.shape.rank and is_fusible(op) and (is_other_view or all(sources)):
            (views if is_other_view else generators).add(op)
    return generators | views


def row_statistics(computation: Computation, lengths: range = range(sys.maxsize)) -> set[HloOp]:
    """The sums and maxima of softmaxes and norms. A GPU runs each as one kernel, unless these are kept."""
    reductions = (op for op in computation.instructions() if type(op) is ops.Reduce and op.shape.is_array)
    return {op for each in reductions for op in _statistics(each, lengths)}


def _statistics(reduction: ops.Reduce, lengths: range) -> list[HloOp]:
    """A reduction of rows, and what follows from it until it is broadcast over those rows again."""
    source, found, is_spread = reduction.input_shapes[0], list[HloOp]([reduction]), False
    if tuple(reduction.dimensions) != (source.rank - 1,) or source.dims[-1] not in lengths:
        return []
    for op in found:
        for user in users(op.result):
            if isinstance(user, HloOp) and is_fusible(user) and user not in found:
                is_spread |= type(user) is ops.Broadcast and user.shape.dims == source.dims
                found += [user] if user.shape.is_array and user.shape.size == reduction.shape.size else []
    return found if is_spread else []


def with_less_fusion(module: ModuleOp) -> ModuleOp:
    """A copy whose forecasts store each computed value that has several users, as XLA does with some."""
    copy = module.clone()
    copy.attributes[_LESS_FUSION] = UnitAttr()
    return copy


class Forecast:
    """Remembers each computation's kernels, so make a new one after an edit."""

    def __init__(self, module: ModuleOp):
        self.backend, self._costs = backend_of(module), Costs()
        self.device = self.backend.device
        self.sharding = ShardedDimensions(module)
        self.donated = donated_results(module)
        """For the program's results that have one, the argument that they are written over."""
        self._expects_less_fusion = _LESS_FUSION in module.attributes
        self._kernels: dict[Computation, dict[HloOp, Kernel]] = {}

    def bytes_of(self, value: Value) -> int:
        """The bytes that a value takes on one device."""
        shape = shape_of(value)
        if shape.is_tuple:
            return shape.byte_size // self.sharding.devices
        return shape.byte_size // self.sharding.parts(value)

    def seconds(self, kernel: Kernel) -> float:
        transfer = kernel.transferred_bytes / self.device.link_bytes_per_second
        return kernel.busy_seconds + kernel.launches * self.device.launch_seconds + transfer

    def kernels(self, computation: Computation) -> dict[HloOp, Kernel]:
        """The kernel of each op whose result is stored, in the order of the ops."""
        if computation not in self._kernels:
            self._kernels[computation] = self._fuse(computation)
        return self._kernels[computation]

    def _fuse(self, computation: Computation) -> dict[HloOp, Kernel]:
        in_memory = _needed_in_memory(computation)
        accumulated = _accumulated_products(computation) if self.backend.accumulates_in_products else {}
        absorbed = set(accumulated.values())
        if self.backend.fuses_row_statistics and not self._expects_less_fusion:
            absorbed |= row_statistics(computation, _FUSED_ROWS) - in_memory
        kernels: dict[HloOp, Kernel] = {}
        fused: dict[HloOp, tuple[dict[HloOp, int], int]] = {}
        """For an op that is not stored, what a user must read and compute in its place."""
        for op in computation.instructions():
            size = self.bytes_of(op.result)
            if is_argument(op) or maker_of(op) is not op:
                fused[op] = {op: size}, 0
                continue
            if type(op) is ops.GetTupleElement:
                fused[op] = dict.fromkeys(fused[defining_op(op.source)][0], size), 0
                continue
            reads: dict[HloOp, int] = {}
            arithmetic = own = self._arithmetic(op)
            for position, value in enumerate(op.inputs):
                operand_reads, operand_arithmetic = fused[defining_op(value)]
                share = self._share_read(op, position)
                for source, count in operand_reads.items():
                    reads[source] = max(reads.get(source, 0), int(count * share))
                arithmetic = max(arithmetic, own + int(operand_arithmetic * share))
            if type(op) is ops.Reduce and sum(reads.values()) < self._least_bytes(op.inputs[0]):
                absorbed.discard(op)  # Its rows are not in memory, as with the differences of all pairs.
            if op in absorbed or (is_fusible(op) and not self._is_stored(op, reads, in_memory)):
                fused[op] = reads, arithmetic
            else:
                kernels[op] = self._kernel(accumulated.get(op, op), reads, arithmetic)
                fused[op] = {op: size}, 0
        return kernels

    def _least_bytes(self, value: Value) -> int:
        """One for each of its elements on a device."""
        return shape_of(value).size // self.sharding.parts(value)

    def _arithmetic(self, op: HloOp) -> int:
        if type(op) in CONTROL_FLOW:
            return 0
        cost = self._costs.of(op)
        count = cost.flops + cost.transcendentals
        if type(op) is ops.ReduceWindow and (length := _running_length(op)) > _RUNNING_SUM_BASE:
            count = count * _RUNNING_SUM_BASE // length
        return count // max(map(self.sharding.parts, (op.result, *op.inputs)))

    def _share_read(self, op: HloOp, position: int) -> float:
        if position == 0 and type(op) in SLICES:
            return op.shape.size / (op.input_shapes[0].size or 1)
        return 0 if position == 0 and type(op) in UPDATES else 1

    def _is_stored(self, op: HloOp, reads: dict[HloOp, int], in_memory: set[HloOp]) -> bool:
        if _moves_nothing(op):
            return False
        arrays = sum(not source.shape.is_scalar for source in reads)
        if op in in_memory or arrays > _MOST_FUSED_ARRAYS or len(reads) > _MOST_FUSED_SOURCES:
            return True
        is_shared = len(users(op.result)) > 1
        if is_shared and self._expects_less_fusion and op.is_elementwise:
            return True
        return is_shared and sum(reads.values()) > _MOST_READ_TO_DUPLICATE * self.bytes_of(op.result)

    def _kernel(self, op: HloOp, reads: dict[HloOp, int], arithmetic: int) -> Kernel:
        if type(op) in CONTROL_FLOW:
            trips = (trip_count(op) or 1) if type(op) is ops.While else 1
            inner = [kernel for callee in op.callees for kernel in self.kernels(callee).values()]
            return Kernel(
                reads,
                trips * sum(kernel.busy_seconds for kernel in inner),
                trips * sum(kernel.launches for kernel in inner),
                trips * sum(kernel.flops for kernel in inner),
                trips * sum(kernel.transferred_bytes for kernel in inner),
            )
        if isinstance(op, ops.Identity):
            return Kernel(reads, 0, 0, 0)
        written = (
            op.inputs[1 if type(op) is ops.DynamicUpdateSlice else -1] if type(op) in UPDATES else op.result
        )
        moved = sum(reads.values()) + self.bytes_of(written)
        return Kernel(
            reads,
            self.backend.busy_seconds(op, arithmetic, moved),
            1,
            arithmetic,
            self.sharding.transferred_bytes(op),
            moved,
        )


def _accumulated_products(computation: Computation) -> dict[HloOp, HloOp]:
    """For each result that is an argument plus a matrix product, as a loop's sum is, that product."""
    found: dict[HloOp, HloOp] = {}
    for op in results_of(computation):
        for total, part in (op.inputs, op.inputs[::-1]) if type(op) is ops.Add else ():
            while type(view := part.owner) is ops.Transpose and part.has_one_use():
                part = view.inputs[0]
            if type(dot := part.owner) is ops.Dot and part.has_one_use() and is_argument(defining_op(total)):
                found[op] = dot
    return found


def _running_length(op: ops.ReduceWindow) -> int:
    """Over how many elements a running sum or the like goes, or 0 for any other window."""
    sides = zip(op.window, op.input_shapes[0].dims)
    return max((n for side, n in sides if side.size == n and n - 1 in (side.low, side.high)), default=0)


def changing_elements(loop: ops.While) -> list[int]:
    """The places in a loop's state that its body does not just hand on."""
    packed, state = loop.body.root.owner, loop.body.parameters()[0].result
    if type(packed) is not ops.Tuple:
        return list(range(len(loop.shape.elements)))
    return [
        index
        for index, value in enumerate(packed.inputs)
        if not (
            type(read := value.owner) is ops.GetTupleElement and (read.source, read.index) == (state, index)
        )
    ]


def _needed_in_memory(computation: Computation) -> set[HloOp]:
    """Results, and the operands of ops that take no other op into their kernel."""
    found = {defining_op(computation.root)}
    for op in reversed(computation.instructions()):
        operands = op.inputs
        if type(op) is ops.While and type(packed := op.initial.owner) is ops.Tuple:
            # The first value of a changing element is written straight into the loop's own buffer.
            changing = set(changing_elements(op))
            operands = [value for index, value in enumerate(packed.inputs) if index not in changing]
        elif _moves_nothing(op):
            operands = operands if op in found else ()
        elif is_fusible(op) or type(op) in (*UPDATES, ops.Reduce):
            operands = ()
        found.update(map(defining_op, operands))
    return found
