"""Plans in JAX's persistent cache, their keys, and jobs of several processes."""

import json
import socket
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from bridge_tools import run_in_new_process

from hlo_dialect.evaluator.kernels import custom_calls
from hlo_tools.jax import fingerprints
from hlo_transforms.pipeline import as_passes

pytestmark = pytest.mark.slow

PRELUDE = """
    import json, os, numpy as np
    from bridge_tools import as_pass, jax, sine_to_cosine
    from hlo_dialect import HloError
    from hlo_tools.jax import applying, compile, early, hook, jit

    work = []
    def counted(module, name):
        function = getattr(module, name)
        setattr(module, name, lambda *args, **kwargs: work.append(name) or function(*args, **kwargs))
    counted(hook, "transform"), counted(early, "_read")

    kernel = jax.grad(lambda x: (jax.numpy.tanh(x @ x.T) @ x).sum())
    def temporaries(compiled): return compiled.memory_analysis().temp_size_in_bytes
"""


def cache_in(folder):
    return {"JAX_COMPILATION_CACHE_DIR": str(folder), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}


def test_a_second_process_skips_the_passes_and_the_planning(tmp_path):
    script = """
    x, rows, changed = np.float32(0), np.ones((512, 8), "f4"), os.environ["CHANGED"] == "1"
    def f(x): return jax.lax.sin(x)
    def reads_the_environment(module): os.environ.get("ANYTHING")
    def in_block():
        with applying(passes=sine_to_cosine):
            return float(jax.jit(f)(x))
    cases = {
        "late": lambda: float(jit(f, passes=sine_to_cosine)(x)),
        "early": lambda: float(jit(f, early_passes=sine_to_cosine)(x)),
        "block": in_block,
        "plain": lambda: float(jax.jit(f)(x)),
        "limit": lambda: temporaries(compile(jax.jit(kernel).lower(rows), memory_limit=2**19)),
        "least": lambda: float(jit(f, "hlo-minimize-memory")(x)),
        "unknown": lambda: float(jit(f, passes=as_pass(reads_the_environment))(x)),
        "other limit": lambda: float(jit(f, memory_limit=1000 + changed)(x)),
        "other program": lambda: float(jit(lambda x: x * (2 + changed), "dce", early_passes="cse")(x)),
    }
    results, worked = {}, {}
    for name, case in cases.items():
        results[name], worked[name] = case(), len(work)
        work.clear()
    print(json.dumps([results, worked]))
    """
    cache = cache_in(tmp_path)
    (first, worked), (second, worked_again) = (
        json.loads(run_in_new_process(PRELUDE + script, CHANGED=changed, **cache)) for changed in "01"
    )
    assert first == second
    assert [first[name] for name in ("late", "early", "block", "plain")] == [1, 1, 1, 0]
    assert first["limit"] < 2**19
    assert [name for name, count in worked.items() if not count] == ["plain"]
    misses = {name: count for name, count in worked_again.items() if count}
    assert misses == {"unknown": 1, "other limit": 1, "other program": 2}


PASS = """
    import dataclasses, functools, math, re, types
    import numpy as np
    from hlo_dialect import ops
    from hlo_transforms import HloPass, rule

    TABLE, settings = {"scale": np.array([1.5]), "names": {"a", "b"}}, types.ModuleType("settings")
    settings.depth = 3

    @functools.cache
    def helper(n, base=10):
        return helper(n - 1) if n else math.log(base) + TABLE["scale"] + settings.depth

    def make(bound):
        @rule
        def mine(op: ops.Sin, emit):
            return emit(ops.Cos(op.inputs[0])) if helper(2) > bound else None
        return mine

    @dataclasses.dataclass(frozen=True)
    class Mine(HloPass):
        name = "mine"
        pattern: object = re.compile("sine")
        extra: list = dataclasses.field(default_factory=list)

        def run(self, module):
            return self.pattern is None

    passes = [make(7), Mine(extra=[4]), "hlo-minimize-memory{max-flops=1.2}"]
"""


def fingerprint_of(source):
    exec(textwrap.dedent(source), scope := {"__name__": __name__})
    return fingerprints.fingerprint(as_passes(scope["passes"]))


@pytest.mark.parametrize(
    "old, new",
    [
        ("ops.Cos", "ops.Tan"),
        ("ops.Sin", "ops.Tan"),
        ("make(7)", "make(8)"),
        ("base=10", "base=2"),
        ("math.log", "math.exp"),
        ("[1.5]", "[2.5]"),
        ('"b"', '"c"'),
        ("depth = 3", "depth = 4"),
        ('"sine"', '"cosine"'),
        ("[4]", "[5]"),
        ("is None", "is not None"),
        ("=1.2", "=1.3"),
        ("@rule", "@rule(inexact=True)"),
    ],
)
def test_all_that_a_pass_can_reach_is_in_its_key(old, new):
    assert fingerprint_of(PASS) == fingerprint_of(PASS)
    assert fingerprint_of(PASS.replace(old, new)) not in (fingerprint_of(PASS), None)


