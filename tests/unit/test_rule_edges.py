"""Exact rules keep every result, whatever the order and the values of their constants."""

import inspect
import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hlo_snippets import build
from xdsl.dialects.builtin import ModuleOp
from xdsl.rewriter import Rewriter

from hlo_dialect import ElementType, HloError, Literal, array, evaluate, ops, verify
from hlo_dialect.attributes import PadDim, Range
from hlo_dialect.elements import PRED, S32
from hlo_dialect.ops import (
    Abs,
    Add,
    And,
    Clamp,
    Compare,
    Concatenate,
    Convert,
    Divide,
    Maximum,
    Minimum,
    Multiply,
    Negate,
    Not,
    Or,
    Pad,
    Remainder,
    Reverse,
    Select,
    Slice,
    Subtract,
    Xor,
)
from hlo_transforms import apply_rules, run_passes
from hlo_transforms.passes.simplifiers import algsimp
from hlo_transforms.passes.simplifiers.algsimp import arithmetic, bits, comparison, functions
from hlo_transforms.reporting import Listener, listening

RULES = (*algsimp.RULES, *algsimp.STRENGTH_REDUCTIONS)
DIRECTIONS = ("EQ", "NE", "LT", "LE", "GT", "GE")
ROUNDINGS = (ops.Floor, ops.Ceil, ops.RoundNearestEven)
FLOAT_EDGES = (math.nan, -math.inf, -1, -0.0, 0.0, 1, 2, math.inf)

# x and y take all pairs of values, p is a predicate, and c, d and e are constants.
EXPRESSIONS = [
    *(lambda x, c, f=f: f(x, c) for f in (Add, Subtract, Multiply, Divide, Remainder, Maximum, Minimum)),
    *(lambda x, c, f=f: f(x, c) for f in (And, Or, Xor, ops.Power)),
    *(lambda x, c, f=f: f(x, c) for f in (ops.ShiftLeft, ops.ShiftRightLogical, ops.ShiftRightArithmetic)),
    *(lambda x, c, f=f: f(c, x) for f in (Add, Subtract)),
    *(lambda x, f=f: f(x, x) for f in (Subtract, And, Xor, Maximum)),
    *(lambda x, y, f=f: f(x, Negate(y)) for f in (Add, Subtract)),
    *(lambda x, y, f=f: f(Negate(x), Negate(y)) for f in (Multiply, Divide)),
    *(lambda x, c, f=f: f(Negate(x), c) for f in (Multiply, Divide)),
    *(lambda x, f=f, g=g: f(g(x)) for f in (Abs, Negate) for g in (Abs, Negate)),
    *(lambda x, f=f, g=g: f(g(x)) for f, g in itertools.permutations(ROUNDINGS, 2)),
    lambda x: Not(Not(x)),
    lambda x: Abs(Multiply(x, x)),
    lambda x, c: Abs(Maximum(x, c)),
    lambda x, c: Negate(Multiply(x, c)),
    lambda x, y: Subtract(Add(x, y), y),
    lambda x, y: Xor(Xor(x, y), y),
    lambda x, y: Remainder(Remainder(x, y), y),
    lambda x, y: Maximum(Maximum(x, y), y),
    lambda x, y, c: Add(Multiply(x, c), Multiply(y, c)),
    lambda x, p: Multiply(x, Convert(p, x.shape.element)),
    lambda x, y, p: Select(Not(p), x, Select(Not(p), y, x)),
    lambda x, y, p: Select(p, Select(p, x, y), Select(p, x, x)),
    lambda p, c, d: Select(p, c, d),
    *(lambda x, c, d, f=f: f(f(x, c), d) for f in (Add, Multiply)),
    lambda x, c, d: Add(Subtract(c, x), d),
    lambda x, y, c, d: Multiply(Multiply(x, c), Multiply(y, d)),
    *(lambda x, c, d, f=f: f(Maximum(x, c), d) for f in (Divide, Remainder, Minimum, Maximum)),
    lambda x, c, d: Maximum(Minimum(x, c), d),
    lambda x, c, d, e: Remainder(Add(Minimum(Maximum(x, c), d), e), e),
    lambda x, c, d: Clamp(c, x, d),
    lambda x, c, d: Clamp(c, Clamp(c, x, d), d),
    lambda x, y, c: Minimum(Clamp(y, x, c), c),
    lambda x, y, c, d: Clamp(y, Minimum(x, c), d),
    lambda x, y, c, d: Clamp(d, Maximum(x, c), y),
    lambda x, c, d, e: Clamp(d, Minimum(x, c), e),
    *(lambda x, c, to=to: Compare(x, c, to) for to in ("EQ", "LT", "GE")),
    *(lambda x, c, d, to=to: Compare(Add(Maximum(x, c), d), c, to) for to in ("NE", "LE")),
    *(lambda p, c, d, to=to: Compare(Select(p, c, d), c, to) for to in ("EQ", "GT")),
    *(lambda x, to=to: Compare(x, x, to) for to in DIRECTIONS),
    *(lambda x, y, to=to: Not(Compare(x, y, to)) for to in DIRECTIONS),
    *(lambda x, y, to=to: Select(Compare(x, y, to), x, y) for to in DIRECTIONS),
    *(lambda x, y, f=f, to=to: Compare(f(x, y), x, to) for f in (Maximum, Minimum) for to in ("LT", "GT")),
    lambda x, c, d: And(Compare(x, c, "LT"), Compare(d, x, "GT")),
    lambda x, c, d: Or(Compare(x, c, "GE"), Compare(x, d, "GE")),
]


