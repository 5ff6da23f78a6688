"""Printing then parsing is the identity, and damaged text raises HloError and nothing else."""

import contextlib
import math
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import (
    ElementType,
    HloError,
    Layout,
    Literal,
    array,
    entry_computation,
    parse_hlo,
    parse_mlir,
    print_hlo,
    print_mlir,
    tuple_of,
    verify,
)
from hlo_dialect.attributes import Metadata
from hlo_dialect.ops import Computation, Constant, Parameter

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)

ELEMENTS = [
    element
    for element in ElementType
    if element.bits and (hasattr(ml_dtypes, element.numpy_name) or hasattr(np, element.numpy_name))
]
MLIR_SAMPLES = [
    re.sub(r" *//.*\n", "", path.read_text())
    for path in sorted((Path(__file__).parents[1] / "filecheck/dialect").glob("*.mlir"))
    if "invalid" not in path.name
]
HLO_SAMPLES = [print_hlo(parse_mlir(text)) for text in MLIR_SAMPLES]


def read_back(op):
    """The op after a trip through each syntax."""
    module = ModuleOp([Computation("main", [op], is_entry=True)])
    trips = parse_hlo(print_hlo(module)), parse_mlir(print_mlir(module))
    return [entry_computation(trip).root.owner for trip in trips]


@st.composite
def literals(draw):
    element = draw(st.sampled_from(ELEMENTS))
    dims = draw(st.lists(st.integers(0, 3), max_size=3))
    size = math.prod(dims) * element.byte_size
    data = draw(st.binary(min_size=size, max_size=size))
    mask = min(2**element.bits - 1, 255)
    return Literal(array(element, dims), bytes(byte & mask for byte in data))


@st.composite
def arrays(draw):
    dims = draw(st.lists(st.integers(0, 99), max_size=4))
    layout = Layout(
        tuple(draw(st.permutations(range(len(dims))))),
        tiles=draw(st.sampled_from([(), ((8, 128),), ((8, 128), (2, 1))])),
        element_bits=draw(st.sampled_from([0, 4])),
        memory_space=draw(st.integers(0, 2)),
    )
    dynamic = [dimension for dimension in range(len(dims)) if draw(st.booleans())]
    return array(draw(st.sampled_from([e for e in ElementType if e.bits])), dims, layout, dynamic)


@quick
@given(
    st.recursive(literals(), lambda parts: st.lists(parts, max_size=2).map(Literal.tuple_of), max_leaves=3)
)
def test_literals_survive_bit_for_bit(literal):
    assert [op.literal for op in read_back(Constant(literal))] == [literal, literal]


@pytest.mark.parametrize("element", [e for e in ELEMENTS if e.is_float and e.bits <= 16], ids=str)
def test_every_value_of_a_narrow_float_survives(element):
    count = 2**element.bits
    literal = Literal(array(element, [count]), np.arange(count, dtype=f"<u{element.byte_size}").tobytes())
    assert [op.literal for op in read_back(Constant(literal))] == [literal, literal]


@pytest.mark.parametrize("bits", [0x80000000, 0x7F800001, 0xFFC00000, 0x7FFFFFFF, 0xFF800000, 1, 0x7F7FFFFF])
def test_f32_edge_values_survive(bits):
    literal = Literal(array(ElementType.F32), bits.to_bytes(4, "little"))
    assert [op.literal for op in read_back(Constant(literal))] == [literal, literal]


@pytest.mark.slow
@quick
@given(st.recursive(arrays(), lambda parts: st.lists(parts, max_size=3).map(tuple_of), max_leaves=4))
def test_shapes_survive(shape):
    assert [op.shape for op in read_back(Parameter(0, shape))] == [shape, shape]


@pytest.mark.slow
@quick
@given(st.text(st.sampled_from('{}"\\/*<>\n\r é:,a1\x00')) | st.text())
def test_any_text_survives_in_attributes(text):
    notes = {"metadata": Metadata(op_name=text), "backend_config": text, "frontend_attributes": {"key": text}}
    original = Parameter(0, array(ElementType.F32), **notes)
    assert [op.attributes for op in read_back(original)] == [original.attributes] * 2


@st.composite
def damaged(draw, samples):
    tokens = re.findall(r"\w+|\s+|.", draw(st.sampled_from(samples)))
    junk = st.sampled_from([*'(){}[]<>,"\\%=?\x00é', "", "0", "-1", "99999999999", "token", "/*"])
    for _ in range(draw(st.integers(1, 3))):
        tokens[draw(st.integers(0, len(tokens) - 1))] = draw(junk | st.sampled_from(tokens))
    return "".join(tokens[: draw(st.none() | st.integers(0, len(tokens)))])


@pytest.mark.slow
@pytest.mark.parametrize(("parse", "samples"), [(parse_hlo, HLO_SAMPLES), (parse_mlir, MLIR_SAMPLES)])
@quick
@given(data=st.data())
def test_damaged_text_is_refused_or_is_a_module(parse, samples, data):
    module = None
    with contextlib.suppress(HloError):
        candidate = parse(data.draw(damaged(samples)))
        verify(candidate)
        module, text = candidate, print_hlo(candidate)
    if module is not None:
        assert print_hlo(parse_hlo(text)) == text
