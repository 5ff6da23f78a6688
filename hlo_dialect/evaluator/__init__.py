"""Runs HLO on NumPy.

`interpreter` walks a computation, `kernels` says what each op does, one file for each family of ops,
and `arrays` holds the algorithms that take more than a line of NumPy.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect.errors import HloError
from hlo_dialect.evaluator.devices import Network
from hlo_dialect.evaluator.interpreter import Interpreter, LoopLimitError
from hlo_dialect.evaluator.kernels.custom_calls import register_custom_call
from hlo_dialect.functions import as_computations
from hlo_dialect.module import entry_computation
from hlo_dialect.ops import HloOp
from hlo_dialect.topology import Topology


def evaluate(module: ModuleOp, *arguments: Any) -> Any:
    """The result of the entry computation. Values are NumPy arrays, nested in tuples as the shapes are."""
    return Interpreter().evaluate(entry_computation(as_computations(module, only_entry=True)), arguments)


def evaluate_on_devices(
    module: ModuleOp,
    arguments: Sequence[Sequence[Any]],
    *,
    replicas: int | None = None,
    partitions: int | None = None,
) -> list[Any]:
    """From each device's arguments, each device's result. Devices are numbered replica by replica.

    A count that is not given is the module's. If that is one device, each set of arguments gets a replica.
    """
    module = as_computations(module, only_entry=True)
    topology = Topology.of(module, replicas, partitions)
    if topology.size == 1 and replicas is None:
        topology = Topology(len(arguments))
    if topology.size != len(arguments):
        raise HloError(f"{topology} take {topology.size} sets of arguments, but got {len(arguments)}")
    entry = entry_computation(module)
    return Network(topology).run(
        lambda device: Interpreter(None, device).evaluate(entry, arguments[device.number])
    )


def evaluate_op(op: HloOp, *operands: Any, most_iterations: int | None = None) -> Any:
    """The result of one op on these operand values. Loops past `most_iterations` raise `LoopLimitError`."""
    return Interpreter(most_iterations).evaluate_op(op, operands)


__all__ = [
    "Interpreter",
    "LoopLimitError",
    "evaluate",
    "evaluate_on_devices",
    "evaluate_op",
    "register_custom_call",
]
