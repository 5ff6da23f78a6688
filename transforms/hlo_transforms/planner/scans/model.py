"""All that differs between a program as written and a compiled one, for the work on its scans."""

from abc import ABC, abstractmethod

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Shape, Value, ops
from hlo_dialect.effects import has_side_effects
from hlo_dialect.graph import computation_of
from hlo_dialect.ops import Computation, HloOp, is_sharding_hint
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.analysis.dataflow import CALLERS
from hlo_transforms.analysis.forecast import Forecast, Kernel, is_fusible, row_statistics
from hlo_transforms.backends import backend_of

from .loops import Loop
from .scope import Scope


class ScanModel(ABC):
    """The sizes and costs of a scan's ops, and what may be stacked or replayed.

    It remembers costs, so make a new one for new loops.
    """

    scope_type = Scope

    def __init__(self, module: ModuleOp):
        self.module, self.backend = module, backend_of(module)
        self.device, self.costs = self.backend.device, Costs(self.backend)

    def scope(self, loop: Loop) -> Scope:
        """For the ops that take the place of a loop."""
        return self.scope_type(self.module, loop, loop.body.execution_thread)

    @abstractmethod
    def bytes_of(self, value: Value) -> int:
        """The bytes that a value takes on one device."""

    @abstractmethod
    def seconds(self, op: HloOp) -> float: ...

    @abstractmethod
    def flops(self, op: HloOp) -> int: ...

    @abstractmethod
    def can_stack(self, shape: Shape) -> bool: ...

    @abstractmethod
    def can_replay(self, op: HloOp) -> bool: ...

    @abstractmethod
    def is_cheap(self, op: HloOp) -> bool:
        """Whether it takes about as long as reading its operands."""

    def never_saved(self, body: Computation) -> set[HloOp]:
        """The ops that are better replayed, whatever their costs say."""
        return set()


class UncompiledModel(ScanModel):
    """For a program as written. An op that XLA is likely to fuse takes no time: its user bears that."""

    def __init__(self, module: ModuleOp):
        super().__init__(module)
        self._forecast = Forecast(module)

    def bytes_of(self, value: Value) -> int:
        return self._forecast.bytes_of(value)

    def _kernel(self, op: HloOp) -> Kernel | None:
        computation = computation_of(op)
        return computation and self._forecast.kernels(computation).get(op)

    def seconds(self, op: HloOp) -> float:
        return self._forecast.seconds(kernel) if (kernel := self._kernel(op)) else 0

    def flops(self, op: HloOp) -> int:
        """The op's FLOPs on all devices together."""
        if type(op) in CALLERS and (kernel := self._kernel(op)):
            return kernel.flops * self._forecast.sharding.devices
        return self.costs.own_flops(op)

    def can_stack(self, shape: Shape) -> bool:
        return shape.is_array and shape.is_static

    def can_replay(self, op: HloOp) -> bool:
        if type(op) in (ops.Parameter, ops.Constant, ops.OptimizationBarrier) or is_sharding_hint(op):
            return not op.has_side_effect
        if type(op) in (ops.While, ops.Conditional):
            inner = (each for callee in op.callees for each in callee.instructions())
            return not has_side_effects(op) and all(map(self.can_replay, inner))
        return self.backend.is_recomputable(op)

    def is_cheap(self, op: HloOp) -> bool:
        return is_fusible(op)

    def never_saved(self, body: Computation) -> set[HloOp]:
        return row_statistics(body) if self.backend.fuses_row_statistics else set()
