"""`jit`, `compile` and `applying`: JAX's own compilation, with passes before XLA and inside it."""

import copy
import functools
import os
from collections.abc import Callable, Generator, Hashable
from contextlib import contextmanager
from types import MethodType
from typing import Any, Protocol, TypeVar, cast, overload

import jax
from jax.extend import source_info_util
from jax.stages import Lowered, Traced
from xdsl.passes import ModulePass

from hlo_dialect import HloError
from hlo_tools.jax.compiling import CompileOptions, joined
from hlo_tools.jax.hook import require_hook
from hlo_tools.jax.intercepting import (
    JitOptions,
    block_tag,
    compile_in_block,
    new_tag,
    options_in,
    split_options,
    warn_of_skipped_passes,
    with_early_passes,
)
from hlo_tools.jax.lowerings import with_executable
from hlo_tools.jax.memory_limits import MemoryLimit, checked_limit
from hlo_tools.jax.tags import without_tags
from hlo_transforms.pipeline import Passes, Step, as_passes, listed_steps
from hlo_transforms.registry import is_built_in

# Source locations name the user's frames, not those of our wrappers.
source_info_util.register_exclusion(os.path.dirname(__file__))


Result = TypeVar("Result", covariant=True)


class Lowering(Protocol[Result]):
    """JAX's own, or a framework's, such as Equinox's, that holds JAX's as `lowered`."""

    def compile(self) -> Result: ...


def compile(
    lowered: Lowering[Result],
    passes: Passes = (),
    compiler_options: dict[str, Any] | None = None,
    *,
    early_passes: Passes = (),
    memory_limit: MemoryLimit | None = None,
    **jax_options: Any,
) -> Result:
    """`lowered.compile(...)`, with `early_passes` before XLA, and `passes` once it has scheduled the module.

    With `memory_limit`, it is the fastest plan found whose total on one device is within that, or an error.
    `lowered` stays as it was: its own `compile()` still gives the executable without these passes.
    """
    own = getattr(lowered, "lowered", lowered)
    if not isinstance(own, Lowered):
        raise TypeError(f"expected the result of jax.jit(f).lower(...), but got a {type(lowered).__name__}")
    plain, earlier = split_options(own)
    options = earlier.followed_by(_compile_options(passes, memory_limit))
    plain = with_early_passes(plain, tuple(as_passes(early_passes)))
    compiled = compile_in_block(plain, options, compiler_options=compiler_options, **jax_options)
    if own is lowered:
        return cast(Result, compiled)
    wrapper = copy.copy(lowered)
    object.__setattr__(wrapper, "lowered", with_executable(plain, compiled))  # It may be frozen.
    with block_tag(None):
        return wrapper.compile()


_block_tags: dict[Hashable, tuple[str, object]] = {}
"""A block with the same arguments gets the same tag, and so finds what JAX has compiled for the last."""


@contextmanager
def applying(
    *, memory_limit: MemoryLimit | None = None, passes: Passes = (), early_passes: Passes = ()
) -> Generator[None]:
    """Gives these options to every `jax.jit` that this thread compiles within the block.

    In nested blocks the inner passes run first, and the inner limit holds.
    """
    given = listed_steps(early_passes), listed_steps(passes)
    early, options = tuple(as_passes(given[0])), _compile_options(given[1], memory_limit)
    _require_work("applying", early, options)
    outer_tag = block_tag.value
    limit = repr(options.memory_limit)  # As numbers, all of the device would equal one byte.
    key = outer_tag, limit, *(tuple(map(_identity, steps)) for steps in given)
    if key not in _block_tags:
        if outer := options_in(outer_tag or ""):
            early, options = joined(early, outer.early_passes), options.within(outer.compiling)
        _block_tags[key] = new_tag(JitOptions("applying", early, options)), given  # So no id is used again.
    with block_tag(_block_tags[key][0]):
        yield


