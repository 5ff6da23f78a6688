"""Undoes `jax.checkpoint`, so that the planner can choose for itself what to compute twice.

    a = tanh(x)                             a = tanh(x)
    x2, g2 = opt-barrier(x, g)      ->      r = multiply(g, a)
    r = multiply(g2, tanh(x2))

No loop over chunks can pass through such a barrier, and what follows it is computed twice at any limit.
"""

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import entry_computation, ops
from hlo_dialect.graph import control_edges, users
from hlo_dialect.ops import HloOp
from hlo_transforms.analysis.marks import Mark, marks_in_scopes
from hlo_transforms.kit import erase, replace_uses
from hlo_transforms.kit.tuples import reads_of
from hlo_transforms.passes.memory.preparing import tidy
from hlo_transforms.planner.early import Changes, EarlyFit


def early_fit_for(program: ModuleOp) -> EarlyFit:
    """Plans a prepared program both with its own checkpoints and without them."""
    fit = EarlyFit(program)
    if _checkpoint_barriers(program):
        barriers = _checkpoint_barriers(copy := program.clone())
        for barrier in barriers:
            replace_uses(barrier.result, barrier.inputs[0])
            erase(barrier)
        tidy(copy)
        fit.add_start(copy, Changes(undone_checkpoints=len(barriers)))
    return fit


def _checkpoint_barriers(module: ModuleOp) -> list[HloOp]:
    """Those at which JAX's recomputation starts. A barrier that the user wrote stays."""
    every = entry_computation(module).instructions()
    barriers = (op for op in every if type(op) is ops.OptimizationBarrier and not control_edges(op))
    return [
        barrier
        for barrier in barriers
        if not _is_recomputed(barrier)
        and any(_is_recomputed(user) for read in reads_of(barrier.result) for user in users(read.result))
    ]


def _is_recomputed(op: object) -> bool:
    return isinstance(op, HloOp) and Mark.JAX_CHECKPOINT in marks_in_scopes(op)
