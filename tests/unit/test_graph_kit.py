"""The kit for whole-graph passes, where no pass's lit test reaches."""

import pytest

from hlo_dialect import HloError, computations, entry_computation, parse_hlo, verify
from hlo_transforms import run_passes
from hlo_transforms.kit import Reachability, restore_order

TEXT = """main {
  x = f32[] parameter(0)
  a = negate(x)
  first = f32[] rng(a, a), distribution=rng_uniform
  second = f32[] rng(x, x), distribution=rng_uniform
  b = abs(x), control-predecessors={second}
  c = sine(x)
  ROOT t = tuple(first, b, c)
}"""


def parsed():
    main = entry_computation(module := parse_hlo(TEXT))
    return module, main, {op.hlo_name: op for op in main.instructions()}


def test_reachability_follows_operands_and_control_edges():
    _, main, op = parsed()
    graph = Reachability(main.block)
    assert graph.depends_on(op["first"], op["x"]) and graph.depends_on(op["b"], op["second"])
    assert not graph.depends_on(op["b"], op["a"]) and not graph.depends_on(op["x"], op["a"])


def test_only_an_op_that_stands_too_late_moves():
    module, main, op = parsed()
    assert not restore_order(main.block)
    op["a"].operands = [op["c"].result]
    assert restore_order(main.block)
    verify(module)
    assert [each.hlo_name for each in main.instructions()] == ["x", "c", "a", "first", "second", "b", "t"]


@pytest.mark.parametrize("source", ["first", "second"])
def test_a_cycle_is_an_error_even_through_the_order_of_side_effects(source):
    _, main, op = parsed()
    op["a"].operands = [op[source].result]
    with pytest.raises(HloError, match="depends on its own result"):
        restore_order(main.block)


def test_simplify_merges_equal_reducers():
    reducers = "".join(
        f"{name} {{ ROOT s = add(f32[] parameter(0), f32[] parameter(1)) }}\n" for name in "fg"
    )
    module = parse_hlo(f"""{reducers} main {{
      zero = f32[] constant(0)
      a = reduce(f32[4] parameter(0), zero), dimensions={{0}}, to_apply=f
      b = reduce(f32[5] parameter(1), zero), dimensions={{0}}, to_apply=g
      ROOT t = tuple(a, b) }}""")
    assert run_passes(module, "hlo-simplify")
    assert len(computations(module)) == 2


def test_side_effects_that_are_not_chained_may_swap():
    module, main, op = parsed()
    op["a"].operands = [op["second"].result]
    assert restore_order(main.block, chain_effects=False)
    verify(module)
    assert [each.hlo_name for each in main.instructions()][:4] == ["x", "second", "a", "first"]
