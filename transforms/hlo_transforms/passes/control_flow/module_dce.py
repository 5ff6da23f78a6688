"""Removes loop state that nothing depends on, even where it passes through other loops and calls.

    inner(j, s) = (j + 1, s * s)                                 inner(j) = (j + 1)
    outer(i, s) = (i + 1, while((0, s))[1])              ->      outer(i) = (i + 1)
    ROOT get-tuple-element(while((0, s0))), index=0              ROOT get-tuple-element(while((0))), index=0

Each loop alone sees `s` used by the other. An analysis of the whole module shows that it is dead, and the
bodies then hand it on unchanged. `simplify-while-loops`, `tuple-simplifier` and `dce` remove what is left.
Compiled and scheduled modules are left alone.
"""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Value
from hlo_dialect.ops import Computation, GetTupleElement, HloOp, Tuple, While
from hlo_transforms import reporting
from hlo_transforms.analysis.used_elements import used_parts
from hlo_transforms.kit import HloPass, emit_at_end, hlo_ops, set_root
from hlo_transforms.kit.base_pass import declines_fixed_buffers
from hlo_transforms.kit.loops import unchanged_elements
from hlo_transforms.passes.simplifiers.dce import DeadCodeElimination
from hlo_transforms.passes.simplifiers.tuple_simplifier import TupleSimplifier
from hlo_transforms.passes.simplifiers.while_simplifier import WhileLoopSimplifier


@dataclass(frozen=True)
class ModuleDeadCodeElimination(HloPass):
    name = "hlo-module-dce"

    def run(self, module: ModuleOp) -> bool:
        if declines_fixed_buffers(module, self.name):
            return False
        steps = (BypassDeadState(), WhileLoopSimplifier(), TupleSimplifier(), DeadCodeElimination())
        return sum(step.run(module) for step in steps) > 0


@dataclass(frozen=True)
class BypassDeadState(HloPass):
    name = "hlo-bypass-dead-state"

    def run(self, module: ModuleOp) -> bool:
        loops = {op.body: op for op in hlo_ops(module) if type(op) is While}
        if not loops:
            return False
        used = {(value, index[:1]) for value, index in used_parts(module)}
        dead = {body: dead_elements(loop, used) for body, loop in loops.items()}
        return sum(bypass(body, elements) for body, elements in dead.items() if elements) > 0


def dead_elements(loop: While, used: set[tuple[Value, tuple[int, ...]]]) -> set[int]:
    root = loop.body.root
    if type(root.owner) is not Tuple or (root, ()) in used:
        return set()
    dead = {index for index in range(len(loop.shape.elements)) if (root, (index,)) not in used}
    return dead - unchanged_elements(loop)


def bypass(body: Computation, dead: set[int]) -> bool:
    root, state = body.root.owner, body.parameters()[0].result
    assert isinstance(root, HloOp)
    reporting.explain(
        lambda: f"hlo-module-dce: nothing depends on elements {sorted(dead)} of {body.sym_name}"
    )
    emit = emit_at_end(body)
    elements = [emit(GetTupleElement(state, n)) if n in dead else old for n, old in enumerate(root.inputs)]
    set_root(body, emit(root.copy(elements)))
    return True
