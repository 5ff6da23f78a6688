"""Plain, checkpointed and planned steps on the device at hand: python benchmarks/device.py [WORKLOADS_DIR]

Prints each step's loss, peak memory and time beside XLA's figure and our estimates. The exit status is 1 if
a planned step's values differ from the plain step's. It runs a transformer, unrolled and scanned, or else
the training steps in WORKLOADS_DIR/models.py. With `--virtual h100` it only compiles, for that GPU.

A device reports one peak for the whole process, and XLA's autotuner adds to it. So each step is compiled in
one process and run in another.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import serialize_executable

from hlo_dialect import entry_computation, parse_hlo
from hlo_tools.jax import compile as compile_with_passes
from hlo_tools.jax import virtual_devices
from hlo_tools.jax.lowerings import backend_name
from hlo_tools.jax.memory_limits import total_bytes
from hlo_transforms.analysis import assign_buffers
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.backends import set_backend

STYLES = ("plain", "checkpoint", "planned")
TIMED_STEPS = 5
MOST_ERROR = 1e-3
"""Or twice that of the checkpointed step, where the device's products round more coarsely."""
MIB = 2**20

Build = Callable[..., tuple[Any, tuple[Any, ...]]]
"""From a wrapper for layers to a jitted step and its abstract arguments: weights, state and the batch."""


def transformer(wrap: Callable[..., Any], batch: int, scan: bool) -> tuple[Any, tuple[Any, ...]]:
    layers, tokens, width, heads = 6, 512, 256, 8

    @wrap
    def block(x: jax.Array, p: dict[str, jax.Array]) -> jax.Array:
        q, k, v = jnp.split((jax.nn.standardize(x) @ p["qkv"]).reshape(batch, tokens, heads, -1), 3, -1)
        x += jax.nn.dot_product_attention(q, k, v, is_causal=True).reshape(x.shape) @ p["out"]
        return x + jax.nn.gelu(jax.nn.standardize(x) @ p["up"]) @ p["down"]

    def loss(weights: Any, x: jax.Array) -> jax.Array:
        if scan:
            x, _ = jax.lax.scan(lambda x, p: (block(x, p), None), x, weights)
        else:
            for p in weights:
                x = block(x, p)
        return jnp.mean(x**2)

    def step(weights: Any, momentum: Any, x: jax.Array) -> Any:
        value, gradients = jax.value_and_grad(loss)(weights, x)
        momentum = jax.tree.map(lambda old, new: 0.9 * old + new, momentum, gradients)
        return jax.tree.map(lambda weight, push: weight - 1e-3 * push, weights, momentum), momentum, value

    sizes = {"qkv": (1, 3), "out": (1, 1), "up": (1, 4), "down": (4, 1)}
    layer = {
        name: jax.ShapeDtypeStruct((layers,) * scan + (rows * width, columns * width), jnp.float32)
        for name, (rows, columns) in sizes.items()
    }
    weights = layer if scan else [layer] * layers
    x = jax.ShapeDtypeStruct((batch, tokens, width), jnp.float32)
    return jax.jit(step, donate_argnums=(0, 1)), (weights, weights, x)


def workloads(options: argparse.Namespace) -> dict[str, Build]:
    if options.workloads:
        sys.path.append(options.workloads)
        return import_module("models").WORKLOADS
    return {
        "transformer": partial(transformer, batch=options.batch, scan=False),
        "transformer_scan": partial(transformer, batch=options.batch, scan=True),
    }


class Compilation(NamedTuple):
    device: str
    temporary_bytes: int
    total_bytes: int
    estimated_temporary_bytes: int
    estimated_seconds: float
    arguments: Any
    executable: Any
    """Serialized, or None for a virtual device."""


class Run(NamedTuple):
    peak_bytes: int
    seconds: float
    loss: float
    state: list[np.ndarray]
    """The optimizer's after one step from zero, so it shows the gradients."""


def compile_step(options: argparse.Namespace, name: str, style: str) -> Compilation:
    step, arguments = workloads(options)[name](jax.checkpoint if style == "checkpoint" else lambda f: f)
    device = virtual_devices(options.virtual)[0] if options.virtual else jax.devices()[0]
    sharding = jax.NamedSharding(jax.sharding.Mesh([device], "device"), jax.P())
    lowered = step.lower(*jax.tree.map(lambda spec: spec.update(sharding=sharding), arguments))
    compiled = compile_with_passes(lowered, "hlo-minimize-memory" if style == "planned" else ())
    (interface, temporaries), module = total_bytes(compiled), parse_hlo(compiled.as_text())
    set_backend(module, backend_name(lowered))
    return Compilation(
        device.device_kind,
        temporaries,
        interface + temporaries,
        assign_buffers(module).temporary_bytes,
        Costs().seconds_of_computation(entry_computation(module)),
        arguments,
        None if options.virtual else serialize_executable.serialize(compiled),
    )


