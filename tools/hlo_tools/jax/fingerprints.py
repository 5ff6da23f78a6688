"""Digests passes, so that a later process can tell whether it was given the same ones.

A pass of ours is known by its options and by this package's source. A user's pass is known by its code and
by all that the code can reach: its fields, the variables that it closes over, and the globals that it names.
It may also run the evaluator, and so the functions that are registered for custom calls.
If that includes the outside world, such as a file or the environment, the pass has no fingerprint.
"""

import builtins
import dis
import functools
import hashlib
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import NamedTuple

from hlo_transforms.planner import tuning

_OUR_PACKAGES = ("hlo_dialect", "hlo_transforms", "hlo_tools")
_DISTRIBUTIONS = ("hlo-dialect", "xdsl", "numpy", "ml_dtypes", "jax", "jaxlib")
_PURE_PACKAGES = frozenset(
    {*_OUR_PACKAGES, "xdsl", "numpy", "ml_dtypes"}
    | {"abc", "bisect", "builtins", "cmath", "collections", "contextlib", "copy", "copyreg", "dataclasses"}
    | {"enum", "fractions", "functools", "heapq", "itertools", "json", "math", "operator", "re", "string"}
    | {"struct", "types", "typing", "warnings"}
)
"""Their versions say what their functions do, so the walk ends at them."""
_IMPURE_NAMES = frozenset(
    {"open", "input", "eval", "exec", "globals", "__import__"}  # Python's
    | {"random", "load", "loadtxt", "genfromtxt", "fromfile", "memmap"}  # NumPy's
)
"""The parts of those packages that do reach outside."""
_BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__repr__", "__annotations__", "__annotate_func__", "__annotations_cache__"}
    | {"_abc_impl", "__dataclass_fields__", "__dataclass_params__", "__orig_bases__", "__slotnames__"}
)
"""Attributes that Python gives a class, and that say nothing of what a pass does."""
_PLAIN_TYPES = (type(None), type(...), type(NotImplemented), bool, int, float, complex, str, bytes)
_HEAP_TYPE = 1 << 9
"""The flag of a class that Python code has made."""


class Fingerprint(NamedTuple):
    digest: str
    has_users_code: bool


def fingerprint(value: object) -> Fingerprint | None:
    """Equal in two processes only if `value` does the same in both. None if that cannot be known."""
    walk = _Walk()
    tuned = {name: number for name, number in vars(tuning).items() if name.isupper()}  # A user may set them.
    try:
        parts = [_installation(), walk.visit((tuned, value)), *walk.visit_module_attributes()]
        if walk.has_users_code:  # No pass of ours runs a custom call.
            from hlo_dialect.evaluator.kernels.custom_calls import TARGETS

            parts += [walk.visit(sorted(TARGETS.items())), *walk.visit_module_attributes()]
    except (_UnknownError, RecursionError):
        return None
    return Fingerprint(digest_of(parts), walk.has_users_code)