def every_value(element):
    """All bit patterns of a narrow type, and the edges of a wider one."""
    if element.is_float and element.bits > 8:
        return np.array([*FLOAT_EDGES, 0.1, -3, 6e-8, 65504], element.dtype)
    return np.arange(2**element.bits, dtype=np.uint8).view(element.dtype)


def constants_of(element):
    return FLOAT_EDGES if element.is_float else element.integer_range


def module_of(roots, parameters):
    ordered = dict.fromkeys(parameters)

    def visit(op):
        if op not in ordered:
            for value in op.inputs:
                visit(value.owner)
            ordered[op] = None

    visit(ops.Tuple(tuple(roots)))
    return ModuleOp([ops.Computation("main", list(ordered), is_entry=True)])


def assert_kept(cases, parameters, arguments):
    """`cases` maps descriptions to ops. They share one module, which is much faster than one each."""
    module = module_of(cases.values(), parameters)
    before = evaluate(module, *arguments)
    with listening(Listener()) as listener:
        apply_rules(module, RULES)
    verify(module)
    wrong = [case for case, *pair in zip(cases, before, evaluate(module, *arguments)) if not is_same(*pair)]
    assert not wrong
    return listener.hits


def is_same(a, b):
    a, b = a.astype(float), b.astype(float)
    return ((a == b) & (np.signbit(a) == np.signbit(b)) | np.isnan(a) & np.isnan(b)).all()


