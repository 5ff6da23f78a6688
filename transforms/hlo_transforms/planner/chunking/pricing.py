"""What one loop over chunks would hold in memory and how long it would run, before it is written."""

from hlo_dialect import Value, ops
from hlo_dialect.graph import defining_op
from hlo_dialect.ops import HloOp
from hlo_transforms.analysis.forecast import maker_of
from hlo_transforms.planner.chunking.groups import Sizes
from hlo_transforms.planner.chunking.reducing import accumulator_element
from hlo_transforms.planner.chunking.stages import ChunkStage


def peak_of(order: list[HloOp], sizes: Sizes) -> int:
    """The most bytes of these ops' own results that are live at once."""
    stored = {op: sizes.forecast.bytes_of(op.result) for op in order if op in sizes.kernels}
    live: set[HloOp] = set()
    total = peak = 0
    for op in reversed(order):
        if op in sizes.kernels:
            born = {source for source in map(maker_of, sizes.kernels[op].reads) if source in stored} - live
            live.update(born)
            total += sum(map(stored.__getitem__, born))
            peak = max(peak, total if op in live else total + stored[op])
            total -= stored[op] * (op in live)
    return peak


def seconds_of(stage: ChunkStage, sizes: Sizes, nested_trips: int) -> float:
    """A loop launches its kernels on each trip, and reads again what is not cut.

    Loops within it will divide each trip into `nested_trips`.
    """
    forecast, group, device = sizes.forecast, stage.group, sizes.forecast.device
    kernels = {op: sizes.kernels[op] for op in stage.body if op in sizes.kernels}
    sliced, repeated = set[Value](), dict.fromkeys(stage.body, 0)
    for op, cut in stage.body.items():
        for value, axis in zip(op.inputs, cut.operands):
            if value.owner in stage.body or value.owner in sizes.generated:
                continue
            if axis:
                sliced.add(value)
            else:
                repeated[op] += forecast.bytes_of(value)
    copied = 2 * sum(map(forecast.bytes_of, sliced))
    for op in stage.outputs:
        if op in stage.cuts and stage.cuts[op].result:
            copied += 3 * forecast.bytes_of(op.result)  # Zeroed, and then copied into.
        else:
            source = _first_source(op, stage)
            repeated[source] += _accumulator_traffic(source, sizes)
    overlap, seconds = group.trips * group.chunk / group.length, copied / device.bytes_per_second
    passes = group.trips * (1 if nested_trips == 1 else nested_trips + 1)
    for op, size in repeated.items():
        moved, busy = passes * size, 0.0
        if kernel := kernels.get(op):
            moved, busy = moved + overlap * kernel.bytes_moved, overlap * kernel.busy_seconds
        seconds += max(busy, moved / device.bytes_per_second)  # Arithmetic hides memory traffic.
    launches = sum(kernel.launches for kernel in kernels.values()) + len(sliced) + len(stage.outputs) + 2
    transferred = sum(kernel.transferred_bytes for kernel in kernels.values())
    return seconds + group.trips * (
        transferred / device.link_bytes_per_second + launches * device.launch_seconds
    )


def _first_source(op: HloOp, stage: ChunkStage) -> HloOp:
    """The op itself, or the first of the products that it adds up or rearranges."""
    while op not in stage.body:
        op = defining_op(op.inputs[0])
    return op


def _accumulator_traffic(op: HloOp, sizes: Sizes) -> int:
    """The total is read and written. So is the partial sum, unless its kernel adds it at once."""
    size = sizes.forecast.bytes_of(op.result)
    if op.shape.is_array:
        size = size * accumulator_element(op.shape.element).bits // op.shape.element.bits
    return (2 if type(op) is ops.Dot and sizes.forecast.backend.accumulates_in_products else 4) * size