def run_step(compilation: Compilation) -> Run:
    device = jax.devices()[0]
    step = serialize_executable.deserialize_and_load(*compilation.executable, execution_devices=[device])
    before = peak_bytes(device)
    weights, state, *batch = jax.device_put(seeded(compilation.arguments), device)
    weights, state, loss = jax.block_until_ready(step(weights, state, *batch))
    peak, first_state = peak_bytes(device) - before, [np.array(leaf) for leaf in jax.tree.leaves(state)]
    times: list[float] = []
    for _ in range(TIMED_STEPS):
        start = time.perf_counter()
        weights, state, _ = jax.block_until_ready(step(weights, state, *batch))
        times.append(time.perf_counter() - start)
    return Run(peak, statistics.median(times), float(loss), first_state)


def peak_bytes(device: Any) -> int:
    """A CPU has no figures of its own, so there it is the resident memory of the process."""
    if stats := device.memory_stats():
        return stats["peak_bytes_in_use"]
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def seeded(arguments: Any) -> Any:
    """Random weights and data, and the optimizer's state at zero."""
    rng = np.random.default_rng(0)

    def fill(spec: Any, is_weight: bool) -> np.ndarray:
        if np.issubdtype(spec.dtype, np.integer):
            return rng.integers(0, 8, spec.shape, spec.dtype)
        scale = spec.shape[-2:][0] ** -0.5 / (3 if spec.ndim == 4 else 1) if is_weight else 1
        return (rng.standard_normal(spec.shape, np.float32) * scale).astype(spec.dtype)

    weights, state, *batch = arguments
    return (
        jax.tree.map(partial(fill, is_weight=True), weights),
        jax.tree.map(lambda spec: np.zeros(spec.shape, spec.dtype), state),
        *jax.tree.map(partial(fill, is_weight=False), batch),
    )


def error(run: Run, plain: Run) -> float:
    """The largest relative error of the loss or of an array of the state, by their norms."""
    pairs = zip([run.loss, *run.state], [plain.loss, *plain.state], strict=True)
    return float(np.max([np.linalg.norm(got - want) / (np.linalg.norm(want) or 1) for got, want in pairs]))


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(options: argparse.Namespace, name: str) -> bool:
    """Prints a row for each style. Returns whether the planned step's values are right."""
    runs: dict[str, Run] = {}
    for style in STYLES:
        made = in_new_process(compile_step, options, name, style)
        sizes = made.temporary_bytes, made.estimated_temporary_bytes, made.total_bytes
        measured = ["not run"] * 4
        if made.executable:
            run = runs[style] = in_new_process(run_step, made)
            measured = [f"{run.peak_bytes / MIB:.0f}", f"{run.seconds * 1e3:.1f}", f"{run.loss:.6g}"]
            measured.append(f"{error(run, runs['plain']):.0e}")
        cells = [name, style, made.device, *(f"{size / MIB:.0f}" for size in sizes), measured[0]]
        print(f"| {' | '.join([*cells, f'{made.estimated_seconds * 1e3:.1f}', *measured[1:]])} |", flush=True)
    if not runs:
        return True
    by_hand, planned = (error(runs[style], runs["plain"]) for style in ("checkpoint", "planned"))
    return planned <= max(MOST_ERROR, 2 * by_hand)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", nargs="?", help="a folder with a models.py that has WORKLOADS")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the models to run")
    parser.add_argument("--batch", type=int, default=2, help="the transformer's; try 128 on a GPU")
    parser.add_argument("--virtual", metavar="MODEL", help="compile for a virtual GPU, such as h100")
    options = parser.parse_args()
    every = list(workloads(options))
    if unknown := set(options.only or ()) - set(every):
        parser.error(f"there is no model {unknown.pop()}; choose from {', '.join(every)}")
    print(f"jax {jax.__version__}\n")
    print(
        "| model | step | device | XLA's temporaries, MiB | our estimate | XLA's total, MiB | measured peak "
        "| estimated time, ms | measured time | loss | error |"
    )
    print("|---" * 11 + "|")
    wrong = [name for name in options.only or every if not measure(options, name)]
    if wrong:
        sys.exit(f"the planned step's values are wrong for {', '.join(wrong)}")


if __name__ == "__main__":
    main()