def digest_of(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


@functools.cache
def _installation() -> str:
    """Our source stands for our version, since a checkout changes without a new number."""
    folders = [Path(sys.modules[name].__path__[0]) for name in _OUR_PACKAGES]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    source = hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
    return digest_of([source, sys.version, *map(_version, _DISTRIBUTIONS)])


def _version(distribution: str) -> str | None:
    try:
        return version(distribution)
    except PackageNotFoundError:  # It is imported from a checkout.
        return None


class _UnknownError(Exception):
    """What the value does may depend on something that cannot be digested."""


class _Walk:
    def __init__(self) -> None:
        self.has_users_code = False
        self._seen: dict[int, tuple[object, str]] = {}
        """By identity. Holding the value keeps its `id` from being used again."""
        self._names: set[str] = set()
        """Every text met so far. Code names an attribute as a text, and so do `hasattr` and `match`."""
        self._modules: dict[str, ModuleType] = {}

    def visit(self, value: object) -> str:
        if isinstance(value, str):
            if ("." in value or os.sep in value) and os.path.isfile(value):
                raise _UnknownError  # Even a pass of xDSL's, such as apply-pdl, may read a file.
            self._names.add(value)
        if type(value) in _PLAIN_TYPES:
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, f"cycle to {len(self._seen)}"
            self._seen[id(value)] = value, digest_of(map(self.visit, self._parts(value)))
        return self._seen[id(value)][1]

    def visit_module_attributes(self) -> Iterator[str]:
        """A module can be handed from function to function, so any name in the code may be read from it."""
        done: set[tuple[str, str]] = set()
        while pending := sorted({(m, name) for m in self._modules for name in self._names} - done):
            for module, name in pending:
                if name in (attributes := vars(self._modules[module])):
                    yield self.visit((module, name, attributes[name]))
            done.update(pending)
        reads_any_name = not self._names.isdisjoint({"getattr", "vars", "__dict__", "attrgetter"})
        if self._modules and reads_any_name:
            raise _UnknownError

    def _parts(self, value: object) -> Iterable[object]:
        if value is sys.stdout or value is sys.stderr or value is time.sleep:  # They give a pass no input.
            return ["output"]
        if name := _public_name(value):
            if _IMPURE_NAMES.intersection(name.split(".")):
                raise _UnknownError
            return ["public", name]
        if type(value) in (tuple, list) and isinstance(value, tuple | list):
            return [type(value), *value]
        if type(value) in (set, frozenset) and isinstance(value, set | frozenset):
            return [type(value), *sorted(map(self.visit, sorted(value, key=repr)))]
        match value:
            case ModuleType():
                return self._module_parts(value)
            case FunctionType():
                return self._function_parts(value)
            case CodeType():
                return self._code_parts(value)
            case type():
                attributes = [item for item in vars(value).items() if item[0] not in _BOOKKEEPING]
                return [value.__qualname__, type(value), value.__bases__, *attributes]
            case staticmethod() | classmethod() | functools._lru_cache_wrapper():
                return [type(value).__name__, value.__wrapped__]
            case property():
                return ["property", value.fget, value.fset]
            case functools.cached_property():
                return ["cached property", value.func]
            case re.Pattern():
                return ["pattern", value.pattern, value.flags]
            case Mapping() if type(value).__module__ == "builtins":
                return ["mapping", *value.items()]
            case BuiltinFunctionType() if isinstance(value.__self__, ModuleType):
                raise _UnknownError
        return _pickled_parts(value)

    def _module_parts(self, module: ModuleType) -> Iterable[object]:
        if _IMPURE_NAMES.intersection(module.__name__.split(".")):
            raise _UnknownError
        if not _is_pure(module.__name__):
            if "__getattr__" in vars(module):
                raise _UnknownError
            self._modules[module.__name__] = module
        return ["module", module.__name__]

    def _function_parts(self, function: FunctionType) -> Iterable[object]:
        try:
            closure = [cell.cell_contents for cell in function.__closure__ or ()]
        except ValueError:  # The variable is not yet assigned.
            raise _UnknownError from None
        bound = [closure, function.__defaults__, function.__kwdefaults__, vars(function)]
        code, scope = function.__code__, function.__globals__
        if _is_pure(module := scope.get("__name__", "")):
            return [module, code.co_qualname, code.co_firstlineno, *bound]
        self.has_users_code = True
        names = sorted(set(_operands(code, "LOAD_GLOBAL", "LOAD_NAME")))
        return [code, *bound, *((name, scope.get(name, vars(builtins).get(name))) for name in names)]

    def _code_parts(self, code: CodeType) -> Iterable[object]:
        # `input` is a common attribute. The function of that name is caught among the globals.
        imports_others = not all(map(_is_pure, _operands(code, "IMPORT_NAME")))
        if imports_others or _IMPURE_NAMES.intersection(code.co_names) - {"input"}:
            raise _UnknownError
        signature = code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_varnames
        return [code.co_name, code.co_code, code.co_exceptiontable, code.co_consts, code.co_names, signature]


def _is_pure(module_name: str) -> bool:
    package = module_name.partition(".")[0]
    return package in _PURE_PACKAGES or package in ("_abc", "_functools", "_heapq", "_operator")


def _public_name(value: object) -> str | None:
    """Of a function or class that a pure package holds under that name."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not (isinstance(module, str) and isinstance(name, str) and _is_pure(module)):
        return None
    found = functools.reduce(
        lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules[module]
    )
    is_builtin_type = isinstance(value, type) and module == "builtins" and not value.__flags__ & _HEAP_TYPE
    return f"{module}.{name}" if found is value or is_builtin_type else None


def _operands(code: CodeType, *opcodes: str) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in opcodes)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _operands(constant, *opcodes)


def _pickled_parts(value: object) -> Iterable[object]:
    """What `pickle` would save, and the fields too, since a class may keep some of them from `pickle`."""
    try:
        parts, fields = value.__reduce_ex__(4), object.__getstate__(value)
    except Exception:  # A lock, a file or a generator refuses, each in its own way.
        raise _UnknownError from None
    if isinstance(parts, str):  # It is saved by its name alone.
        if not _is_pure(type(value).__module__):
            raise _UnknownError
        return [type(value), parts]
    return [type(value), fields, *(list(part) if isinstance(part, Iterator) else part for part in parts)]