def try_expressions(element, most_constants):
    values = every_value(element)
    others = values if element.bits < 6 else values[:: max(len(values) // 13, 1)]
    arguments = np.meshgrid(values, others, [False, True], indexing="ij")
    dims = arguments[0].shape
    inputs = {n: ops.Parameter(i, array(PRED if n == "p" else element, dims)) for i, n in enumerate("xyp")}
    cases = {}
    for number, expression in enumerate(EXPRESSIONS):
        names = inspect.signature(expression).parameters
        constants = [name for name in "cde" if name in names]
        if len(constants) > most_constants:
            continue
        for choice in itertools.product(constants_of(element), repeat=len(constants)):
            given = {name: inputs[name] for name in inputs if name in names}
            for name, value in zip(constants, choice):
                given[name] = ops.Broadcast(ops.Constant(Literal.of(element, value)), dims, ())
            try:
                cases[number, expression.__code__.co_firstlineno, choice] = expression(**given)
            except HloError:  # The ops do not take this type.
                break
    return assert_kept(cases, inputs.values(), arguments)


# Two bits give every order of three constants, with both ends of the range.
TYPES = {"S2": 3, "U2": 3, "S4": 1, "U4": 1, "S1": 2, "PRED": 2, "F16": 2}
TYPES |= {"F4E2M1FN": 1, "F6E2M3FN": 0, "F8E4M3FNUZ": 0, "F8E8M0FNU": 0}


@pytest.mark.slow
def test_element_wise_rules_for_all_constants():
    hits = sum((try_expressions(ElementType[name], most) for name, most in TYPES.items()), Counter())
    exact = {r for r in RULES if r.inexact is not True}
    files = {file.__name__ for file in (arithmetic, bits, comparison, functions)}
    wanted = {r.name for r in exact if r.function.__module__ in files} | {"signed_division", "cube"}
    assert wanted <= set(hits), "each exact element-wise rule needs an entry in EXPRESSIONS"


@pytest.mark.parametrize("first", ["PRED", "S4", "U8", "F8E5M2", "F16"])
def test_two_conversions(first):
    names = ("PRED", "S1", "S4", "U4", "S8", "U8", "S32", "F8E4M3FN", "F16", "BF16", "F32")
    types = [ElementType[name] for name in names]
    values = every_value(ElementType[first])
    x = ops.Parameter(0, array(ElementType[first], values.shape))
    cases = {pair: Convert(Convert(x, pair[0]), pair[1]) for pair in itertools.product(types, repeat=2)}
    assert assert_kept(cases, [x], [values])["convert_twice"]


def test_slices_and_pads_at_all_offsets():
    x, fill = ops.Parameter(0, array(S32, [3])), ops.Parameter(1, array(S32))
    paddings = [PadDim(*entry) for entry in itertools.product((-1, 0, 2), (-1, 1), (0, 1))]
    sources = {entry: lambda entry=entry: Pad(x, fill, (entry,)) for entry in paddings}
    sources["reverse"] = lambda: Reverse(x, (0,))
    sources["concatenate"] = lambda: Concatenate((x, Negate(x)), 0)
    sources["slice"] = lambda: Slice(x, (Range(0, 3, 2),))
    cases = {}
    for name, source in sources.items():
        size = source().shape.size
        for start, limit in itertools.combinations_with_replacement(range(size + 1), 2):
            for stride in (1, 2) if limit - start > 1 else (1,):
                cases[name, start, limit, stride] = Slice(source(), (Range(start, limit, stride),))
        cases |= {(name, entry): Pad(source(), fill, (entry,)) for entry in paddings if size > 1}
    assert assert_kept(cases, [x, fill], [np.int32([1, 2, 3]), np.int32(9)])["slice_of_pad"]


@pytest.mark.parametrize("element", ["s4", "u4"])
def test_windows_at_all_starts(element):
    starts = ElementType[element.upper()]
    x, update = ops.Parameter(0, array(S32, [5])), ops.Parameter(1, array(S32, [2]))
    at = ops.Parameter(2, array(starts))
    cases = {}
    for number in starts.integer_range:
        start = ops.Constant(Literal.of(starts, number))
        filled = ops.Broadcast(ops.Constant(Literal.of(S32, 7)), (5,), ())
        cases["read", number] = ops.DynamicSlice(x, (start,), (2,))
        cases["write", number] = ops.DynamicUpdateSlice(filled, update, (start,))
        cases["look up", number] = ops.DynamicSlice(ops.Iota(array(S32, [12]), 0), (Add(at, start),), (1,))
    arguments = [np.arange(5, dtype="i4"), np.int32([8, 9]), np.zeros((), starts.dtype)]
    assert assert_kept(cases, [x, update, at], arguments)["update_to_pad"]


@pytest.mark.parametrize("name", ["S2", "U2", "PRED", "F16"])
def test_reductions_from_all_initial_values(name):
    element = ElementType[name]
    values = every_value(element)[:, None]
    count, initials = len(values), range(len(constants_of(element)))
    lines = [f"x = {element}[{count},1] parameter(0)"]
    for i, initial in enumerate(constants_of(element)):
        lines.append(f"""
            c{i} = {element}[] constant({initial})
            once{i} = reduce(x, c{i}), dimensions={{1}}, to_apply=f
            joined{i} = concatenate(x, x), dimensions={{1}}
            pieces{i} = reduce(joined{i}, c{i}), dimensions={{1}}, to_apply=f
            spread{i} = {element}[{count},1,3] broadcast(x), dimensions={{0,1}}
            copies{i} = reduce(spread{i}, c{i}), dimensions={{2}}, to_apply=f
            padded{i} = pad(x, c{i}), padding=0_0x1_1
            window{i} = reduce-window(padded{i}, c{i}), window={{size=1x2}}, to_apply=f""")
    results = ", ".join(f"{kind}{i}" for kind in ("once", "pieces", "copies", "window") for i in initials)
    logic = () if element.is_float else ("and", "or", "xor")
    for operation in ("add", "multiply", "maximum", "minimum", *logic):
        reducer = f"f {{ a = {element}[] parameter(0)  b = {element}[] parameter(1)  c = {operation}(a, b) }}"
        module, _ = build("\n".join([*lines, f"ROOT all = tuple({results})"]), reducer)
        before = evaluate(module, values)
        assert apply_rules(module, RULES)
        assert all(map(is_same, before, evaluate(module, values))), operation


def test_a_second_run_sees_edits_made_through_xdsl():
    module, named = build("""
        x = f32[3] parameter(0)
        y = f32[5] parameter(1)
        both = f32[8] concatenate(x, y), dimensions={0}
        part = f32[2] slice(both), slice={[2:4]}
        ROOT t = tuple(part, both)""")
    run_passes(module, "algsimp")
    named["both"].operands = list(named["both"].operands)[::-1]
    Rewriter.replace_op(named["part"], Slice(named["both"].result, (Range(3, 5),)))
    run_passes(module, "algsimp")
    assert evaluate(module, np.float32([7, 8, 9]), np.arange(5, dtype="f4"))[0].tolist() == [3, 4]
