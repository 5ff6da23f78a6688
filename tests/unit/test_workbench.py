"""Blame, hlo-reduce and hlo-diff, where a lit test would be slow or could not look."""

import os
import random
import runpy
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from hlo_dialect import (
    Header,
    computations,
    entry_computation,
    parse_hlo,
    parse_mlir,
    print_hlo,
    print_mlir,
    verify,
)
from hlo_dialect.cloning import clone_module
from hlo_dialect.graph import control_predecessors, users
from hlo_tools import diff, reduce
from hlo_tools.reduce.search import Search, Size
from hlo_tools.reduce.sizes import shrink_sizes
from hlo_transforms import run_passes
from hlo_transforms.equivalence import NotEquivalentError, check_equivalence
from hlo_transforms.equivalence.blame import _first_wrong
from hlo_transforms.kit import hlo_ops, hoist
from hlo_transforms.kit.gate import Gate, Rewrite, gating
from hlo_transforms.kit.graph_pass import GraphPass
from hlo_transforms.pipeline import parse_passes

ROOT = Path(__file__).parents[2]
RULES_FILE = str(ROOT / "tests/filecheck/workbench/Inputs/rules.py")
RULES = runpy.run_path(RULES_FILE)
DUMP = (ROOT / "examples/train_step.hlo").read_text()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def entry(body):
    return f"ENTRY main {{ x = f32[8] parameter(0)  y = f32[8] parameter(1)\n{body} }}"


# Blame


@pytest.mark.parametrize("wrong", range(13))
def test_the_search_finds_any_rewrite(wrong):
    rewrites = [Rewrite(rule, "", "", None, (rule, i % 2), None) for i, rule in enumerate("aabacbbaacca")]
    assert _first_wrong(rewrites, lambda limit: limit >= wrong) == wrong


def test_a_rule_that_is_wrong_at_once_takes_few_runs():
    rewrites = [Rewrite(rule, "", "", None, rule, None) for rule in "a" * 500 + "bc" * 500]
    tried = []
    assert _first_wrong(rewrites, lambda limit: tried.append(limit) or limit >= 501) == 501
    assert len(tried) <= 3


def test_blame_shows_both_forms_of_a_plain_xdsl_pattern():
    with pytest.raises(NotEquivalentError, match=r"SwapExtremes on %m.*\n  - .* maximum.*\n  \+ .* minimum"):
        check_equivalence(parse_hlo(entry("m = maximum(x, y)")), RULES["swap_extremes"])


def test_no_rewrite_is_blamed_for_what_a_pass_does_itself():
    class Both(RULES["SwapOperands"]):
        def run(self, module):
            return run_passes(module, RULES["add_of_negate"]) | super().run(module)

    with pytest.raises(NotEquivalentError) as raised:
        check_equivalence(parse_hlo(entry("s = add(subtract(x, y), negate(y))")), Both)
    assert "rewrite" not in raised.value.cause


def test_the_limit_holds_back_the_steps_of_the_control_flow_simplifiers():
    text = """same { ROOT p = f32[] parameter(0) }
        ENTRY main { x = f32[] parameter(0)
        c = f32[] conditional(pred[] constant(true), x, x), true_computation=same, false_computation=same }"""
    for limit in (0, 1):
        with gating(Gate(limit)):
            assert run_passes(parse_hlo(text), "simplify-conditional") == bool(limit)


def test_blame_finds_a_replacement_of_a_whole_graph_pass():
    class DropSines(GraphPass):
        name = "drop-sines"

        def rewrite(self, ops, editor):
            for op in ops:
                if op.opcode in ("copy", "sine"):
                    with editor.attempt("dropped", [op]):
                        editor.replace({op: op.inputs[0]})

    with pytest.raises(NotEquivalentError, match=r"number 2, drop-sines on %s.*\n  - %s = f32.8. sine"):
        check_equivalence(parse_hlo(entry("c = copy(x)  s = sine(c)  r = abs(s)")), DropSines)


class SwapsByHand(GraphPass):
    name = "swaps"

    def rewrite(self, ops, editor):
        for op in ops:
            if len(op.inputs) == 2:
                with editor.attempt("swapped", [op]):
                    op.operands = op.inputs[::-1]


