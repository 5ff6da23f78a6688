"""Brings a program as written into the form that the planner's early stage works on, and back."""

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Header, ops
from hlo_dialect.ops import While
from hlo_transforms import reporting
from hlo_transforms.analysis.forecast import is_argument, is_fusible
from hlo_transforms.analysis.trip_counts import trip_count
from hlo_transforms.kit import Emit, erase, replace_uses
from hlo_transforms.kit.base_pass import declines_unknown_buffers, has_fixed_layouts
from hlo_transforms.kit.call_graph import CallGraph
from hlo_transforms.kit.matching import scalar_of
from hlo_transforms.passes.simplifiers.call_inliner import CallInliner
from hlo_transforms.passes.simplifiers.cse import CommonSubexpressionElimination
from hlo_transforms.passes.simplifiers.dce import DeadCodeElimination
from hlo_transforms.passes.simplifiers.flatten_call_graph import FlattenCallGraph
from hlo_transforms.passes.simplifiers.tuple_simplifier import TupleSimplifier
from hlo_transforms.planner import tuning
from hlo_transforms.planner.chunking.cuts import has_few_windows

_TIDYING = (TupleSimplifier(), DeadCodeElimination(), CommonSubexpressionElimination(), FlattenCallGraph())


def is_as_written(module: ModuleOp) -> bool:
    """Whether XLA has yet to choose its layouts and its order."""
    return not (has_fixed_layouts(module) or Header(module).is_scheduled)


def declines_unless_as_written(module: ModuleOp, pass_name: str) -> bool:
    """Says so, and returns True, if the pass must leave the module alone."""
    if not is_as_written(module):
        reporting.decline(pass_name, "the module is compiled or scheduled; use hlo-minimize-memory")
        return True
    return declines_unknown_buffers(module, pass_name)


def prepared(module: ModuleOp) -> ModuleOp:
    """A copy without calls or dead ops. XLA begins with the same passes, so they change no result."""
    copy = module.clone()
    with reporting.silenced():  # What they do is no part of the plan.
        CallInliner().run(copy)
        _unroll_random_bits(copy)
    tidy(copy)
    return copy


def tidy(module: ModuleOp) -> None:
    with reporting.silenced():
        for step in _TIDYING:
            step.run(module)
    _unshare_sparse_arrays(module)


def adopt(module: ModuleOp, planned: ModuleOp) -> None:
    """Gives a module the computations of its planned copy."""
    for op in list(module.ops):
        op.detach()
    for op in list(planned.ops):
        op.detach()
        module.body.block.add_op(op)


def _unshare_sparse_arrays(module: ModuleOp) -> None:
    """Each reader gets its own copy of a few values scattered into zeros, and may cut it its own way.

    A contrastive loss reads one such array of labels both by rows and by columns.
    """
    for op in CallGraph(module).calling_ops(ops.Scatter):
        if op.shape.is_array and scalar_of(op.sources[0]) and has_few_windows(op):
            for use in list(op.result.uses)[1:]:
                use.operation.operands[use.index] = Emit(op)(op.copy())


def _unroll_random_bits(module: ModuleOp) -> None:
    """For a CPU, JAX writes its random generator's rounds as a loop, which no chunk could pass through."""
    graph = CallGraph(module)
    for loop in filter(_is_rounds_of_a_cipher, graph.calling_ops(While)):
        emit, state = Emit(loop), loop.initial
        for _ in range(trip_count(loop) or 0):
            state = emit(ops.Call((state,), loop.body))
        replace_uses(loop.result, state)
        erase(loop)
    CallInliner().run(module)


def _is_rounds_of_a_cipher(loop: While) -> bool:
    body = loop.body.instructions()
    largest = max(shape.byte_size for _, shape in loop.shape.leaves()) if loop.shape.elements else 0
    return (
        largest >= tuning.SMALLEST_UNROLLED_BYTES
        and any(type(op) is ops.Xor for op in body)
        and all(is_fusible(op) or is_argument(op) or type(op) is ops.GetTupleElement for op in body)
        and 0 < (trip_count(loop) or 0) <= tuning.MOST_UNROLLED_TRIPS
    )
