"""Modules that run on several replicas and partitions."""

import numpy as np
import pytest

from hlo_dialect import HloError, ops, parse_hlo, parse_mlir, verify
from hlo_dialect.evaluator import evaluate_on_devices
from hlo_dialect.topology import Topology
from hlo_tools.run import main as hlo_run
from hlo_transforms import rule
from hlo_transforms.equivalence import NotEquivalentError, check_equivalence

CALLEES = """
add { a = s32[] parameter(0)  b = s32[] parameter(1)  c = s32[] add(a, b) }
total { a = s32[] parameter(0)  b = s32[] all-reduce(a), to_apply=add }
swap { a = s32[] parameter(0)  b = s32[] collective-permute(a), source_target_pairs={{0,1},{1,0}} }
stay { a = s32[] parameter(0) }
"""


def text_of(body, header=""):
    return f"HloModule m{header and ', '}{header} {CALLEES} ENTRY e {{ x = s32[] parameter(0)  {body} }}"


def run(body, header="", devices=4):
    verify(module := parse_hlo(text_of(body, header)))
    return np.array(evaluate_on_devices(module, [[10**n] for n in range(devices)])).tolist()


@pytest.mark.slow
def test_collectives_and_a_sharded_step_agree_with_jax_on_host_devices():
    bridge_tools = pytest.importorskip("bridge_tools")
    script = """
        import jax, numpy as np
        from bridge_tools import assert_same, normal
        from hlo_dialect import parse_hlo
        from hlo_dialect.evaluator import evaluate_on_devices
        jax.config.update("jax_num_cpu_devices", 8)
        lax, P = jax.lax, jax.P
        mesh = jax.sharding.Mesh(np.reshape(jax.devices(), (2, 4)), ("a", "b"))

        def by_device(values):
            shards = [{s.device: s.data for s in x.addressable_shards} for x in jax.tree.leaves(values)]
            return [tuple(each[device] for each in shards) for device in mesh.devices.flat]

        def check(function, *arguments):
            placed = [jax.device_put(x, jax.NamedSharding(mesh, spec)) for x, spec in arguments]
            compiled = jax.jit(function).lower(*placed).compile()
            module = parse_hlo(compiled.as_text())
            assert_same(evaluate_on_devices(module, by_device(placed)), by_device(compiled(*placed)))
            print(*sorted({op.name for op in module.walk()}))

        @jax.shard_map(mesh=mesh, in_specs=P(("a", "b")), out_specs=P(("a", "b")), check_vma=False)
        def by_hand(x):
            ring = [(i, (i + 1) % 4) for i in range(4)]
            return (
                lax.psum(x, "a") + lax.pmax(x, "b") * lax.axis_index("b"),
                lax.all_gather(x, "b", axis=1, tiled=True),
                lax.psum_scatter(x, ("b", "a"), scatter_dimension=1, tiled=True),
                lax.all_to_all(x, "b", 0, 1, tiled=True),
                lax.ppermute(x, "b", [(0, 2), (1, 0)]),
                lax.fori_loop(0, 3, lambda _, y: lax.ppermute(y, "b", ring) * 2 + x, x),
            )

        def step(w, x):
            return jax.value_and_grad(lambda w: jax.nn.softmax((x @ w).T @ x)[:, ::-1].std())(w)

        check(by_hand, (normal(32, 8), P(("a", "b"))))
        check(step, (normal(8, 16), P("b", "a")), (normal(16, 8), P("a", "b")))
    """
    by_hand, step = bridge_tools.run_in_new_process(script).splitlines()
    for name in [
        "all_reduce",
        "all_gather",
        "reduce_scatter",
        "all_to_all",
        "collective_permute",
        "partition_id",
    ]:
        assert f"hlo.{name}" in by_hand
    assert "hlo.all_reduce" in step


@pytest.mark.parametrize(
    ("attributes", "want"),
    [
        ("replica_groups={}", [101, 1010, 101, 1010]),
        ("replica_groups={{0},{1}}, channel_id=1", [11, 11, 1100, 1100]),
        ("channel_id=1", [1111] * 4),
        ("replica_groups={{0,3},{1,2}}, channel_id=1, use_global_device_ids=true", [1001, 110, 110, 1001]),
    ],
)
def test_what_the_ids_in_a_group_name(attributes, want):
    assert (
        run(f"r = s32[] all-reduce(x), to_apply=add, {attributes}", "replica_count=2, num_partitions=2")
        == want
    )