def test_blame_finds_a_direct_edit_of_a_whole_graph_pass():
    module = parse_hlo(entry("a = add(x, y)  s = subtract(a, y)  m = multiply(s, x)"))
    with pytest.raises(NotEquivalentError, match=r"number 2, swaps on %s.*\n  - .*%a, %y.*\n  \+ .*%y, %a"):
        check_equivalence(module, SwapsByHand())


@pytest.mark.parametrize("limit", range(3))
def test_the_limit_holds_back_direct_edits(limit):
    module = parse_hlo(entry("a = add(x, y)  b = add(x, y)  t = negate(b)"))
    with gating(Gate(limit)):
        assert run_passes(module, SwapsByHand()) == bool(limit)
    assert print_hlo(module).count("add(%y, %x)") == limit


LOOP = """
more { s = (s32[], f32[]) parameter(0)  i = get-tuple-element(s), index=0
  ROOT below = compare(i, s32[] constant(3)), direction=LT }
step { s = (s32[], f32[]) parameter(0)  i = get-tuple-element(s), index=0  x = get-tuple-element(s), index=1
  ROOT next = tuple(add(i, s32[] constant(1)), tanh(x)) }
ENTRY main { x = f32[] parameter(0)
  ROOT loop = while(tuple(s32[] constant(0), x)), condition=more, body=step }
"""


def test_blame_finds_a_hoist():
    class HoistTanh(GraphPass):
        name = "hoist-tanh"

        def rewrite(self, ops, editor):
            for loop in (op for op in ops if op.opcode == "while"):
                with editor.attempt("hoisted", [loop]):
                    hoist(loop, [op for op in loop.body.instructions() if op.opcode == "tanh"], editor)

    with pytest.raises(NotEquivalentError, match="number 1, hoist-tanh on %loop"):
        check_equivalence(parse_hlo(LOOP), HoistTanh())


def test_a_whole_graph_pass_is_switched_off_whatever_it_edits_with():
    class Edits(GraphPass):
        name = "edits"

        def rewrite(self, ops, editor):
            with editor.attempt("renamed", ops):
                ops[0].hlo_name = "renamed"

    with gating(Gate(disabled={"edits"})):
        assert not run_passes(parse_hlo(LOOP), Edits())
    assert run_passes(parse_hlo(LOOP), Edits())


def test_a_float_option_takes_a_whole_number():
    @dataclass(frozen=True)
    class Scales(GraphPass):
        name = "scales"
        most_scale: float = 1.0
        times: int = 1

        def rewrite(self, ops, editor): ...

    (step,) = parse_passes("scales{most-scale=2 times=3}", {"scales": lambda: Scales})
    assert repr((step.most_scale, step.times)) == "(2.0, 3)"


@pytest.mark.parametrize(("name", "opcode"), [("f/0", "negate"), ("main/0", "abs"), ("1", "tanh")])
def test_extract_tells_functions_apart(name, opcode):
    module = parse_mlir("""
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %0 = hlo.negate %x : tensor<f32>
      %1 = hlo.tanh %0 : tensor<f32>
      return %1 : tensor<f32>
    }
    func.func @main(%x: tensor<f32>) -> tensor<f32> {
      %0 = hlo.abs %x : tensor<f32>
      return %0 : tensor<f32>
    }""")
    run_passes(module, f'extract{{op="{name}"}}' if "/" in name else f"extract{{op={name}}}")
    verify(module)
    assert [op.opcode for op in hlo_ops(module)] == ["parameter", opcode]


def test_extract_goes_through_the_calls_and_constants_of_a_function():
    module = parse_mlir("""
    func.func @f(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }
    func.func @main(%x: tensor<f32>) -> tensor<f32> {
      %two = arith.constant dense<2.0> : tensor<f32>
      %y = func.call @f(%x) : (tensor<f32>) -> tensor<f32>
      %z = hlo.add %y, %two : tensor<f32>
      return %z : tensor<f32>
    }""")
    run_passes(module, "extract{op=z depth=1}")
    verify(module)
    opcodes = [op.opcode for op in entry_computation(module).instructions()]
    assert opcodes == ["parameter", "constant", "call", "add"]


