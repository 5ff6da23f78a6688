"""Runs the simplifying passes until none of them changes anything.

    c = call(x), to_apply=twice                 ROOT s = add(x, x)
    t = tuple(c, constant(1))             ->
    ROOT g = get-tuple-element(t), index=0

One pass often prepares for another: inlining shows constants, folding them decides a conditional,
and what is left of it may repeat other instructions.
"""

from dataclasses import dataclass
from itertools import cycle, islice

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect.ops import Conditional, Sort, While
from hlo_transforms import reporting
from hlo_transforms.kit import HloPass, apply_rules, hlo_ops, is_compiled
from hlo_transforms.kit.base_pass import has_fixed_buffers
from hlo_transforms.passes.control_flow.module_dce import BypassDeadState
from hlo_transforms.passes.simplifiers import (
    algsimp,
    constant_folding,
    convert_operand_folding,
    fp_conversions,
    reshape_mover,
    transpose_folding,
    tuple_simplifier,
    zero_sized,
)
from hlo_transforms.passes.simplifiers.call_inliner import CallInliner
from hlo_transforms.passes.simplifiers.computation_deduplicator import ComputationDeduplicator
from hlo_transforms.passes.simplifiers.conditional_simplifier import ConditionalSimplifier
from hlo_transforms.passes.simplifiers.cse import CommonSubexpressionElimination
from hlo_transforms.passes.simplifiers.dce import DeadCodeElimination
from hlo_transforms.passes.simplifiers.fusion_constant_sinking import FusionConstantSinking
from hlo_transforms.passes.simplifiers.sort_simplifier import SortSimplifier
from hlo_transforms.passes.simplifiers.while_simplifier import WhileLoopSimplifier

MOST_ROUNDS = 50
"""Real modules need about three. The bound keeps the time linear whatever the module."""

RULES = (
    *zero_sized.RULES,
    *tuple_simplifier.RULES,
    *algsimp.RULES,
    *constant_folding.RULES,
    *transpose_folding.CONVOLUTION_RULES,
    *reshape_mover.RULES,
    convert_operand_folding.product_of_widened,
    fp_conversions.skip_rounding,
)
"""In one walk, each rule sees at once what the others have done."""


_BEFORE_COMPILATION = (
    ConditionalSimplifier(),
    BypassDeadState(),
    WhileLoopSimplifier(),
    FusionConstantSinking(),
)


@dataclass(frozen=True)
class _LocalRules(HloPass):
    name = "hlo-simplify-locally"

    fast_math: bool

    def run(self, module: ModuleOp) -> bool:
        return apply_rules(module, RULES, fast_math=self.fast_math)


@dataclass(frozen=True)
class Simplify(HloPass):
    name = "hlo-simplify"

    fast_math: bool = False
    """Also apply the rules that can change a result for NaN, infinity, signed zero, overflow or rounding."""

    def run(self, module: ModuleOp) -> bool:
        steps = (
            CallInliner(),
            DeadCodeElimination(),
            *([SortSimplifier()] if _has_free_sort(module) else []),
            _LocalRules(self.fast_math),
            CommonSubexpressionElimination(),
            *(() if is_compiled(module) else _BEFORE_COMPILATION),
        )
        if is_compiled(module) and not {Conditional, While}.isdisjoint(map(type, hlo_ops(module))):
            reporting.notice(
                "hlo-simplify leaves the loops and conditionals of a compiled module as they are"
            )
        changed, idle = False, 0
        for step in islice(cycle(steps), MOST_ROUNDS * len(steps)):
            if step.run(module):
                changed, idle = True, 0
            elif (idle := idle + 1) == len(steps):
                return ComputationDeduplicator().run(module) or changed  # It prepares for no other step.
        reporting.notice(f"hlo-simplify: stopped after {MOST_ROUNDS} rounds; another run may do more")
        return changed


def _has_free_sort(module: ModuleOp) -> bool:
    """Whether `simplify-sorts` is worth a walk in every round, and would not decline the module."""
    return not has_fixed_buffers(module) and Sort in map(type, hlo_ops(module))
