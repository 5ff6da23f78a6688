"""Element-wise ops and conversions give XLA's results on the values at the edges of each type."""

import ml_dtypes
import numpy as np
import pytest
from xla_cpu import assert_close, run_on_xla

from hlo_dialect import evaluate, parse_hlo

FLOATS = {"f64": np.float64, "f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}
NARROW_FLOATS = {"f8e4m3fn": ml_dtypes.float8_e4m3fn, "f8e5m2": ml_dtypes.float8_e5m2}
INTEGERS = {"s64": np.int64, "u64": np.uint64, "s32": np.int32, "u8": np.uint8}
INTEGERS |= {"s4": ml_dtypes.int4, "u4": ml_dtypes.uint4}
TYPES = FLOATS | NARROW_FLOATS | INTEGERS | {"c64": np.complex64, "pred": np.bool_}


def edges(element):
    if element in INTEGERS:
        info = ml_dtypes.iinfo(TYPES[element])
        values = [0, 1, 2, 3, 7, -1, -2, -7, info.bits - 1, info.bits, info.min, info.max, info.max // 3]
        return np.array([x for x in values if info.min <= x <= info.max], element[0].replace("s", "i") + "8")
    return np.array([0.0, -0.0, np.nan, np.inf, -np.inf, 0.5, -0.5, 1, -1, 1.5, 2, -2.5, 0.0625, 3, 100])


def compare_with_xla(element, calls, tolerance=0.0, values=None):
    """Runs each call, such as "add(x, y)" or "pred is-finite(x)", with x and y over all pairs of edges."""
    values = (edges(element) if values is None else values).astype(TYPES[element])
    x, y = (grid.ravel() for grid in np.meshgrid(values, values))
    shapes, lines = [], [f"{name} = {element}[{len(x)}] parameter({i})" for i, name in enumerate("xy")]
    for i, call in enumerate(calls):
        first, _, rest = call.partition(" ")
        shapes.append(f"{first if first in TYPES else element}[{len(x)}]")
        lines.append(f"r{i} = {shapes[-1]} {rest if first in TYPES else call}")
    lines.append(f"ROOT all = ({', '.join(shapes)}) tuple({', '.join(f'r{i}' for i in range(len(calls)))})")
    text = "ENTRY main {\n" + "\n".join(lines) + "\n}"
    for call, got, want in zip(calls, evaluate(parse_hlo(text), x, y), run_on_xla(text, x, y), strict=True):
        assert_close(got, want, tolerance, call)
        if not tolerance and want.dtype in (*FLOATS.values(), *NARROW_FLOATS.values()):
            assert np.array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0])), call


def unary(names):
    return [f"{name}(x)" for name in names.split()]


def binary(names):
    return [f"{name}(x, y)" for name in names.split()]


COMPARISONS = [f"pred compare(x, y), direction={name}" for name in ("EQ", "NE", "LT", "LE", "GT", "GE")]


@pytest.mark.slow
@pytest.mark.parametrize("element", INTEGERS)
def test_integers(element):
    calls = binary("add subtract multiply divide remainder maximum minimum and or xor")
    calls += binary("shift-left shift-right-logical shift-right-arithmetic")
    calls += unary("negate not popcnt count-leading-zeros" + " abs sign" * element.startswith("s"))
    compare_with_xla(element, [*calls, *COMPARISONS, "clamp(x, y, x)"])


@pytest.mark.parametrize("element", ["s64", "u64", "s32", "u8"])
def test_multiply_high(element):
    compare_with_xla(element, binary("mulhi"))


def test_integer_power():
    compare_with_xla("s32", binary("power"), values=np.array([0, 1, -1, 2, -2, -3, 7, 31, 40]))


@pytest.mark.slow
@pytest.mark.parametrize("element", FLOATS | NARROW_FLOATS)
def test_exact_float_functions(element):
    calls = binary("add subtract multiply divide remainder maximum minimum")
    calls += unary("negate abs sign floor ceil round-nearest-afz round-nearest-even sqrt")
    calls += ["pred is-finite(x)", "pred compare(x, y), direction=LT, type=TOTALORDER"]
    compare_with_xla(element, calls + COMPARISONS)


@pytest.mark.slow
@pytest.mark.parametrize(("element", "tolerance"), [("f64", 1e-13), ("f32", 1e-5), ("bf16", 2e-2)])
def test_transcendental_functions(element, tolerance):
    calls = unary("exponential exponential-minus-one log log-plus-one logistic rsqrt cbrt erf")
    calls += unary("sine cosine tan tanh acos acosh asin asinh atanh cosh sinh")
    compare_with_xla(element, calls + binary("power atan2"), tolerance)


def test_complex_functions():
    calls = unary(
        "negate sign sqrt rsqrt exponential exponential-minus-one log log-plus-one sine cosine tanh"
    )
    calls += ["f32 abs(x)", "f32 real(x)", "f32 imag(x)", *binary("multiply divide power"), *COMPARISONS[:2]]
    compare_with_xla("c64", calls, 1e-4, np.array([1 + 2j, -0.5 + 1j, 1e-5 - 1e-5j, -2 - 0.25j, 3]))


def test_complex_division_at_infinity():
    parts = [1, -2, np.inf, -np.inf, np.nan]
    compare_with_xla("c64", ["divide(x, y)"], 1e-5, np.array([complex(a, b) for a in parts for b in parts]))


@pytest.mark.parametrize("element", ["f64", "f32", "bf16", "s64", "u64", "s4", "pred"])
def test_conversions(element):
    values = edges(element)
    if element in FLOATS:
        values = np.append(values, [255.5, 256, -129, 2.0**31, -(2.0**31), 2.0**63, 2.0**64, 1e30, -1e30])
    compare_with_xla(element, [f"{target} convert(x)" for target in TYPES], values=values)


@pytest.mark.parametrize("element", FLOATS)
def test_reduce_precision(element):
    formats = [(5, 10), (8, 7), (4, 3), (2, 1), (1, 2), (11, 52)]
    calls = [f"reduce-precision(x), exponent_bits={e}, mantissa_bits={m}" for e, m in formats]
    values = np.append(edges(element), [1.0625, 1.1875, 247.0, 248.0, 65504.0, 0.0155, 0.001])
    compare_with_xla(element, calls, values=values)
    # Without a mantissa, XLA folds a NaN to infinity, as we do, but its compiled code keeps the NaN.
    no_mantissa = "reduce-precision(x), exponent_bits=2, mantissa_bits=0"
    compare_with_xla(element, [no_mantissa], values=values[~np.isnan(values)])
