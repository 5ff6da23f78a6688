"""The buffer model of the GPU back end, against XLA's GPU compiler and on small modules."""

import json

import numpy as np
import pytest
from bridge_tools import jax, on_gpu

from hlo_dialect import entry_computation, parse_hlo, platform_of, print_hlo, verify
from hlo_dialect.ops import AsyncStart
from hlo_tools.jax import compile, virtual_devices
from hlo_tools.view.command import main as view
from hlo_transforms.analysis import assign_buffers, can_share, find_hazards, in_place_writes
from hlo_transforms.analysis.holders import arguments_of, temporaries_at_peak
from hlo_transforms.backends import set_backend

jnp = jax.numpy
CUBLAS = {"xla_gpu_enable_triton_gemm": False}
ALIGNMENT = 256
"""Which tuple's table XLA puts last in the heap is not modelled, so the padding at the end may differ."""


def f32(*dims):
    return jax.ShapeDtypeStruct(dims, "float32")


def layer(x, w):
    h = x @ w
    return x + jnp.tanh(h - h.mean(-1, keepdims=True))


def training_step(layer):
    def loss(weights, x):
        return (jax.lax.scan(lambda x, w: (layer(x, w), None), x, weights)[0] ** 2).sum()

    return jax.jit(lambda weights, x: weights - jax.grad(loss)(weights, x), donate_argnums=0)


def check_against_xla(compiled):
    module, xla = parse_hlo(compiled.as_text()), compiled.memory_analysis()
    verify(module)
    ours = assign_buffers(module)
    assert (platform_of(module), find_hazards(module)) == ("gpu", [])
    assert abs(ours.temporary_bytes - xla.temp_size_in_bytes) < ALIGNMENT
    assert ours.host_temporary_bytes == xla.host_temp_size_in_bytes
    assert (ours.argument_bytes, ours.aliased_bytes) == (xla.argument_size_in_bytes, xla.alias_size_in_bytes)
    return ours


def test_a_scan_that_offloads_to_the_host():
    policy = jax.checkpoint_policies.offload_dot_with_no_batch_dims("device", "pinned_host")
    step = training_step(jax.checkpoint(layer, policy=policy))
    compiled = step.lower(*on_gpu((f32(3, 256, 256), f32(1024, 256)))).compile(CUBLAS)
    assert check_against_xla(compiled).host_temporary_bytes


@pytest.mark.slow
def test_a_sharded_scan_that_has_been_through_the_bridge():
    mesh = jax.sharding.Mesh(np.reshape(virtual_devices("h100", 4), (2, 2)), ("data", "model"))
    weights, x = (
        jax.ShapeDtypeStruct(dims, "float32", sharding=jax.NamedSharding(mesh, spec))
        for dims, spec in [((3, 512, 512), jax.P(None, "data", "model")), ((4096, 512), jax.P("data"))]
    )
    compiled = compile(training_step(layer).lower(weights, x), "dce", CUBLAS)
    assert any(type(op) is AsyncStart for op in check_against_xla(compiled).schedule)


def fusion(body, shape, platform="gpu", kind="kLoop"):
    module = parse_hlo(f"""
        add {{ ROOT s = f32[] add(f32[] parameter(0), f32[] parameter(1)) }}
        body {{ p = f32[8,8] parameter(0) {body} }}
        ENTRY e {{ x = f32[8,8] parameter(0) ROOT f = {shape} fusion(x), kind={kind}, calls=body }}""")
    set_backend(module, platform)
    return entry_computation(module).root.owner


@pytest.mark.parametrize(
    ("body", "shape", "shares"),
    [
        ("b = f32[64] bitcast(p) n = f32[64] negate(b)", "f32[64]", True),
        ("c = s32[8,8] convert(p)", "s32[8,8]", True),
        ("c = f16[8,8] convert(p)", "f16[8,8]", False),
        ("t = f32[8,8] transpose(p), dimensions={1,0} a = f32[8,8] add(t, p)", "f32[8,8]", False),
    ],
)
def test_a_fusion_takes_an_operand_that_it_reads_in_order(body, shape, shares):
    on_a_gpu, on_a_cpu = fusion(body, shape), fusion(body, shape, "cpu")
    assert can_share(on_a_gpu, on_a_gpu.inputs[0]) == shares
    assert not can_share(on_a_cpu, on_a_cpu.inputs[0])


def test_only_a_gpu_updates_in_place_through_a_reshape():
    body = """r = f32[64] reshape(p)
              d = f32[64] dynamic-update-slice(r, f32[1] constant({1}), s32[] constant(0))"""
    assert in_place_writes(fusion(body, "f32[64]")) == {(): (0, ())}
    assert in_place_writes(fusion(body, "f32[64]", "cpu")) == {}


ALL_REDUCE = """HloModule m, is_scheduled=true
add { ROOT s = f32[] add(f32[] parameter(0), f32[] parameter(1)) }
ENTRY e { x = f32[256] parameter(0)
          a = f32[256] negate(x)
          s = ((f32[256]), f32[256]) all-reduce-start(a), to_apply=add,
              output_to_operand_aliasing={{1}: (0, {})}
          d = f32[256] all-reduce-done(s)
          ROOT r = f32[1] slice(d), slice={[0:1]} }"""


def test_an_asynchronous_all_reduce_works_in_place_and_goes_back_to_xla():
    module = parse_hlo(ALL_REDUCE)
    set_backend(module, "gpu")
    verify(module)
    assert not find_hazards(module)
    assert assign_buffers(module).temporary_bytes < 2 * 1024
    assert (
        "all-reduce-start"
        in pytest.importorskip("jaxlib._hlo").hlo_module_from_text(print_hlo(module)).to_string()
    )


SPACES = """HloModule m, is_scheduled=true
ENTRY e { x = f32[256] parameter(0)
          on_host = f32[256]{0:S(5)} copy(x)
          apart = f32[256]{0:S(1)} copy(on_host)
          part = f32[2]{0:S(1)} slice(apart), slice={[0:2]}
          back = f32[2] copy(part)
          wide = f32[256,2] broadcast(back), dimensions={1}
          ROOT r = f32[1,1] slice(wide), slice={[0:1], [0:1]} }"""


@pytest.mark.parametrize(
    ("platform", "device_bytes"), [("cpu", 2056 + 1032), ("tpu", 2056 + 1032), ("gpu", 2056)]
)
def test_memory_spaces_in_a_report(platform, device_bytes, tmp_path, capsys):
    (path := tmp_path / "m.hlo").write_text(SPACES)
    view([str(path), "--json", "--platform", platform])
    report = json.loads(capsys.readouterr().out)
    assert (report["temporary_bytes"], report["host_temporary_bytes"]) == (device_bytes, 1024)
    assert any("not modelled" in note for note in report["notes"]) == (platform == "tpu")


def test_what_lies_on_the_host_holds_no_memory_of_the_device():
    text = """HloModule m, is_scheduled=true
    ENTRY e { x = f32[256] parameter(0)  far = f32[256]{0:S(5)} parameter(1)
              parked = f32[256]{0:S(5)} copy(x)
              wide = f32[256,2] broadcast(x), dimensions={0}
              cut = f32[1,1] slice(wide), slice={[0:1], [0:1]}
              ROOT r = tuple(cut, f32[256] copy(parked), f32[256] copy(far)) }"""
    assignment = assign_buffers(parse_hlo(text))
    assert [each.op.hlo_name for each in temporaries_at_peak(assignment)] == ["wide"]
    assert [each.op.hlo_name for each in arguments_of(assignment)] == ["x"]
