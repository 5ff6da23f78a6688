"""The planner's passes on whole modules."""

import re
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from random_modules import modules

from hlo_dialect import entry_computation, parse_hlo, print_hlo, verify
from hlo_dialect.ops import Dot
from hlo_transforms import run_passes
from hlo_transforms.analysis import Dataflow, Liveness, Storage, assign_buffers, find_hazards
from hlo_transforms.equivalence import Baseline
from hlo_transforms.reporting import Listener, listening

DOT = "lhs_contracting_dims={1}, rhs_contracting_dims={0}"


def module_of(lines):
    return parse_hlo("HloModule m, is_scheduled=true\nENTRY main {\n" + "\n".join(lines) + "\n}")


def training_step(layers):
    """Its weight gradients are all listed last."""
    lines = ["h0 = f32[64,8] parameter(0)", "w = f32[8,8] parameter(1)"]
    for n in range(1, layers + 1):
        lines += [f"z{n} = f32[64,8] dot(h{n - 1}, w), {DOT}", f"h{n} = f32[64,8] tanh(z{n})"]
    lines.append(f"g{layers} = f32[64,8] negate(h{layers})")
    for n in reversed(range(1, layers)):
        lines += [f"b{n} = f32[64,8] dot(g{n + 1}, w), {DOT}", f"g{n} = f32[64,8] multiply(b{n}, h{n})"]
    products = [f"dw{n}" for n in range(1, layers + 1)]
    for n, name in enumerate(products):
        lines.append(
            f"{name} = f32[8,8] dot(h{n}, g{n + 1}), lhs_contracting_dims={{0}}, rhs_contracting_dims={{0}}"
        )
    return module_of([*lines, f"ROOT all = tuple({', '.join(products)})"])


def temporaries(module):
    return assign_buffers(module).temporary_bytes


def dots(module):
    return sum(type(op) is Dot for op in entry_computation(module).instructions())


def peak(module, order=None):
    return Liveness(Storage(Dataflow(module))).peak(order=order)


@pytest.mark.parametrize(
    "passes", ["hlo-minimize-memory{max-flops=1}", "hlo-memory-scheduler{algorithm=search}"]
)
def test_each_weight_gradient_moves_next_to_its_inputs(passes):
    module = training_step(8)
    before = temporaries(module)
    assert run_passes(module, passes)
    assert temporaries(module) <= 9 * 2048 < before  # The activations and one gradient.
    assert dots(module) == dots(training_step(8))


@pytest.mark.parametrize("passes", ["hlo-minimize-memory", "hlo-memory-scheduler{algorithm=search}"])
def test_an_unrolled_loop_holds_one_temporary_at_a_time(passes):
    steps = range(20)
    lines = ["x = f32[8,8] parameter(0)", "y = f32[8,512] parameter(1)", "z = f32[512,8] parameter(2)"]
    lines += [f"large{n} = f32[8,512] dot(x, y), {DOT}" for n in steps]
    lines += [f"small{n} = f32[8,8] dot(large{n}, z), {DOT}" for n in steps]
    module = module_of([*lines, f"ROOT all = tuple({', '.join(f'small{n}' for n in steps)})"])
    assert temporaries(module) == 20 * 16384
    run_passes(module, passes)
    assert temporaries(module) == 16384


@pytest.mark.slow
def test_a_larger_budget_buys_less_memory_and_is_kept():
    sizes = []
    for ratio in (1, 1.15, 1.5):
        module = training_step(12)
        run_passes(module, f"hlo-minimize-memory{{max-flops={ratio}}}")
        assert dots(module) <= ratio * dots(training_step(12))
        Baseline(training_step(12)).check(module, "hlo-minimize-memory")
        sizes.append(temporaries(module))
    assert sizes[0] > sizes[1] > sizes[2]


def test_the_plan_is_the_same_each_time_and_under_other_names():
    original = training_step(6)
    renamed = training_step(6)
    for place, op in enumerate(entry_computation(renamed).instructions()):
        op.hlo_name = f"v{place * 7 % 101}"
    for module in (original, renamed):
        assert run_passes(module, "hlo-minimize-memory")
        for op in entry_computation(module).instructions():
            op.hlo_name = None
    assert print_hlo(original) == print_hlo(renamed)


def test_a_search_reports_progress_and_then_clears_it():
    messages = []
    with listening(Listener(progress=messages.append)):
        run_passes(training_step(4), "hlo-minimize-memory")
    assert any(re.fullmatch(r"planning main: 50%, \d.* KiB", message) for message in messages)
    assert messages[-1] == ""


@pytest.mark.slow
def test_a_tighter_limit_takes_more_recomputation():
    counts = []
    for limit in (14, 10, 7):
        module = training_step(12)
        run_passes(module, f"rematerialization{{memory-limit={limit * 2048}}}")
        assert temporaries(module) <= limit * 2048
        counts.append(dots(module) - dots(training_step(12)))
    assert 0 == counts[0] < counts[1] <= 3 < counts[2]


def test_an_unmet_limit_is_a_warning_that_names_the_arrays():
    with pytest.warns(
        UserWarning, match=r"reached .*, not its limit of 100 B.*\n +2.0 KiB +f32\[64,8\] %\w+"
    ):
        run_passes(training_step(3), "rematerialization{memory-limit=100}")


def random_module(seed):
    random = Random(seed)
    sizes, lines = [64], ["v0 = f32[64] parameter(0)"]
    for n in range(1, 8):
        sizes.append(random.choice([1, 8, 64, 256]))
        operands = ", ".join(f"v{k}" for k in random.sample(range(n), min(n, random.randint(1, 2))))
        lines.append(f'v{n} = f32[{sizes[n]}] custom-call({operands}), custom_call_target="f"')
    unread = [f"v{n}" for n in range(8) if not any(re.search(rf"\(.*v{n}", line) for line in lines)]
    return module_of([*lines, f'ROOT r = f32[1] custom-call({", ".join(unread)}), custom_call_target="f"'])


def all_orders(ops, done=()):
    if len(done) == len(ops):
        yield done
    for op in ops:
        if op not in done and all(value.owner in done for value in op.inputs):
            yield from all_orders(ops, (*done, op))


def test_the_searching_scheduler_matches_brute_force_and_beats_the_others():
    wins = 0
    for seed in range(60):
        module, usual = random_module(seed), random_module(seed)
        liveness = Liveness(Storage(Dataflow(module)))
        best = min(
            liveness.peak(order=order) for order in all_orders(entry_computation(module).instructions())
        )
        run_passes(module, "hlo-memory-scheduler{algorithm=search}")
        run_passes(usual, "hlo-memory-scheduler")
        assert peak(module) == best
        wins += best < peak(usual)
    assert wins


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*by itself")
@pytest.mark.parametrize(
    "passes",
    [
        "rematerialization{memory-limit=0}",
        "hlo-memory-scheduler{algorithm=search}",
        "fusion,hlo-minimize-memory",
    ],
)
@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=modules())
def test_random_modules_stay_valid_and_equal(passes, text):
    module = parse_hlo(text)
    run_passes(module, passes)
    verify(module)
    Baseline(parse_hlo(text)).check(parse_hlo(print_hlo(module)), passes)


@pytest.mark.slow
def test_a_planned_dump_has_no_hazards(request):
    text = (request.config.rootpath / "examples" / "train_step.hlo").read_text()
    module = parse_hlo(text)
    before = temporaries(module)
    run_passes(module, "hlo-minimize-memory")
    verify(module, layouts=True)
    assert not find_hazards(module)
    assert temporaries(module) < before / 2
