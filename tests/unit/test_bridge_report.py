"""`report(compiled)`: marks survive XLA, and their costs agree with the difference to the plain program."""

import json

import pytest
from jax_tools import jax

from hlo_tools.jax import compile, report

jnp = jax.numpy


def lowered_gradient(loss, *dims):
    return jax.jit(jax.grad(loss)).lower(*(jax.ShapeDtypeStruct(each, "float32") for each in dims))


def traded(fields):
    return {(row["how"], row["source"]["code"]): row["flops"] for row in fields["traded"]["lines"]}


def compared(lowered, **options):
    compiled = compile(lowered, **options)
    fields = json.loads(report(compiled, lowered.compile()).as_json())
    assert fields["temporary_bytes"] == compiled.memory_analysis().temp_size_in_bytes
    assert not traded(fields["before"])
    assert fields["recomputed_flops"] == pytest.approx(
        fields["flops"] - fields["before"]["flops"], abs=0.02 * fields["flops"]
    )
    return fields


def layer(x, w):
    product = x @ w
    return jnp.sin(product), None


@pytest.mark.slow
def test_a_checkpointed_scan():
    lowered = lowered_gradient(lambda w, x: jax.lax.scan(layer, x, w)[0].sum(), (36, 64, 64), (512, 64))
    fields = compared(lowered, early_passes="hlo-checkpoint-scans{memory-limit=2MiB}")
    assert traded(fields)["replayed", "product = x @ w"] > 24 * 2 * 512 * 64 * 64


@pytest.mark.slow
def test_recomputation_before_xla():
    pytest.importorskip("jax", minversion="0.11.1")  # On CPU, jax 0.10.2 merges ops across a barrier.

    def loss(weights, x):
        for n in range(len(weights)):
            x, _ = layer(x, weights[n])
        return x.sum()

    fields = compared(lowered_gradient(loss, (8, 64, 64), (2048, 64)), early_passes="hlo-minimize-memory")
    assert traded(fields)["recomputed", "product = x @ w"] >= 2 * 2048 * 64 * 64


def test_chunks_that_the_backward_pass_computes_again():
    def loss(x):
        scores = jnp.tanh(x @ x.T)
        return jnp.var(scores @ x)

    fields = compared(lowered_gradient(loss, (1024, 8)), early_passes="hlo-chunk{max-bytes=300000}")
    assert {(how, "scores = jnp.tanh(x @ x.T)") for how in ("chunked", "recomputed")} <= traded(fields).keys()


def test_plain_jit_with_layers_from_scopes_and_from_classes(tmp_path):
    class Inner:
        def __call__(self, x):
            return jnp.sin(x @ x)

    def loss(x):
        with jax.named_scope("first"):
            x = jax.checkpoint(lambda x: jnp.sin(x @ x))(x)
        return Inner()(x).sum()

    shown = report(lowered_gradient(loss, (64, 64)).compile())
    fields = json.loads(shown.as_json())
    assert {"first", "Inner"} <= {row["layer"] for row in fields["work"]["layers"]}
    assert [(row["how"], row["layer"]) for row in fields["traded"]["layers"]] == [("jax_checkpoint", "first")]
    assert "recomputed by jax.checkpoint" in str(shown) and "By layer" in str(shown)
    shown.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().startswith("<!DOCTYPE html>")


def test_a_lowering_is_refused():
    with pytest.raises(TypeError, match=r"\.compile\(\), but got a Lowered"):
        report(lowered_gradient(jnp.sum, (4,)))