def test_extract_keeps_asynchronous_work_whole():
    module = parse_hlo(
        entry("s = (f32[8], f32[8], u32[]) copy-start(x)  d = f32[8] copy-done(s)  r = abs(d)")
    )
    run_passes(module, "extract{op=s}")
    assert [op.opcode for op in hlo_ops(module)] == ["parameter", "copy-start", "copy-done"]


def test_numbered_mlir_values_go_by_their_numbers():
    text = """func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
        %7 = hlo.multiply(%a, %b) : tensor<4xf32>
        %8 = hlo.abs(%7) : tensor<4xf32>
        func.return %8 : tensor<4xf32> }"""
    with pytest.raises(NotEquivalentError, match=r"(?s)on %8 .*- %8 = f32.4. abs.%7."):
        check_equivalence(parse_mlir(text), RULES["abs_of_multiply"])
    run_passes(module := parse_mlir(text), 'extract{op="7"}')
    assert [op.opcode for op in hlo_ops(module)] == ["parameter", "parameter", "multiply"]


def test_a_clone_keeps_the_order_of_users():
    module = parse_hlo(entry("a = abs(negate(negate(x)))  b = sine(x)  c = add(a, b)"))
    run_passes(module, "algsimp")
    first, second = (users(hlo_ops(each)[0].result) for each in (module, clone_module(module)))
    assert [op.hlo_name for op in first] == [op.hlo_name for op in second] == ["b", "a"]


# The printer's options


@pytest.mark.parametrize(("printer", "parser"), [(print_hlo, parse_hlo), (print_mlir, parse_mlir)])
def test_a_tidy_print_reads_back_and_leaves_the_module_alone(printer, parser):
    module = parse_hlo(DUMP)
    before, tidy = printer(module), printer(module, metadata=False, renumber=True)
    assert printer(module) == before and "metadata=" in before and "FileNames" in before
    assert "metadata=" not in tidy and "FileNames" not in tidy
    verify(again := parser(tidy))
    assert printer(again, renumber=True) == tidy


# hlo-diff


def compare(capsys, first, second, *flags, suffix="hlo"):
    Path(f"a.{suffix}").write_text(first)
    Path(f"b.{suffix}").write_text(second)
    status = diff.main([f"a.{suffix}", f"b.{suffix}", *flags])
    return status, [line.partition("  //")[0] for line in capsys.readouterr().out.splitlines()]


def shuffled(text):
    module, rng = parse_hlo(text), random.Random(0)
    for computation in computations(module):
        depth = {}
        for op in computation.instructions():
            earlier = [*op.inputs, *(each.result for each in control_predecessors(op))]
            depth[op.result] = rng.random() + max(map(depth.get, earlier), default=0)
        computation.reorder(sorted(computation.instructions(), key=lambda op: depth[op.result]))
    return print_hlo(module, metadata=False, renumber=True)


def test_a_dump_is_the_same_in_another_order_and_shows_only_its_edits(capsys):
    other = shuffled(DUMP)
    assert compare(capsys, DUMP, other) == (0, [])
    head, _, tail = other.replace(" multiply(", " add(", 1).rpartition(" subtract(")
    status, lines = compare(capsys, DUMP, f"{head} divide({tail}")
    assert status == 1 and sorted(line[0] for line in lines[2:] if line[0] != "@") == list("++--")


@pytest.mark.parametrize(
    ("first", "second", "shown"),
    [
        ("r = subtract(x, y)", "r = subtract(y, x)", "? differs in operands 0,1"),
        ("r = tuple(x, y)", "r = tuple(x, y, y)", "? differs in shape, operand 2"),
        ("r = abs(x)", "r = abs(x), sharding={replicated}", "? differs in sharding"),
        ("r = f32[2,4]{1,0} reshape(x)", "r = f32[2,4]{0,1} reshape(x)", "? differs in layout"),
        ("r = f32[] constant(0)", "r = f32[] constant(-0.0)", "? differs in value"),
        ("n = abs(x)  r = add(n, n)", "n = abs(x)  m = abs(x)  r = add(n, m)", "? differs in operand 1"),
        ("r = abs(x)", "dead = sine(x)  r = abs(x)", "+ %dead = f32[8]{0} sine(%x)"),
        ("ROOT a = abs(x)  b = sine(x)", "a = abs(x)  ROOT b = sine(x)", "+ ROOT %b"),
        (
            "a = abs(x)  b = sine(y)  r = add(a, b)",
            "a = abs(x)  b = sine(y), control-predecessors={a}  r = add(a, b)",
            "+ %a is a control predecessor of %b",
        ),
    ],
)
def test_what_counts_as_a_difference(capsys, first, second, shown):
    status, lines = compare(capsys, entry(first), entry(second))
    assert status == 1 and shown in lines
    assert compare(capsys, entry(second), entry(first))[0] == 1


