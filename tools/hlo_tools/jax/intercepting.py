"""Steps in where JAX lowers a program, so that the rest of `jax.jit` stays JAX's own.

Whether a function is called, differentiated, exported or lowered by hand, JAX makes its lowering in one
place, and then calls that lowering's `compile`. We wrap that place. A program that holds a tagged function
comes out with the early passes applied, and with a `compile` of ours. Any other comes out untouched. JAX
caches both results as usual, so a repeated call never gets here.

We also wrap `compile` itself, which is how an `applying` block reaches a function that has no tag.
"""

import functools
import itertools
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import jax
from jax._src.interpreters import pxla
from jax.extend.mlir import ir
from jax.stages import Compiled, Lowered
from jax.tree_util import tree_structure
from xdsl.passes import ModulePass

from hlo_dialect import HloError
from hlo_tools.jax import stablehlo
from hlo_tools.jax.caching import rewritten_once
from hlo_tools.jax.compiling import CompileOptions, compile_lowered, compile_unplanned, is_helper
from hlo_tools.jax.errors import warn
from hlo_tools.jax.keras_state import restore_keras_state
from hlo_tools.jax.lowerings import (
    computation_of,
    has_symbolic_shapes,
    stablehlo_of,
    with_computation,
    with_stablehlo,
)
from hlo_tools.jax.memory_limits import limit_in_bytes
from hlo_tools.jax.summary import is_planner, narrating_early_passes
from hlo_tools.jax.tags import JIT_TAG, without_tags
from hlo_transforms.passes.memory.fit_memory import FitMemory

Computation = TypeVar("Computation", bound=pxla.MeshComputation)


class JitOptions(NamedTuple):
    """What one call of `jit` or `applying` was given."""

    function_name: str
    early_passes: tuple[ModulePass, ...]
    compiling: CompileOptions


_by_tag: dict[str, JitOptions] = {}
"""Never emptied: JAX can lower under a tag after its `jit` is gone, as the pullback from `vjp` does."""
_tag_numbers = itertools.count()
_installing = threading.Lock()

block_tag = jax.make_user_context(None)
"""The tag of this thread's `applying` block. JAX makes it part of the key of each of its caches in memory."""


def new_tag(options: JitOptions) -> str:
    """JAX will lower and compile with these options any function that has the result in its name."""
    with _installing:
        if not _by_tag:
            pxla.lower_sharding_computation = _intercepted(pxla.lower_sharding_computation)
            pxla.MeshComputation.compile = _compile
        _by_tag[tag := f".hlo-jit-{next(_tag_numbers)}"] = options
    return tag


def compile_in_block(lowered: Lowered, options: CompileOptions, **jax_options: Any) -> Compiled:
    """`compile_lowered`, with the options of the `applying` block that this thread is in, if any."""
    if (tag := block_tag.value) is None:
        return compile_lowered(lowered, options, **jax_options)
    _, early_passes, shared = _by_tag[tag]
    steps = (*early_passes, *shared.passes)
    with block_tag(None):  # Candidates, and what a pass compiles for itself, are left to JAX.
        is_minor = not options and is_helper(lowered)
        may_skip = is_minor and all(map(is_planner, steps))
        if may_skip and (compiled := compile_unplanned(lowered, shared.memory_limit, steps, **jax_options)):
            return compiled
        lowered = with_early_passes(lowered, early_passes)
        return compile_lowered(lowered, options.within(shared), is_quiet=is_minor, **jax_options)


def with_early_passes(lowered: Lowered, steps: tuple[ModulePass, ...]) -> Lowered:
    return with_stablehlo(lowered, _rewritten(stablehlo_of(lowered), steps, lowered)) if steps else lowered


def split_options(lowered: Lowered) -> tuple[Lowered, CompileOptions]:
    """A lowering that JAX compiles by itself, and the options that it had from `jit`."""
    computation = computation_of(lowered)
    if not isinstance(computation, _ComputationWithOptions):
        return lowered, CompileOptions()
    return with_computation(lowered, _copy_as(pxla.MeshComputation, computation)), computation.options


def warn_of_skipped_passes(name: str, reason: str) -> None:
    warn(f"the passes do not run on {name}: {reason}")


class _ComputationWithOptions(pxla.MeshComputation):
    options: CompileOptions


_compile_by_jax = pxla.MeshComputation.compile
_executables: WeakKeyDictionary[pxla.MeshComputation, dict[str | None, pxla.MeshExecutable]]
_executables = WeakKeyDictionary()
"""By the tag of the block. The place where a lowering keeps its own executable is for JAX's alone."""


