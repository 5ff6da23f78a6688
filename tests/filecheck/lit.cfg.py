"""Configures lit: `lit tests/filecheck` runs every .mlir and .hlo file here."""

# ruff: noqa: F821

import os
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import lit.formats

config.name = "hlo-dialect"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".hlo"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(Path(tempfile.gettempdir()) / "hlo-dialect-lit")
config.environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
# The arrays here are small, and in each process NumPy's idle threads would spin on the other tests' cores.
config.environment["OPENBLAS_NUM_THREADS"] = "1"
config.substitutions.append(("%python", sys.executable))

if find_spec("jaxlib"):
    config.available_features.add("jax")

# Debian puts mlir-opt-22 on PATH, as a link to a folder that holds the tools under their plain names.
if mlir_runner := shutil.which("mlir-runner-22") or shutil.which("mlir-runner"):
    config.available_features.add("mlir")
    config.environment["PATH"] += os.pathsep + str(Path(mlir_runner).resolve().parent)
    comparer = Path(__file__).parents[1] / "unit" / "mlir_tools.py"
    config.substitutions.append(("%compare-with-mlir", f'"{sys.executable}" "{comparer}"'))