def _identity(step: Step) -> Hashable:
    """Two of a user's passes may compare as equal, and yet do different things."""
    is_a_value = isinstance(step, str) or (isinstance(step, ModulePass) and is_built_in(step))
    return repr(step) if is_a_value else id(step)


def _require_work(name: str, early_passes: tuple[ModulePass, ...], options: CompileOptions) -> None:
    if not (early_passes or options):
        raise HloError(f"{name} has nothing to do: give it memory_limit=, passes= or early_passes=")


@overload
def jit(
    function: Callable[..., Any],
    /,
    passes: Passes = (),
    *,
    early_passes: Passes = (),
    memory_limit: MemoryLimit | None = None,
    **jax_options: Any,
) -> "Jitted": ...
@overload
def jit(
    *,
    passes: Passes = (),
    early_passes: Passes = (),
    memory_limit: MemoryLimit | None = None,
    **jax_options: Any,
) -> Callable[[Callable[..., Any]], "Jitted"]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    passes: Passes = (),
    *,
    early_passes: Passes = (),
    memory_limit: MemoryLimit | None = None,
    **jax_options: Any,
) -> "Jitted | Callable[[Callable[..., Any]], Jitted]":
    """`jax.jit(function, **jax_options)`, with passes. Without a function, a decorator."""
    early, options = tuple(as_passes(early_passes)), _compile_options(passes, memory_limit)
    _require_work("jit", early, options)

    def decorate(function: Callable[..., Any]) -> Jitted:
        if not callable(function):
            raise TypeError(f"expected a function to jit, but got {function!r}")
        name = getattr(getattr(function, "func", function), "__name__", "function")
        return Jitted(function, JitOptions(name, early, options), jax_options)

    return decorate if function is None else decorate(function)


def _compile_options(passes: Passes, memory_limit: MemoryLimit | None) -> CompileOptions:
    if steps := tuple(as_passes(passes)):
        require_hook()
    return CompileOptions(steps, None if memory_limit is None else checked_limit(memory_limit))


class Jitted:
    """What `jit` returns. Tracing, caching and dispatch are those of the `jax.jit` within."""

    def __init__(self, function: Callable[..., Any], options: JitOptions, jax_options: dict[str, Any]):
        functools.update_wrapper(self, function, updated=())
        self._options = options

        @functools.wraps(function, updated=())
        def tagged(*args: Any, **kwargs: Any) -> Any:
            if jax.config.jax_disable_jit:
                warn_of_skipped_passes(options.function_name, "jit is disabled, so it runs op by op")
            return function(*args, **kwargs)

        tagged.__name__ = options.function_name + new_tag(options)
        # An inlined function would lose its name, and with it the passes.
        self._jitted = jax.jit(
            tagged, **{key: value for key, value in jax_options.items() if key != "inline"}
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._jitted(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Jitted | MethodType":
        return self if instance is None else MethodType(self, instance)

    def trace(self, /, *args: Any, **kwargs: Any) -> Traced:
        traced = self._jitted.trace(*args, **kwargs)
        traced.__class__ = _TracedWithPasses
        return traced

    def lower(self, /, *args: Any, **kwargs: Any) -> Lowered:
        """A lowering that the early passes have rewritten, and whose `compile()` runs the others."""
        return self._jitted.lower(*args, **kwargs)

    def eval_shape(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._jitted.eval_shape(*args, **kwargs)

    def clear_cache(self) -> None:
        self._jitted.clear_cache()  # pyright: ignore[reportAttributeAccessIssue]

    def __repr__(self) -> str:
        steps = (*self._options.early_passes, *self._options.compiling.passes)
        return f"<jit of {self._options.function_name} with passes {','.join(step.name for step in steps)}>"


class _TracedWithPasses(Traced):
    __slots__ = ()

    @property
    def fun_name(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        """`jax.export` saves this name. With the tag, calling the export would run the passes again."""
        return without_tags(super().fun_name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        warn_of_skipped_passes(self.fun_name, "a trace that is called is inlined; call the jit itself")
        return super().__call__(*args, **kwargs)
