"""What people who know StableHLO or HLO text write in our MLIR, and the spelling to answer it with."""

from difflib import get_close_matches

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr
from xdsl.ir import Attribute

from hlo_dialect.attributes.basic import DimensionAttr, DimsAttr, IntAttr
from hlo_dialect.errors import shorten
from hlo_dialect.ops import OPCODES, Computation, Control, Convolution, Dot, DotGeneral, HloOp, Root
from hlo_dialect.ops.fields import AttributeField, CalleeField, OperandField

OP_NAMES = {op_class.name for op_class in (Computation, Control, Root, *OPCODES.values())}

_OTHER_NAMES = {
    "broadcast_in_dim": "broadcast",
    "case": "conditional",
    "clz": "count_leading_zeros",
    "concat": "concatenate",
    "const": "constant",
    "cos": "cosine",
    "div": "divide",
    "exp": "exponential",
    "expm1": "exponential_minus_one",
    "func": "computation",
    "if": "conditional",
    "log1p": "log_plus_one",
    "max": "maximum",
    "min": "minimum",
    "mul": "multiply",
    "neg": "negate",
    "optimization_barrier": "opt_barrier",
    "pow": "power",
    "rem": "remainder",
    "return": "root",
    "sigmoid": "logistic",
    "sin": "sine",
    "sub": "subtract",
    "yield": "root",
}


def unknown_op(name: str) -> str:
    bare = name.removeprefix("hlo.").replace("-", "_")
    similar = get_close_matches(_OTHER_NAMES.get(bare, bare), [known[len("hlo.") :] for known in OP_NAMES], 1)
    return f"there is no op named {shorten(name)}" + "".join(f"; did you mean hlo.{s}?" for s in similar)


def usage(op_class: type[HloOp]) -> str:
    """`hlo.slice(%source), slice={[0:2]} : TYPE`."""
    if op_class is DotGeneral:  # StableHLO's dot_general is HLO's dot. HLO's own is for scales and sparsity.
        op_class = Dot
    rare = "extras" if op_class in (Dot, Convolution) else None
    operands = [
        f"%{field.name}" + "..." * field.is_variadic
        for field in op_class.declared.values()
        if isinstance(field, OperandField) and field.name != rare
    ]
    inline = op_class.inline_key
    keys = [key for key in op_class.keyed if key in (*op_class.required_keys, *_USUAL_KEYS) and key != inline]
    attributes = "".join(f", {key}={_example(op_class.keyed[key])}" for key in keys)
    return f"{op_class.name}({inline.upper() or ', '.join(operands)}){attributes} : TYPE"


_USUAL_KEYS = ("dimensions", "lhs_contracting_dims", "rhs_contracting_dims")
_EXAMPLES = {
    "hlo.dimension": "{0}",
    "hlo.dims": "{0}",
    "hlo.direction": "LT",
    "hlo.int": "0",
    "hlo.padding": "1_1",
    "hlo.ranges": "{[0:2]}",
}


def _example(field: AttributeField | CalleeField) -> str:
    return "@callee" if isinstance(field, CalleeField) else _EXAMPLES.get(field.kind.name, "...")


def as_ours(field: AttributeField | CalleeField | None, attribute: Attribute) -> Attribute:
    """Takes `{dimensions = array<i64: 1, 0>}`, `{dimensions = [1, 0]}` and `{index = 0 : i32}`."""
    kind = field.kind if isinstance(field, AttributeField) else None
    parts = attribute.data if isinstance(attribute, ArrayAttr) else [attribute]
    if isinstance(attribute, DenseArrayBase):
        numbers = list(attribute.get_values())
    else:
        numbers = [part.value.data if isinstance(part, IntegerAttr) else None for part in parts]
    integers = tuple(number for number in numbers if isinstance(number, int))
    if len(integers) != len(numbers):
        return attribute
    if kind is DimsAttr and not isinstance(attribute, IntegerAttr):
        return DimsAttr.of(integers)
    if kind is not None and kind in (IntAttr, DimensionAttr) and len(integers) == 1:
        return kind.of(integers[0])
    return attribute
