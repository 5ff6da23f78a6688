"""The parts of a module that are run on their own: the entry, uncalled computations and functions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, TypeGuard

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.traits import SymbolTable

from hlo_dialect import HloError, Shape, entry_computation, ops, shape_of
from hlo_dialect.functions import CALL, FUNCTION
from hlo_dialect.module import callers
from hlo_dialect.topology import Topology
from hlo_transforms.backends.gpu_libraries import is_library_call

if TYPE_CHECKING:  # Its import is slow, and most modules have no function.
    from xdsl.dialects import func


class Program:
    """A computation or a function with all that it calls, as it is now. Make a new one after an edit."""

    def __init__(self, op: ops.Computation | func.FuncOp, scope: str, is_entry: bool, is_called: bool):
        self.op, self.is_called = op, is_called
        self.scope = scope
        """The nested modules around it, or nothing."""
        self.is_entry = is_entry
        if not isinstance(op, ops.Computation):
            self.name = f"{scope}@{op.sym_name.data}"
            self.is_public = op.sym_visibility is None or op.sym_visibility.data == "public"
            self.types: object = op.function_type
        else:
            self.name, self.is_public = f"{scope}@{op.sym_name}", is_entry
            self.types = op.signature()

    @property
    def is_root(self) -> bool:
        """Whether it must be run by itself: it is the entry, or nothing calls it."""
        return self.is_entry or not self.is_called

    @cached_property
    def parameters(self) -> tuple[Shape, ...]:
        if not isinstance(self.op, ops.Computation):
            return tuple(map(shape_of, self.op.args))
        return self.op.signature().parameters

    @property
    def results(self) -> tuple[Shape, ...]:
        if not isinstance(self.op, ops.Computation):
            returned = self.op.get_return_op()
            return tuple(map(shape_of, returned.operands)) if returned else ()
        return (shape_of(self.op.root),)

    @cached_property
    def instructions(self) -> list[ops.HloOp]:
        found: list[ops.HloOp] = []
        pending: list[Operation] = [self.op]
        seen = set(pending)
        while pending:
            for op in pending.pop().walk():
                callees = [called_function(op)] if is_call(op) else []
                if isinstance(op, ops.HloOp):
                    found.append(op)
                    callees = op.callees
                pending += [callee for callee in dict.fromkeys(callees) if callee not in seen]
                seen.update(callees)
        return found

    @cached_property
    def topology(self) -> Topology:
        return Topology.needed_by(self.instructions)

    @cached_property
    def structure(self) -> list[object]:
        """Equal before and after a pass that has left the program alone."""
        places: dict[object, int] = {op.result: place for place, op in enumerate(self.instructions)}
        roots = {op.root for each in self.instructions if isinstance(op := each.parent_op(), ops.Computation)}
        return [
            (type(op), op.shape, dict(op.attributes), list(map(places.get, op.inputs)), op.result in roots)
            for op in self.instructions
        ]


def programs_of(module: ModuleOp, scope: str = "") -> Iterator[Program]:
    """Every computation and function, also in nested modules. A function counts as uncalled."""
    calls = callers(module)
    entry = entry_computation(module) if any(type(op) is ops.Computation for op in module.ops) else None
    nested = 0
    for op in module.ops:
        if isinstance(op, ops.Computation):
            # The last computation is the entry by default, but not if it only serves a function.
            is_called = bool(calls[op])
            yield Program(op, scope, op is entry and (op.is_entry or not is_called), is_called)
        elif _is_function(op):
            if not op.is_declaration:
                yield Program(op, scope, is_entry=False, is_called=False)
        elif isinstance(op, ModuleOp):
            nested += 1
            yield from programs_of(op, f"{scope}@{op.sym_name.data if op.sym_name else nested}::")
        elif stray := next((inner for inner in op.walk() if isinstance(inner, ops.HloOp)), None):
            raise stray.error("is in no hlo.computation or func.func")


def _is_function(op: Operation) -> TypeGuard[func.FuncOp]:
    return op.name == FUNCTION


def is_call(op: Operation) -> TypeGuard[func.CallOp]:
    return op.name == CALL


def called_function(call: func.CallOp) -> func.FuncOp:
    found = SymbolTable.lookup_symbol(call, call.callee)
    if found is None or not _is_function(found) or found.is_declaration:
        raise HloError(f"the function {call.callee} has no body")
    return found


def arrays_made(op: ops.HloOp) -> list[Shape]:
    shapes = [] if op.passes_through and op.inputs else [shape for _, shape in op.shape.leaves()]
    has_workspace = is_library_call(op) and len(shapes) > 1  # The evaluator needs no memory for it.
    return shapes[:-1] if has_workspace else shapes