def _compile(
    self: pxla.MeshComputation, compiler_options: Any = None, *, device_assignment: Any = None
) -> pxla.MeshExecutable:
    """Stands in for `MeshComputation.compile`."""
    jax_options = {"compiler_options": compiler_options, "device_assignment": device_assignment}
    if (tag := block_tag.value) is None and not isinstance(self, _ComputationWithOptions):
        return _compile_by_jax(self, **jax_options)
    is_default = compiler_options is None and device_assignment is None
    known = _executables.setdefault(self, {}) if is_default else {}
    if tag not in known:
        try:
            executable = compile_in_block(*split_options(_as_lowered(self)), **jax_options)._executable
        except BaseException:  # Ctrl-C too, since planning may take minutes.
            restore_keras_state()
            raise
        assert isinstance(executable, pxla.MeshExecutable)
        known[tag] = executable
    return known[tag]


def _intercepted(lower: Callable[..., pxla.MeshComputation]) -> Callable[..., pxla.MeshComputation]:
    @functools.wraps(lower)
    def lower_with_options(*args: Any, **kwargs: Any) -> pxla.MeshComputation:
        lowered = _as_lowered(lower(*args, **kwargs))
        program = stablehlo_of(lowered)
        name = stablehlo.name_of(program)
        options = options_in(name)
        if options is None and _tagged_function(program) is None:
            return computation_of(lowered)
        lowered = with_stablehlo(lowered, stablehlo.renamed(program, without_tags(name)))
        _rewrite_tagged_functions(stablehlo_of(lowered), lowered)
        if options is None:
            return computation_of(lowered)
        steps = options.early_passes
        if kwargs["lowering_parameters"].for_export:
            reason = "jax.export saves it before XLA compiles it; give the {} to a jit of exported.call"
            steps = _all_that_runs_early(options, lowered, reason)
        computation = computation_of(with_early_passes(lowered, steps))
        computation = _copy_as(_ComputationWithOptions, computation)
        computation.options = options.compiling
        return computation

    return lower_with_options


def _rewrite_tagged_functions(program: ir.Module, whole: Lowered) -> None:
    """Runs the early passes of each `jit` that was traced into this program, the innermost first."""
    while found := _tagged_function(program):
        name, options = found
        reason = "it is traced into an outer jit, loop or shard_map; give the {} to the outermost jit"
        steps = _all_that_runs_early(options, whole, reason)
        part = stablehlo.extract_function(program, name)
        _rewrite_tagged_functions(part, whole)
        if steps:
            part = _rewritten(part, steps, whole)
        stablehlo.replace_function(program, name, part, without_tags(name))


def _all_that_runs_early(options: JitOptions, lowered: Lowered, reason: str) -> tuple[ModulePass, ...]:
    """For a function that XLA does not compile by itself. Its memory limit is then met by the forecast."""
    if options.compiling.passes:
        warn_of_skipped_passes(options.function_name, reason.format("passes"))
    if (limit := options.compiling.memory_limit) is None:
        return options.early_passes
    warn(f"XLA cannot check the memory limit of {options.function_name}: {reason.format('limit')}")
    return *options.early_passes, FitMemory(limit_in_bytes(limit, lowered))


def _rewritten(program: ir.Module, steps: tuple[ModulePass, ...], whole: Lowered) -> ir.Module:
    if has_symbolic_shapes(whole):
        raise HloError("early passes need fixed shapes, and this program is lowered with symbolic ones")
    with narrating_early_passes(program, steps):
        return rewritten_once(program, steps, whole)


def _tagged_function(program: ir.Module) -> tuple[str, JitOptions] | None:
    found = ((name, options_in(name)) for name in stablehlo.functions_in(program))
    return next(((name, options) for name, options in found if options), None)


def options_in(name: str) -> JitOptions | None:
    tag = JIT_TAG.search(name)
    return _by_tag.get(tag[0]) if tag else None


def _copy_as(kind: type[Computation], computation: pxla.MeshComputation) -> Computation:
    copy = kind.__new__(kind)
    vars(copy).update(vars(computation), _executable=None)
    return copy


def _as_lowered(computation: pxla.MeshComputation) -> Lowered:
    """It lacks the trees of arguments and results, which only a call of its `Compiled` would need."""
    return Lowered(computation, ((), {}), tree_structure(()))
