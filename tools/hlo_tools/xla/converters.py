"""jaxlib's converters as functions from bytes to bytes.

XLA's C++ aborts on some bad input, so what comes from a user's file is converted in a child process:
this file run as a script, which imports little and so starts quickly.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType

Converter = Callable[[bytes], bytes]
Runner = Callable[[Converter, bytes], bytes]

_REFUSED = 3


def _hlo() -> ModuleType:
    return import_module("jaxlib._hlo")


def _mlir() -> ModuleType:
    return import_module("jaxlib._jax").mlir


def proto_to_text(proto: bytes) -> bytes:
    options = _hlo().HloPrintOptions()
    options.print_large_constants = True
    return _hlo().HloModule.from_serialized_hlo_module_proto(proto).to_string(options).encode()


def text_to_proto(text: bytes) -> bytes:
    return _hlo().hlo_module_from_text(text.decode()).as_serialized_hlo_module_proto()


def stablehlo_to_proto(mlir: bytes) -> bytes:
    convert = partial(_mlir().mlir_module_to_xla_computation, use_tuple_args=False, return_tuple=False)
    try:
        computation = convert(mlir)
    except (RuntimeError, ValueError):  # Tried second, since it imports all of JAX.
        from hlo_tools.xla.foreign_stablehlo import normalized

        computation = convert(normalized(mlir))
    return computation.as_serialized_hlo_module_proto()


def proto_to_stablehlo(proto: bytes) -> bytes:
    """The few ops that StableHLO lacks become its standard custom calls, such as `@mhlo.erf`."""
    from jax.extend.mlir import ir
    from jax.interpreters.mlir import make_ir_context

    mixed = _mlir().xla_computation_to_mlir_module(_hlo().XlaComputation(proto))
    with make_ir_context():
        return str(ir.Module.parse(_mlir().mhlo_to_stablehlo(mixed.encode()))).encode()


def proto_to_mlir(proto: bytes) -> bytes:
    """Bytecode with source locations. The few ops that StableHLO lacks are in the MHLO dialect."""
    return _mlir().hlo_to_stablehlo(proto)


def mhlo_to_stablehlo(mlir: bytes) -> bytes:
    return _mlir().mhlo_to_stablehlo(mlir)


class ConversionError(Exception):
    """Why the input was refused, or what jaxlib said before it aborted."""


def in_this_process(converter: Converter, data: bytes) -> bytes:
    try:
        return converter(data)
    except (RuntimeError, ValueError) as error:
        raise ConversionError(str(error)) from None


def in_child_process(converter: Converter, data: bytes) -> bytes:
    # -P keeps this file's folder off the child's import path.
    command = [sys.executable, "-P", __file__, converter.__name__]
    # jaxlib imports NumPy, whose threads would spin while they wait for work that never comes.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.run(command, input=data, capture_output=True, check=False, env=environment)
    if child.returncode == 0:
        return child.stdout
    if child.returncode == _REFUSED:
        raise ConversionError(child.stdout.decode(errors="replace"))
    log = child.stderr.decode(errors="replace").splitlines()
    fatal = [line.partition("] ")[2] for line in log if line.startswith("F") and "] " in line]
    raise ConversionError(": ".join(["jaxlib crashed", *(fatal[:1] or log[-1:])]))


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(in_this_process(globals()[sys.argv[1]], sys.stdin.buffer.read()))
    except ConversionError as refusal:
        sys.stdout.buffer.write(str(refusal).encode(errors="replace"))
        sys.exit(_REFUSED)
