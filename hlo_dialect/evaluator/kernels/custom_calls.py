"""Custom calls run the Python function that is registered for their target."""

from collections.abc import Callable

import numpy as np

from hlo_dialect import ops
from hlo_dialect.errors import HloError, shorten
from hlo_dialect.evaluator.arrays import sorting
from hlo_dialect.evaluator.arrays.numbers import convert
from hlo_dialect.evaluator.registry import kernel
from hlo_dialect.evaluator.values import RuntimeValue, dtype_of, from_user
from hlo_dialect.shapes import Shape

TARGETS: dict[str, Callable[..., object]] = {}


def register_custom_call(target: str, function: Callable[..., object], *, with_op: bool = False) -> None:
    """From now on, `function(*operands)` gives the result of each custom call to `target`.

    With `with_op` the op comes first, for its shape and `backend_config`. Operands are read-only.
    """
    TARGETS[target] = function if with_op else lambda _, *operands: function(*operands)


@kernel(ops.CustomCall)
def custom_call(op: ops.CustomCall, *operands: RuntimeValue) -> RuntimeValue:
    if op.target not in TARGETS:
        raise op.error(f"no Python function is registered for the target {shorten(op.target)!r}")
    result = TARGETS[op.target](op, *map(_read_only, operands))
    try:
        return from_user(() if result is None and op.shape.is_tuple else result, op.shape, "its result")
    except HloError as error:
        raise op.error(error.cause) from None


def _read_only(value: RuntimeValue) -> RuntimeValue:
    if isinstance(value, tuple):
        return tuple(map(_read_only, value))
    return np.broadcast_to(value, value.shape) if isinstance(value, np.ndarray) else value


# These only tell the compiler where a value lives.
for _target in (
    "Sharding",
    "LayoutConstraint",
    "MoveToHost",
    "MoveToDevice",
    "annotate_device_placement",
    "ShardBarrierFrom",
    "ShardBarrierTo",
    "xla.sdy.FuncResultSharding",
):
    register_custom_call(_target, lambda value: value)

for _target in "TopK", "__gpu$TopK":
    register_custom_call(_target, lambda op, x: sorting.top_k(x, op.shape.at((0,)).dims[-1]), with_op=True)


def _uninitialized(shape: Shape) -> RuntimeValue:
    """NaN where the type has it, so that a result shows whether it depends on such memory."""
    if not shape.is_array:
        return tuple(map(_uninitialized, shape.elements))
    return np.broadcast_to(convert(np.array(np.nan), dtype_of(shape.element)), shape.dims)


register_custom_call("AllocateBuffer", lambda op, *_: _uninitialized(op.shape), with_op=True)