@pytest.mark.parametrize(
    "outside",
    [
        "open('x').read()",
        "os.environ['X']",
        "os.getenv('X')",
        "np.random.rand()",
        "time.time()",
        "path.stat()",
        "lock",
        "input()",
        pytest.param(repr(__file__), id="a file name"),
        "getattr(settings, 'dep' + 'th')",
        "__import__('os')",
    ],
)
def test_a_pass_that_can_reach_outside_has_no_key(outside):
    setup = "    import os, pathlib, threading, time\n    path, lock = pathlib.Path(), threading.Lock()"
    assert fingerprint_of(setup + PASS.replace("math.log(base)", outside)) is None


@pytest.mark.parametrize(
    "setup, reading",
    [
        ("settings.flag_VALUE = True", "hasattr(settings, 'flag_1')"),
        ("settings.width = VALUE; from operator import attrgetter as at; get = at('width')", "get(settings)"),
        ("shy = type('Shy', (), {'__getstate__': lambda self: {}})(); shy.width = VALUE", "shy.width"),
    ],
)
def test_what_a_pass_reads_in_a_roundabout_way_is_in_its_key(setup, reading):
    source = f"{PASS}    {setup}".replace("math.log(base)", reading)
    first, again, second = (fingerprint_of(source.replace("VALUE", value)) for value in "112")
    assert first == again != second


def test_a_tuned_number_that_the_program_sets_is_in_the_key(monkeypatch):
    before = fingerprint_of(PASS)
    monkeypatch.setattr("hlo_transforms.planner.tuning.MOST_COMPILATIONS", 99)
    assert fingerprint_of(PASS) != before


def test_a_registered_custom_call_is_in_the_key_of_a_users_pass_alone(monkeypatch):
    def keys(function):
        monkeypatch.setitem(custom_calls.TARGETS, "mine", None)  # So that it is removed afterwards.
        custom_calls.register_custom_call("mine", function)
        return fingerprint_of(PASS), fingerprints.fingerprint(as_passes("hlo-simplify"))

    (first, ours), (again, _), (second, ours_too) = map(keys, (abs, abs, lambda x: -x))
    assert first == again != second and None not in (first, second, ours)
    assert keys(lambda x: input()) == (None, ours) == (None, ours_too)


def test_our_version_is_in_the_key(monkeypatch):
    before = fingerprint_of(PASS)
    monkeypatch.setattr(fingerprints, "version", lambda package: "99")
    monkeypatch.setattr(fingerprints, "_installation", fingerprints._installation.__wrapped__)
    assert fingerprint_of(PASS) != before


def test_two_processes_compile_the_same_module_under_the_same_name(tmp_path):
    script = """

    rank = int(os.environ["RANK"])
    jax.config.update("jax_share_binary_between_hosts_timeout_ms", 120_000)
    jax.distributed.initialize(os.environ["ADDRESS"], 2, rank, coordinator_bind_address=os.environ["ADDRESS"])
    everywhere = jax.NamedSharding(jax.sharding.Mesh(jax.devices(), "rank"), jax.P())
    rows = jax.make_array_from_callback((512, 8), everywhere, lambda _: np.ones((512, 8), "f4"))
    def sine(x): return jax.lax.sin(x)
    if rank == 0:
        jit(sine, passes=sine_to_cosine)(1.0)  # What one does alone must not put it out of step.

    def outcome(function, **options):
        work.clear()
        try:
            compiled = jit(function, **options).lower(rows).compile()
        except HloError as error:
            return "cannot meet" in str(error), bool(work)
        value = float(np.asarray(compiled(rows).addressable_data(0))[0, 0])
        text = compiled.as_text()
        return [text.split()[1], text.count("\\n"), temporaries(compiled), value], bool(work)

    def sorting(x): return jax.numpy.sort(x.ravel())[:8] + x
    results = [outcome(kernel, memory_limit=2**19 + 1), outcome(sine, passes="dce")]
    jax.config.update("jax_share_binary_between_hosts", True)
    results += [
        outcome(sine, passes=[sine_to_cosine, as_pass(lambda module, rank=rank: None)]),
        outcome(sorting, memory_limit=33_000),  # Given up inside XLA's hook.
        outcome(kernel, memory_limit=2**19),
        outcome(sine, passes="dce"),  # Only the first process has this in its cache.
    ]
    print("\\n" + json.dumps(results))
    """
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def run(rank):
        cache = cache_in(tmp_path / rank)
        output = run_in_new_process(PRELUDE + script, RANK=rank, ADDRESS=address, **cache)
        return list(zip(*json.loads(next(line for line in output.splitlines() if line.startswith("[[")))))

    with ThreadPoolExecutor(2) as pool:
        (first, first_worked), (second, second_worked) = pool.map(run, "01")
    assert first == second
    assert first[2][3] == pytest.approx(0.5403, 1e-3) and first[3] is True and first[4][2] < 2**19
    assert first_worked == (True, True, True, True, True, False)
    assert second_worked == (True, True, False, False, False, True)
