"""What planning says inside JAX: progress on a terminal, and one line at the end."""

import re
import sys

import pytest
from bridge_tools import jax, normal

from hlo_tools.jax import compile
from hlo_transforms.sizes import format_bytes

LINE = re.compile(
    r"jit_loss: memory (.+?B)( \(estimated\))? -> (.+?B),.* an estimated (.+) times the FLOPs and .+ time\n"
)


def loss(x):
    return (jax.numpy.tanh(x @ x.T) @ x).sum()


def total(compiled):
    memory = compiled.memory_analysis()
    return format_bytes(
        memory.argument_size_in_bytes + memory.output_size_in_bytes + memory.temp_size_in_bytes
    )


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"memory_limit": "512KiB"}, {"passes": "hlo-minimize-memory"}])
def test_progress_ends_in_one_line(options, capsys, monkeypatch):
    lowered = jax.jit(jax.grad(loss)).lower(normal(512, 8))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    compiled = compile(lowered, **options)
    _, *progress, last = capsys.readouterr().err.split("\r\x1b[K")
    assert "jit_loss: XLA is compiling" in progress and "\n" not in "".join(progress)
    before, is_estimate, after, flops = LINE.fullmatch(last).groups()
    assert after == total(compiled) and 1 <= float(flops) < 1.5
    assert is_estimate or before == total(lowered.compile())


def test_the_cost_counts_recomputation_after_xla(capsys):
    def loss(weights, x):
        for weight in weights:
            x = jax.numpy.tanh(x @ weight)
        return x.sum()

    lowered = jax.jit(jax.grad(loss)).lower([normal(32, 32)] * 5, normal(1024, 32))
    compiled = compile(lowered, "hlo-minimize-memory{chunk=false}")
    flops = compiled.cost_analysis()["flops"] / lowered.compile().cost_analysis()["flops"]
    assert flops > 1.05
    assert float(LINE.fullmatch(capsys.readouterr().err)[4]) == pytest.approx(flops, abs=0.03)


def test_a_log_gets_the_line_alone_and_other_passes_say_nothing(capsys):
    lowered = jax.jit(loss).lower(normal(8, 8))
    compile(lowered, "dce")
    size = total(compile(lowered, memory_limit="1MiB"))
    line = f"jit_loss: memory {size} -> {size}, within the limit of 1.0 MiB, at no cost: it fits as it is\n"
    assert capsys.readouterr().err == line