def test_an_op_inserted_in_a_long_chain_is_all_that_shows(capsys):
    def chain(length):
        links = (f"v{i + 1} = add(tanh(v{i}), y)" for i in range(length))
        return entry("\n".join(["v0 = abs(x)", *links]))

    _, lines = compare(capsys, chain(50), chain(50).replace("tanh(v20)", "tanh(sine(v20))"))
    assert [line[0] for line in lines[3:]] == list("+-+?")


def test_aliases_and_functions_are_compared(capsys):
    plain = entry("r = abs(x)")
    status, lines = compare(
        capsys, plain, "HloModule m, input_output_alias={{}: (0, {}, may-alias)}\n" + plain
    )
    assert status == 1 and lines[2] == "@@ the header @@"
    function = """func.func @f(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
        %r = hlo.subtract(%a, %b) : tensor<f32>
        func.return %r : tensor<f32> }"""
    assert compare(capsys, function, function.replace("%r", "%s"), suffix="mlir")[0] == 0
    assert compare(capsys, function, function.replace("(%a, %b)", "(%b, %a)"), suffix="mlir")[0] == 1


def test_a_function_is_the_same_as_its_export():
    function = """func.func @main(%a: tensor<f32>) -> tensor<f32> {
        %one = arith.constant dense<1.0> : tensor<f32>
        %r = hlo.subtract(%a, %one) : tensor<f32>
        func.return %r : tensor<f32> }"""
    Path("a.mlir").write_text(function)
    Path("b.hlo").write_text(print_hlo(parse_mlir(function)))
    assert diff.main(["a.mlir", "b.hlo"]) == diff.main(["a.mlir", "b.hlo", "--run"]) == 0


def test_comparing_by_running(capsys):
    first = entry("k = f32[8] constant({...})  r = add(k, negate(x))")
    assert compare(capsys, first, entry("c = f32[8] constant({...})  r = subtract(c, x)"), "--run") == (0, [])
    status, lines = compare(capsys, first, entry("c = f32[8] constant({...})  r = subtract(x, c)"), "--run")
    assert status == 1 and lines[0].startswith("b.hlo changes the output")


@pytest.mark.parametrize("second", ["nonsense", entry('r = f32[8] custom-call(x), custom_call_target="f"')])
def test_trouble_is_no_difference(capsys, second):
    with pytest.raises(SystemExit) as raised:
        compare(capsys, entry("r = abs(x)"), second, "--run")
    assert raised.value.code == 2 and "error: " in capsys.readouterr().err


# hlo-reduce


def reduced(text, is_interesting):
    def test(candidate):
        verify(parse_hlo(candidate))
        return is_interesting(candidate)

    search = Search(parse_hlo(text), print_hlo, test, lambda *_: None)
    search.run()
    return search.module


def test_a_fault_that_needs_its_fusion_and_its_alias():
    module = reduced(DUMP, lambda text: all(word in text for word in ("subtract(", " fusion(", "may-alias")))
    assert len(hlo_ops(module)) <= 8 and len(Header(module).input_output_alias) == 1


def test_a_wide_op_loses_operands():
    text = entry("c = concatenate(x, y, abs(x), abs(y), sine(x)), dimensions={0}")
    assert len(hlo_ops(reduced(text, lambda text: "concatenate(" in text))) == 2


def test_a_fault_that_needs_a_dead_op():
    def has_dead_sine(text):
        return any(op.opcode == "sine" and op.result.first_use is None for op in hlo_ops(parse_hlo(text)))

    module = reduced(entry("dead = sine(abs(x))  r = add(x, y)"), has_dead_sine)
    assert [op.opcode for op in hlo_ops(module)] == ["parameter", "sine"]


