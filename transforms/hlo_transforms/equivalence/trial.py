"""One run of a program, which notes what the comparison needs besides the result."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hlo_dialect import HloError, Literal, ops
from hlo_dialect.evaluator import Interpreter
from hlo_dialect.evaluator.arrays.numbers import Array, convert, kind
from hlo_dialect.evaluator.devices import Device, Network, part_for, stacked
from hlo_dialect.evaluator.registry import Kernel
from hlo_dialect.evaluator.samples import Sampler, sample_arguments
from hlo_dialect.functions import RETURN, literal_of
from hlo_dialect.topology import Topology
from hlo_transforms.equivalence.inputs import DRAWS, HiddenInputs
from hlo_transforms.equivalence.programs import Program, called_function, is_call

if TYPE_CHECKING:
    from xdsl.dialects import func

SEEDS_PER_INPUT = 1000
"""Keeps the seeds of hidden inputs apart from those of arguments."""


class Trial(Interpreter):
    """Fills elided constants, counts draws and, for fast-math, watches for floats that are not finite."""

    def __init__(self, hidden: HiddenInputs, seed: int, sampler: Sampler, limit: int | None, fast_math: bool):
        super().__init__(limit)
        self.hidden, self.seed, self.sampler, self.fast_math = hidden, seed, sampler, fast_math
        self.stayed_finite = True
        self.draws: Counter[int | None] = Counter()
        """How often each draw has run, by its number. A new draw has none."""
        self.entered: dict[ops.Computation, bool] = {}
        """For the callees of each loop and conditional that the run has met, whether it has run them."""
        self._draw_numbers: dict[ops.HloOp, int | None] = {}

    def result_of(self, program: Program, arguments: Sequence[Any], topology: Topology) -> Any:
        """On several devices, each array in the arguments and the result has a first axis for them."""
        if topology.size == 1:
            if program.topology.size > 1:
                raise HloError(f"it ran on one device, and now needs {program.topology}")
            return self._own_result(program, arguments)
        limit = self.most_iterations
        trials = [
            Trial(self.hidden, self.seed, self.sampler, limit, self.fast_math) for _ in range(topology.size)
        ]

        def run_on(device: Device) -> Any:
            trials[device.number].device = device
            return trials[device.number]._own_result(program, part_for(device.number, tuple(arguments)))

        results = Network(topology).run(run_on)
        for trial in trials:
            self.iterations = max(self.iterations, trial.iterations)
            self.stayed_finite &= trial.stayed_finite
            self.draws += trial.draws
            self.entered |= {
                callee: ran or self.entered.get(callee, False) for callee, ran in trial.entered.items()
            }
        return stacked(results)

    def _own_result(self, program: Program, arguments: Sequence[Any]) -> Any:
        if self.hidden.owners:
            self._draw_numbers = self.hidden.number_draws(program.instructions)
        if isinstance(program.op, ops.Computation):
            return self.evaluate(program.op, arguments)
        results = self._call(program.op, arguments, callers=())
        return results[0] if len(results) == 1 else tuple(results)

    def _call(
        self, function: "func.FuncOp", arguments: Sequence[Any], callers: tuple[object, ...]
    ) -> list[Any]:
        if function in callers:
            raise HloError(f"the function @{function.sym_name.data} calls itself")
        if len(arguments) != len(function.args):
            raise HloError(f"it takes {len(function.args)} arguments, but got {len(arguments)}")
        values: dict[object, Any] = dict(zip(function.args, arguments))
        for op in function.body.blocks[0].ops:
            operands = [values[value] for value in op.operands]
            if isinstance(op, ops.HloOp):
                values[op.result] = self.evaluate_op(op, operands)
            elif is_call(op):
                values.update(
                    zip(op.results, self._call(called_function(op), operands, (*callers, function)))
                )
            elif op.name == RETURN:
                return operands
            elif literal := literal_of(op):
                values[op.results[0]] = literal.to_numpy()
            elif not isinstance(op, ops.Control):
                raise HloError(f"cannot run {op.name}, which is no HLO op")
        raise HloError(f"the function @{function.sym_name.data} does not return")

    def run(self, computation: ops.Computation, arguments: list[Any]) -> Any:
        self.entered[computation] = True
        return super().run(computation, arguments)

    def kernel_for(self, op: ops.HloOp) -> Kernel:
        if isinstance(op, ops.Conditional | ops.While):
            for callee in op.callees:
                self.entered.setdefault(callee, False)
        if isinstance(op, ops.Constant) and op.literal.is_elided:
            value = self._filled(op, op.literal)
            return lambda *_: value
        kernel = super().kernel_for(op)

        def counted(op: ops.HloOp, operands: list[Any], interpreter: Interpreter) -> Any:
            number = self._draw_numbers.get(op)
            self.draws[number] += 1
            self.random_counter = self._seed_of(len(self.hidden.owners) if number is None else number)
            self.generator = np.random.default_rng(self.random_counter)
            return kernel(op, operands, interpreter)

        def watched(op: ops.HloOp, operands: list[Any], interpreter: Interpreter) -> Any:
            self.stayed_finite &= all(map(_is_finite, operands))
            result = kernel(op, operands, interpreter)
            self.stayed_finite &= _is_finite(convert(np.asarray(result), op.shape.element.dtype))
            return result

        if isinstance(op, DRAWS):
            return counted
        return watched if self.fast_math and op.is_elementwise else kernel

    def _seed_of(self, number: int) -> int:
        return (number + 1) * SEEDS_PER_INPUT + self.seed

    def _filled(self, op: ops.Constant, literal: Literal) -> Any:
        if literal.elements is not None:
            return tuple(self._filled(op, part) for part in literal.elements)
        if not literal.is_elided:
            return literal.to_numpy()
        number = self.hidden.number_of_elided(op, literal)
        if number is None:
            raise op.error("is a new constant without values")
        return sample_arguments([literal.shape], self._seed_of(number), self.sampler)[0]


def _is_finite(x: Array) -> bool:
    return kind(x.dtype) in "biu" or bool(np.isfinite(x).all())
