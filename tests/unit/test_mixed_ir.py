"""HLO among other dialects: the plug-in, our passes in foreign regions, and xDSL's passes on HLO."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hlo_snippets import ON_ONE_DEVICE, with_options
from hypothesis import HealthCheck, given, settings
from mlir_tools import TO_LLVM, TOOLS, runtime_option, tool
from random_modules import modules
from xdsl.dialects import func, scf, tensor
from xdsl.ir import Block, Region
from xdsl.rewriter import Rewriter
from xdsl.universe import Universe

from hlo_dialect import entry_computation, ops, parse_hlo, parse_mlir, print_mlir, shape_of, verify
from hlo_transforms import run_passes
from hlo_transforms.equivalence import Baseline
from hlo_transforms.registry import ALL_PASSES, PASSES, unique_name

MIXED = Path(__file__).parents[1] / "filecheck" / "compose" / "Inputs" / "mixed.mlir"
XDSL_PASSES = ["xdsl-dce", "xdsl-cse", "canonicalize"]
seeded = settings(max_examples=8, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def test_xdsl_knows_every_pass_by_its_own_name():
    available = Universe.get_multiverse().all_passes
    for name, load in ALL_PASSES.items():
        assert available[unique_name(name)]() is load()
        assert load().name == unique_name(name)


def test_xdsl_opt_starts_without_the_dialect_or_numpy():
    script = """
import sys
from xdsl.xdsl_opt_main import xDSLOptMain
xDSLOptMain(args=[]).run()
print(sorted(name for name in sys.modules if name.startswith(("hlo_", "numpy", "jax"))))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], input="builtin.module {}", capture_output=True, text=True, check=True
    )
    loaded = ["hlo_tools", "hlo_tools.universe", "hlo_transforms", "hlo_transforms.registry"]
    assert done.stdout.splitlines()[-1] == str(loaded)


@pytest.mark.parametrize("name", [*PASSES, *XDSL_PASSES, "licm"])
def test_pass_keeps_the_result_of_mixed_ir(name):
    module = parse_mlir(MIXED.read_text())
    run_passes(module, with_options(name))
    verify(module)
    check_result_of_mixed_ir(print_mlir(module))


@cache  # Most passes leave the same text.
def check_result_of_mixed_ir(text):
    module = parse_mlir(text)
    run_passes(module, "convert-hlo-to-linalg")
    module.verify()
    assert "hlo." not in print_mlir(module)
    if TOOLS:
        program = tool("mlir-opt", *TO_LLVM, input=print_mlir(module).encode())
        assert float(tool("mlir-runner", runtime_option(), input=program)) == 682


def move_into_function(module):
    """The entry becomes an scf region within a func.func, with a foreign op after every fifth of its own."""
    entry = entry_computation(module)
    parameters, root = entry.parameters(), entry.root
    outer, inner = Block(arg_types=[op.result.type for op in parameters]), Block()
    for number, op in enumerate(entry.all_ops()):
        op.detach()
        if type(op) is ops.Root:
            inner.add_op(scf.YieldOp(*op.operands))
            op.erase()
        elif type(op) is not ops.Parameter:
            inner.add_op(op)
            if number % 5 == 0 and isinstance(op, ops.HloOp) and op.shape.is_array:
                inner.add_op(cast := tensor.CastOp(op.result, op.result.type))
                op.result.replace_uses_with_if(
                    cast.dest, lambda use: type(use.operation) not in (ops.Control, tensor.CastOp)
                )
    for op, argument in zip(parameters, outer.args):
        op.result.replace_all_uses_with(argument)
    outer.add_op(region := scf.ExecuteRegionOp([root.type], Region(inner)))
    outer.add_op(func.ReturnOp(*region.results))
    Rewriter.replace_op(entry, func.FuncOp("outside", (outer.arg_types, [root.type]), Region(outer)))


def move_back(module):
    (function,) = (op for op in module.ops if isinstance(op, func.FuncOp))
    body = []
    for argument in function.args:
        body.append(ops.Parameter(len(body), shape_of(argument)))
        argument.replace_all_uses_with(body[-1].result)
    for op in list(function.walk(region_first=True))[:-2]:
        if isinstance(op, tensor.CastOp):
            Rewriter.replace_op(op, [], [op.source])
        elif isinstance(op, scf.ExecuteRegionOp):
            Rewriter.replace_op(op, [], list(op.region.block.last_op.operands))
        elif not isinstance(op, scf.YieldOp):
            op.detach()
            body.append(op)
    root = function.get_return_op().operands[0]
    Rewriter.replace_op(function, ops.Computation("outside", body, root, is_entry=True))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*ON_ONE_DEVICE, *XDSL_PASSES])
@seeded
@given(text=modules())
def test_pass_keeps_random_hlo_equal_within_foreign_regions(name, text):
    module = parse_hlo(text)
    move_into_function(module)
    if run_passes(module, with_options(name)):
        verify(module)
        move_back(module)
        Baseline(parse_hlo(text)).check(module, name)


@pytest.mark.slow
@pytest.mark.parametrize("name", XDSL_PASSES)
@seeded
@given(text=modules())
def test_xdsl_pass_keeps_random_modules_valid_and_equal(name, text):
    module = parse_hlo(text)
    run_passes(module, name)
    verify(module)
    Baseline(parse_hlo(text)).check(module, name)