@pytest.mark.parametrize(
    "body",
    [
        "a = f32[96,35] parameter(0)  b = f32[8,12,5,7] reshape(a)",
        "a = f32[6,40] parameter(0)  b = f32[15,16] reshape(a)",
        "a = f32[24,35]{0,1} parameter(0)  b = f32[35,4,6] bitcast(a)",
        "a = f32[97] parameter(0)  b = slice(a), slice={[90:97]}  c = slice(a), slice={[0:90:2]}"
        "  d = concatenate(b, c), dimensions={0}  e = pad(d, f32[] constant(0)), padding=3_-1_1",
        "a = f32[8,32,16] parameter(0)  k = f32[5,4,12] parameter(1)"
        "  c = convolution(a, k), window={size=5 stride=2 pad=2_2},"
        " dim_labels=b0f_0io->b0f, feature_group_count=4",
        "a = f32[50,60] parameter(0)  i = s32[40,2] parameter(1)  g = gather(a, i), offset_dims={},"
        " collapsed_slice_dims={0,1}, start_index_map={0,1}, index_vector_dim=1, slice_sizes={1,1}",
        "k = s32[9] constant({1,2,3,4,5,6,7,8,9})  b = s32[9,90] broadcast(k), dimensions={0}",
    ],
)
@pytest.mark.parametrize("size", [1, 3])
def test_sizes_shrink_through(body, size):
    module = parse_hlo(f"ENTRY main {{ {body} }}")
    verify(smaller := shrink_sizes(module, lambda _: size))
    assert Size.of(smaller).elements * 3 < Size.of(module).elements


CHAIN = entry("a = sine(x)  b = tanh(a)  c = cosine(b)  d = add(c, y)")


def run_reduce(*flags):
    Path("m.hlo").write_text(CHAIN)
    reduce.main(["m.hlo", "-o", "out.hlo", *flags])
    return [op.opcode for op in entry_computation(parse_hlo(Path("out.hlo").read_text())).instructions()]


def test_a_test_that_hangs_or_crashes_only_rejects_a_candidate():
    Path("test.sh").write_text("grep -q sine $1 || sleep 60\ngrep -q tanh $1 || kill -SEGV $$\n")
    assert run_reduce("--test", "sh test.sh", "--timeout", "0.3") == ["parameter", "sine", "tanh"]


def test_the_best_so_far_is_left_on_an_interrupt(capsys):
    Path("test.sh").write_text(
        f"grep -q cosine $1 && exit 0\ngrep -q tanh $1 && exit 0\nkill -INT {os.getpid()}"
    )
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(SystemExit) as raised:
            run_reduce("--test", "sh test.sh")
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert raised.value.code == 130
    assert "tanh" in (best := Path("out.hlo").read_text()) and "cosine" not in best


def test_the_result_is_written_and_tested_in_the_syntax_that_is_asked_for():
    Path("m.hlo").write_text(CHAIN)
    reduce.main(["m.hlo", "-t", "mlir", "-o", "out.mlir", "--test", "grep -q hlo.tanh"])
    assert [op.opcode for op in hlo_ops(parse_mlir(Path("out.mlir").read_text()))] == ["parameter", "tanh"]
    reduce.main(["out.mlir", "-t", "hlo", "-o", "out.hlo", "--test", "grep -q ' tanh('"])
    assert [op.opcode for op in hlo_ops(parse_hlo(Path("out.hlo").read_text()))] == ["parameter", "tanh"]


def test_an_input_that_is_not_interesting_leaves_no_output():
    with pytest.raises(SystemExit, match="not interesting: the test exits with 1"):
        run_reduce("--test", "grep -q divide")
    assert not Path("out.hlo").exists()


def test_a_pass_that_fails_is_reduced_to_the_least_size_that_shows_it(capsys):
    assert run_reduce("--load", RULES_FILE, "-p", "fail-on-tanh") == ["parameter", "tanh"]
    assert "f32[5]" in Path("out.hlo").read_text()
    assert "the pass fail-on-tanh fails: IndexError at" in capsys.readouterr().err
