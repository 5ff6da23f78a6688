"""Groups of ops that are joined by large values, and can all be cut along one class of dimensions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from heapq import heappop, heappush
from math import gcd

from hlo_dialect import Value, ops, shape_of
from hlo_dialect.effects import is_recomputable
from hlo_dialect.graph import defining_op
from hlo_dialect.ops import Computation, HloOp
from hlo_dialect.ops.factors import Axis
from hlo_transforms.analysis.forecast import Forecast, generated_ops, is_argument, is_fusible, results_of
from hlo_transforms.planner.chunking.cuts import Cut, cut_along, cut_along_index
from hlo_transforms.planner.chunking.inner_loops import cut_loop


class Sizes:
    """Which values of one computation are large, and which ops may be cut at all."""

    def __init__(
        self,
        computation: Computation,
        forecast: Forecast,
        large_bytes: int,
        takes_loops: bool,
        takes_updates: bool,
    ):
        self.computation, self.forecast, self._takes_loops = computation, forecast, takes_loops
        self.ops = computation.instructions()
        self.position = {op: number for number, op in enumerate(self.ops)}
        self.operand_counts = {op: len(set(op.inputs)) for op in self.ops}
        self.users: dict[HloOp, list[HloOp]] = {op: [] for op in self.ops}
        for op in self.ops:
            for value in dict.fromkeys(op.inputs):
                self.users[defining_op(value)].append(op)
        self.results = results_of(computation)
        self.cut, self._cut_loop = cache(self._cut), cache(cut_loop)
        self.kernels = forecast.kernels(computation)
        self.generated = generated_ops(computation)
        """Each loop makes its own copy of these, so they join no group."""
        self.updates = set[HloOp]() if takes_updates else self._updates()
        """These join no group either, since a loop would not write them over their donated arguments."""
        self.large = {
            op
            for op in self.ops
            if op not in self.generated
            and not is_argument(op)
            and type(op) is not ops.Tuple
            and forecast.bytes_of(op.result) >= large_bytes
        }

    def _updates(self) -> set[HloOp]:
        """The element-wise ops that end in donated results, as an optimizer's do, from the gradient on."""
        reads_donor, found = set(map(defining_op, self.forecast.donated.values())), set[HloOp]()
        for op in filter(is_fusible, self.ops):
            if any(value.owner in reads_donor for value in op.inputs):
                reads_donor.add(op)
        for op in filter(is_fusible, reversed(self.ops)):
            users = self.users[op]
            only_feeds_update = op.result in self.forecast.donated or (users and found.issuperset(users))
            # An op that merges several arrays stays in its group, so that only one of them leaves the loop.
            arrays = {
                value for value in op.inputs if shape_of(value).rank and value.owner not in self.generated
            }
            if only_feeds_update and (op in reads_donor or (op.is_elementwise and len(arrays) == 1)):
                found.add(op)
        return found

    def loop_cuts(self, op: HloOp, position: int | None, axis: Axis) -> dict[HloOp, Cut]:
        """If the op packs a loop's state or reads its result, the cuts that take the loop into a group."""
        if type(op) is ops.GetTupleElement:
            loop, position = op.source.owner, op.index
        else:
            loop = next(iter(self.users[op]), None) if type(op) is ops.Tuple else None
        if not self._takes_loops or type(loop) is not ops.While or position is None:
            return {}
        return self._cut_loop(loop, position, axis, self._cut_along_factor)

    def _cut(self, op: HloOp, position: int | None, axis: Axis) -> Cut | None:
        return self._allowed(op, cut_along(op, position, axis) or cut_along_index(op, position, axis))

    def _cut_along_factor(self, op: HloOp, position: int | None, axis: Axis) -> Cut | None:
        return self._allowed(op, cut_along(op, position, axis))

    def _allowed(self, op: HloOp, found: Cut | None) -> Cut | None:
        """The cut, if the op may run in a loop, and no chunk would reach across two shards."""
        if found is None or op in self.updates or not (is_recomputable(op) or type(op) is ops.CustomCall):
            return None
        if not all(shape.is_static for shape in (op.shape, *op.input_shapes)):
            return None
        if op.shape.is_tuple and any(
            type(use.operation) is not ops.GetTupleElement for use in op.result.uses
        ):
            return None
        shards = self.forecast.sharding.shards
        axes = zip((op.result, *op.inputs), (found.result, *found.operands))
        return None if any(a and a.outer % shards(value, a.dimension) for value, a in axes) else found

    def axes_of(self, value: Value) -> Iterator[Axis]:
        """Each dimension within its shards, and the parts that a reshape has merged into it."""
        merged = (factor.result for factor in defining_op(value).dimension_map())
        shape = next(leaf for _, leaf in shape_of(value).leaves())
        whole = (Axis(d, self.forecast.sharding.shards(value, d)) for d in range(shape.rank))
        return iter(dict.fromkeys([*whole, *filter(None, merged)]))


@dataclass(eq=False)
class Group:
    cuts: dict[HloOp, Cut] = field(default_factory=dict)
    length: int = 0
    """The most chunks that every op allows."""
    chunk: int = 1
    """The units of `length` that one trip takes."""

    @property
    def outline(self) -> tuple[int, int]:
        return len(self.cuts), self.length

    @property
    def needs_even_chunks(self) -> bool:
        """No mask can keep the overlap of two chunks out of a sum within a loop of the program."""
        return any(not each.result for cut in self.cuts.values() for each in (cut.inner or {}).values())

    @property
    def trips(self) -> int:
        return -(-self.length // self.chunk)


def grow_group(seed: HloOp, axis: Axis, sizes: Sizes, taken: set[HloOp]) -> Group:
    """Spreads from the largest values first, so that a clash between two cuts falls on a small one."""
    group = Group()
    pending: list[tuple[int, int, Axis]] = []

    def join(op: HloOp, position: int | None, axis: Axis) -> None:
        if op in group.cuts or op in taken:
            return
        for member, cut in sizes.loop_cuts(op, position, axis).items():
            add(member, cut)
        if not (cut := sizes.cut(op, position, axis)):
            return
        if type(op) is ops.GetTupleElement and op.source.owner not in group.cuts:
            return join(defining_op(op.source), None, axis)
        if add(op, cut) and op.shape.is_tuple and cut.result:
            for read in sizes.users[op]:
                join(read, 0, cut.result)

    def add(op: HloOp, cut: Cut) -> bool:
        if gcd(group.length, cut.length) == 1:
            return False
        group.cuts[op], group.length = cut, gcd(group.length, cut.length)
        for value, along in zip((op.result, *op.inputs), (cut.result, *cut.operands)):
            if along and (owner := defining_op(value)) in sizes.large:
                heappush(pending, (-sizes.forecast.bytes_of(value), sizes.position[owner], along))
        return True

    join(seed, None, axis)
    seen: set[HloOp] = set()
    while pending:
        _, position, axis = heappop(pending)
        join(op := sizes.ops[position], None, axis)
        if op in seen or op not in group.cuts or group.cuts[op].result != axis:
            continue
        seen.add(op)
        for user in sizes.users[op]:
            join(user, user.inputs.index(op.result), axis)
    return group
