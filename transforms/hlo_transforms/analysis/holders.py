"""Says what holds a device's memory at a module's peak, in the user's terms: arrays and source lines."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Shape
from hlo_dialect.errors import printable
from hlo_dialect.ops import HloOp
from hlo_transforms.analysis.assignment import BufferAssignment
from hlo_transforms.analysis.sources import SourceFinder
from hlo_transforms.backends import HOST_MEMORY
from hlo_transforms.sizes import format_bytes

_MOST_LISTED = 5


class Holder(NamedTuple):
    op: HloOp
    shape: Shape
    size: int


def temporaries_at_peak(assignment: BufferAssignment) -> list[Holder]:
    profile = assignment.profile()
    live = assignment.live_at(profile.index(max(profile)))
    return [Holder(buffer.op, buffer.shape, buffer.size) for buffer in live if buffer.is_device_temporary]


def arguments_of(assignment: BufferAssignment) -> list[Holder]:
    on_device = (buffer for buffer in assignment.live_at(0) if buffer.memory_space != HOST_MEMORY)
    return [Holder(b.op, b.shape, b.size) for b in on_device if b.kind == "argument"]


def describe_holders(module: ModuleOp, holders: Iterable[Holder]) -> str:
    """A line for each of the largest kinds of array. Arrays of one shape from one place count together."""
    finder, sizes, counts = SourceFinder(module), Counter[str](), Counter[str]()
    for op, shape, size in holders:
        sizes[kind := f"{shape} {_origin(op, finder)}"] += size
        counts[kind] += 1
    lines = [
        f"  {format_bytes(size):>10}  {f'{counts[kind]} x ' * (counts[kind] > 1)}{kind}"
        for kind, size in sizes.most_common(_MOST_LISTED)
    ]
    if rest := sum(size for _, size in sizes.most_common()[_MOST_LISTED:]):
        lines.append(f"  {format_bytes(rest):>10}  in smaller arrays")
    return "\n".join(lines)


def _origin(op: HloOp, finder: SourceFinder) -> str:
    if op.opcode == "parameter" and op.metadata and op.metadata.op_name:
        return f"the argument {printable(op.metadata.op_name)}"
    if source := finder.source_of(op):
        function = source.frame.function and f" in {printable(source.frame.function)}"
        return f"{'near' if source.is_borrowed else 'from'} {source.frame}{function}"
    return f"%{printable(op.hlo_name)}" if op.hlo_name else op.opcode
