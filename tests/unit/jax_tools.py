"""Shared by the tests that use JAX. Importing this skips a file where JAX is missing."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

jax = pytest.importorskip("jax")

from hlo_dialect import ops  # noqa: E402
from hlo_tools.jax import virtual_devices  # noqa: E402
from hlo_transforms import HloPass, rule  # noqa: E402
from hlo_transforms.kit import hlo_ops  # noqa: E402


@rule
def sine_to_cosine(op: ops.Sin, emit):
    """Wrong on purpose, so that a result shows whether the passes ran."""
    return emit(ops.Cos(op.inputs[0]))


def as_pass(function):
    """A pass that calls `function(module)`."""

    class Call(HloPass):
        name = function.__name__

        def run(self, module):
            function(module)
            return True

    return Call()


def find(module, op_type):
    return [op for op in hlo_ops(module) if type(op) is op_type]


def shard_mapped(function):
    spec, mesh = jax.sharding.PartitionSpec("i"), jax.sharding.Mesh(jax.devices()[:1], "i")
    return jax.shard_map(function, mesh=mesh, in_specs=spec, out_specs=spec)


def normal(*dims, seed=0):
    return np.random.default_rng([seed, *dims]).normal(size=dims).astype(np.float32)


def assert_same(got, want, tolerance=1e-4):
    for ours, theirs in zip(jax.tree.leaves(got), jax.tree.leaves(want), strict=True):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        ours, theirs = (np.asarray(x).astype(complex) for x in (ours, theirs))
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance)


def run_in_new_process(script, **environment):
    """For what JAX settles once in a process. The script can import this file."""
    path = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    child = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        env=os.environ | environment | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert child.returncode == 0, child.stderr
    return child.stdout


def on_gpu(arguments, model="h100"):
    """The arguments' shapes on one virtual GPU, to lower a function with."""
    sharding = jax.sharding.NamedSharding(jax.sharding.Mesh(virtual_devices(model), "gpu"), jax.P())
    return jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), arguments)