@pytest.mark.parametrize(
    ("groups", "want"),
    [
        ("[2,2]<=[2,2]T(1,0)", ((0, 2), (1, 3))),
        ("mesh['a'=2,'b'=2] {'b','a'}", ((0, 2, 1, 3),)),
        ("mesh['a'=4] {'a':(1)2}", ((0, 2), (1, 3))),
        ("mesh['a'=2,'b'=2], device_ids=(3,1,2,0) {'a'}", ((3, 2), (1, 0))),
        ("mesh['a'=2,'b'=2], device_ids=([2,2]T(1,0)) {'b'}", ((0, 2), (1, 3))),
    ],
)
def test_short_forms_of_groups(groups, want):
    module = parse_hlo(text_of(f"r = s32[] all-reduce(x), to_apply=add, replica_groups={groups}"))
    assert [op for op in module.walk() if type(op) is ops.AllReduce][-1].listed_groups() == want
    assert Topology.of(module) == (4, 1)


def test_roots_and_asynchronous_forms():
    assert run("r = s32[] collective-broadcast(x), replica_groups={{3,0}}") == [1000, 0, 0, 1000]
    assert run("r = s32[] collective-reduce(x), replica_groups={{1,0},{2,3}}, to_apply=add") == [
        0,
        11,
        1100,
        0,
    ]
    assert run("s = ((s32[]), s32[]) async-start(x), calls=total  r = s32[] async-done(s)") == [1111] * 4
    start = "v = s32[1] reshape(x)  s = (s32[1], s32[2]) all-gather-start(v), dimensions={0}"
    assert run(f"{start}  r = s32[2] all-gather-done(s)", devices=2) == [[1, 10]] * 2


def test_a_ragged_all_to_all():
    module = parse_hlo("""ENTRY e {
      x = s32[3] parameter(0)  reads = s32[2] parameter(1)  counts = s32[2] parameter(2)
      writes = s32[2] parameter(3)  received = s32[2] parameter(4)  old = s32[4] constant({9, 9, 9, 9})
      r = s32[4] ragged-all-to-all(x, old, reads, counts, writes, received), replica_groups={{0,1}} }""")
    arguments = [([1, 2, 2], [0, 1], [1, 2], [0, 0], [1, 1]), ([3, 4, 0], [0, 1], [1, 1], [1, 2], [2, 1])]
    assert np.array(evaluate_on_devices(module, arguments)).tolist() == [[1, 3, 9, 9], [2, 2, 4, 9]]


def branching(first, second):
    return f"""id = u32[] replica-id()  p = pred[] convert(id)
      r = s32[] conditional(p, x, x), false_computation={first}, true_computation={second}"""


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (branching("total", "stay"), "device 0 waits here for device 1 for ever"),
        (branching("total", "swap"), "meets .* on another device of its group"),
        (
            "r = s32[] all-reduce(x), to_apply=add, replica_groups={{0,1,2}}",
            "take 3 sets of arguments, but got 2",
        ),
    ],
)
def test_devices_that_do_not_meet(body, message):
    with pytest.raises(HloError, match=message):
        run(body, devices=2)


def test_a_pass_that_drops_or_regroups_an_all_reduce_is_caught():
    @rule
    def drop(op: ops.AllReduce, emit):
        return op.sources[0]

    @rule
    def regroup(op: ops.AllReduce, emit):
        groups = ((0, 2), (1, 3))
        is_new = op.replica_groups not in (groups, ())
        return emit(ops.AllReduce(op.sources, op.to_apply, replica_groups=groups)) if is_new else None

    text = text_of("r = s32[] all-reduce(x), to_apply=add, replica_groups={{0,1},{2,3}}")
    check_equivalence(parse_hlo(text), "dce")
    for wrong in drop, regroup:
        with pytest.raises(NotEquivalentError, match="changes the output"):
            check_equivalence(parse_hlo(text), wrong)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.hlo").write_text(text_of("r = s32[] all-reduce(x), to_apply=add, replica_groups={{0,1}}"))
    np.save("each.npy", [1, 10])
    np.save("all.npy", 4)
    np.save("three.npy", [1, 2, 3])
    for arguments, want in ("each.npy", [11, 11]), ("all.npy", [8, 8]), ("all.npy --replicas 1", 4):
        hlo_run(f"m.hlo {arguments} -o out.npy".split())
        assert np.load("out.npy").tolist() == want
    for arguments, message in [
        ("three.npy", "parts for 3 devices, but 2 run"),
        ("--replicas 0", "1 to 1024 devices, not 0 replicas"),
        ("--replicas 3", "no group for device 2"),
    ]:
        with pytest.raises(SystemExit) as stop:
            hlo_run(f"m.hlo {arguments}".split())
        assert message in f"{stop.value.code} {capsys.readouterr().err}"


def test_a_function_runs_on_devices():
    module = parse_mlir("""func.func @main(%x: tensor<ui32>) -> tensor<ui32> {
      %id = hlo.replica_id() : tensor<ui32>
      %y = hlo.add(%x, %id) : tensor<ui32>
      return %y : tensor<ui32>
    }""")
    assert evaluate_on_devices(module, [[10], [20]]) == [10, 21]
