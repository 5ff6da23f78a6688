"""The dialect's MLIR syntax. An op reads like its HLO text, with the type last:

%sum = hlo.reduce(%x, %zero), dimensions={0}, to_apply=@add : tensor<9xf32>
"""

import re
from collections.abc import Sequence
from io import StringIO
from typing import TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import (
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FunctionType,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    TensorType,
    UnitAttr,
)
from xdsl.ir import Attribute, AttributeInvT, Block, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.utils.lexer import Span

from hlo_dialect.attributes.base import resume, scanner_at
from hlo_dialect.collector import collector_paused
from hlo_dialect.errors import HloError, Position, shorten
from hlo_dialect.functions import CONSTANT, convert_callees, literal_of
from hlo_dialect.limits import MAX_NESTING
from hlo_dialect.module import PREFIX, Header
from hlo_dialect.ops import OPCODES, Computation, Constant, DotGeneral, HloOp
from hlo_dialect.stage import record_as_saved, settle
from hlo_dialect.text.dense import DENSE, read_dense
from hlo_dialect.text.habits import OP_NAMES, as_ours, unknown_op, usage
from hlo_dialect.text.instructions import (
    COMPUTATION_FIELDS,
    check_form,
    check_spelling,
    needs_dictionary,
    read_attributes,
    read_inline,
    write_attributes,
    write_inline,
)
from hlo_dialect.text.printer import Names
from hlo_dialect.text.scanner import STRING, Scanner, clean, quote, token, unquote
from hlo_dialect.text.spelling import near_miss
from hlo_dialect.text.tidying import tidied
from hlo_dialect.types import Value, shape_of_type
from hlo_dialect.xdsl_internals import (
    cache_on,
    exact_name,
    feed,
    print_every_element,
    print_value_as,
    symbol_named,
)

OpT = TypeVar("OpT", bound=HloOp)
ComputationT = TypeVar("ComputationT", bound=Computation)

_VALUE = token(r"%([\w$.-]+)(?:#(\d{1,9}))?")
_VALUE_NAME = re.compile(r"[A-Za-z_$.-][\w$.-]*", re.ASCII)
_BARE_SYMBOL = r"[A-Za-z_][\w$.]*"
_SYMBOL = token(rf"@(?:({_BARE_SYMBOL})|({STRING}))")
_IS_BARE = token(rf"\A{_BARE_SYMBOL}\Z").match
_DEFINITION = token(r"%([\w$.-]+) = (hlo\.\w+)(?=\()")
_OPS = {op_class.name: op_class for op_class in OPCODES.values()}
_OP_NAME = token(r"""(?:%[\w$.-]+(?::\d+)?\s*=\s*)?"?([\w$.-]+)""")
_NEXT_OPERAND = token(r",(?=\s*%)")
_REST_OF_LINE = token(r"([^\n]*)")


class _Parser(Parser):
    """Answers a misspelt op, notes where other dialects' ops stand, and reads their constants exactly."""

    def __init__(self, context: Context, text: str, file: str):
        super().__init__(context, "", file)
        feed(self, text, file)
        self._first_uses: dict[str, Span] = {}

    def resolve_operand(self, operand: UnresolvedOperand, type: AttributeInvT) -> SSAValue[AttributeInvT]:
        if operand.operand_name not in self.forward_ssa_references:
            self._first_uses[operand.operand_name] = operand.span
        return super().resolve_operand(operand, type)

    def parse_module(self, allow_implicit_module: bool = True) -> ModuleOp:
        try:
            return super().parse_module(allow_implicit_module)
        except ParseError as error:  # xDSL reports an undefined value at the end of the file.
            if not error.msg.startswith("values used but not defined"):
                raise
            name = next(iter(self.forward_ssa_references))
            raise ParseError(self._first_uses[name], f"no value named %{name} is defined") from None

    def parse_operation(self) -> Operation:
        scanner = scanner_at(self)
        position, found = scanner.position(), scanner.match(_OP_NAME)
        name, name_end = found[1] if found else "", scanner.pos
        if found and name.startswith("hlo.") and name not in OP_NAMES and not self.ctx.get_optional_op(name):
            scanner.fail(unknown_op(name), found.start(1))
        op = super().parse_operation()
        if name == CONSTANT and (misread := literal_of(op)) and DENSE.match(scanner.text, name_end):
            # xDSL takes the bits of a float, as in `dense<0xFF800000>`, for an integer.
            scanner.pos = name_end
            if misread.shape.element.component.is_float:
                literal = read_dense(scanner, misread.shape)
                data = BytesAttr(literal.data or b"")
                tensor = op.results[0].type
                assert isinstance(tensor, TensorType)
                op.properties["value"] = DenseIntOrFPElementsAttr(tensor, data)
                if literal.splat is None:
                    print_every_element(op.properties["value"])
        elif type(op) is ModuleOp:
            convert_callees(op)
        elif not isinstance(op, HloOp):
            cache_on(op)["hlo_position"] = position
        return op


def parse_mlir(text: str, file: str = "<string>", context: Context | None = None) -> ModuleOp:
    """Reads MLIR. By default it may hold any dialect that xDSL knows."""
    from hlo_dialect.dialect import new_context

    text = clean(text)
    if not text.strip():
        raise HloError("the input is empty", Position(file, text, 0))
    parser = None
    try:
        with collector_paused():
            parser = _Parser(context or new_context(), text, file)
            module = parser.parse_module()
            convert_callees(module)
            _check_header_spelling(module, Position(file, text, 0))
            settle(module)
            return module
    except ParseError as error:
        raise HloError(shorten(error.msg, 300), Position(file, text, error.span.start)) from None
    except RecursionError:
        cause = f"nesting is over the limit of {MAX_NESTING} levels"
    except HloError as error:
        if error.position:
            raise
        cause = error.cause
    except (DiagnosticException, ValueError) as error:  # How xDSL's own attributes refuse their parameters.
        cause = shorten(error, 300)
    raise HloError(cause, Position(file, text, parser.pos if parser else 0))


def _check_header_spelling(module: ModuleOp, start: Position) -> None:
    for key in module.attributes:
        bare = key.removeprefix(PREFIX)
        if "." in bare or (bare != key and bare in Header.keyed):
            continue
        if meant := near_miss(bare, Header.keyed):
            cause = f"unknown attribute {shorten(key)}; did you mean {PREFIX}{meant}?"
            raise HloError(cause, start._replace(offset=max(start.text.find(key), 0)))


def print_mlir(module: ModuleOp, *, metadata: bool = True, renumber: bool = False) -> str:
    """The options are those of `print_hlo`."""
    module, stream = tidied(module, metadata, renumber), StringIO()
    with record_as_saved(module):
        Printer(stream).print_op(module)
    return stream.getvalue() + "\n"


def _read_value(parser: Parser, scanner: Scanner) -> Value:
    found = scanner.need(_VALUE, "a value such as %x")
    results, index = parser.ssa_values.get(found[1], ()), int(found[2] or 0)
    if index >= len(results):
        scanner.fail(f"no value named %{shorten(found[1])} is defined above", found.start())
    return results[index]


def parse_values(parser: Parser) -> tuple[Value, ...]:
    scanner = scanner_at(parser)
    is_bracketed = scanner.accept("(")
    values = scanner.separated(lambda: _read_value(parser, scanner))
    if is_bracketed:
        scanner.expect(")")
    if scanner.accept(":"):
        start = scanner.pos
        resume(parser, scanner)
        _check_types(
            values,
            parser.parse_comma_separated_list(Parser.Delimiter.NONE, parser.parse_type),
            scanner,
            start,
        )
    else:
        resume(parser, scanner)
    return values


def _check_types(values: Sequence[Value], types: Sequence[Attribute], scanner: Scanner, start: int) -> None:
    """Operands need no types, but those that are written must be right."""
    if [value.type for value in values] != list(types):
        actual = ", ".join(str(value.type) for value in values)
        scanner.fail(f"the operands' types are ({shorten(actual)}), and not as written", start)


def _read_symbol(scanner: Scanner) -> SymbolRefAttr:
    found = scanner.need(_SYMBOL, "a computation such as @add")
    return symbol_named(StringAttr(found[1] or unquote(found[2])))


def _write_symbol(name: str) -> str:
    return f"@{name if _IS_BARE(name) else quote(name)}"


def _parse_type(parser: Parser, scanner: Scanner) -> Attribute:
    """xDSL's parser is slow, so a type that ends its line is cached by the text of that line's rest."""
    start = scanner.pos
    line = scanner.need(_REST_OF_LINE, "a type")
    known: Attribute | None = scanner.seen.get((Attribute, line[1]))
    if known is None:
        scanner.pos = start
        resume(parser, scanner)
        known = parser.parse_type()
        scanner.pos = parser.pos
        if parser.pos == scanner.after_gap(line.end()):
            scanner.seen[Attribute, line[1]] = known
    return known


def parse_op(op_class: type[OpT], parser: Parser) -> OpT:
    scanner = scanner_at(parser)
    is_bracketed = scanner.peek("(")
    try:
        op = _read_op(op_class, parser, scanner, is_bracketed)
    except HloError as error:
        may_be_stablehlo = not is_bracketed or op_class is DotGeneral
        if not (may_be_stablehlo and error.cause.startswith("expected")):
            raise
        raise HloError(f"{error.cause}; write {usage(op_class)}", error.position) from None
    resume(parser, scanner)
    return op


def _read_bare_operands(op_class: type[HloOp], parser: Parser, scanner: Scanner) -> list[Value]:
    """StableHLO's way: `hlo.add %x, %y`, and `hlo.constant dense<1.0>`."""
    if op_class.inline_key:
        scanner.need(DENSE, "'('") if op_class is Constant else scanner.expect("(")
        return []
    operands = [] if scanner.peek(":") else [_read_value(parser, scanner)]
    while scanner.match(_NEXT_OPERAND):
        operands.append(_read_value(parser, scanner))
    return operands


def _read_op(op_class: type[OpT], parser: Parser, scanner: Scanner, is_bracketed: bool = True) -> OpT:
    start = scanner.pos
    if not is_bracketed:
        operands = _read_bare_operands(op_class, parser, scanner)
    elif op_class.inline_key:
        scanner.group()  # A constant's values can be read only once its type is known.
        operands = ()
    else:
        operands = scanner.listed(lambda: _read_value(parser, scanner), "()")
    attributes = read_attributes(scanner, op_class.keyed, _read_symbol, {})
    if scanner.peek("{"):
        with scanner.blaming(scanner.pos):
            resume(parser, scanner)
            for key, attribute in parser.parse_optional_attr_dict().items():
                attributes[key] = as_ours(op_class.keyed.get(key), attribute)
            check_spelling(attributes, op_class.keyed)
        scanner = scanner_at(parser)
    scanner.expect(":")
    type_start = scanner.pos
    result_type = _parse_type(parser, scanner)
    if scanner.peek(","):  # StableHLO's select lists two.
        scanner.fail("expected only the result's type", type_start)
    if type(result_type) is FunctionType and len(result_type.outputs) == 1:
        _check_types(operands, result_type.inputs.data, scanner, type_start)
        result_type = result_type.outputs.data[0]
    if op_class.inline_key:
        with scanner.blaming(type_start):
            shape = shape_of_type(result_type)
        end, scanner.pos = scanner.pos, start
        scanner.accept("(")
        attributes[op_class.inline_key] = read_inline(scanner, op_class, shape)
        if is_bracketed:
            scanner.expect(")")
        scanner.pos = end
    op = op_class.from_parts(operands, result_type, attributes)
    op.position = Position(scanner.file, scanner.text, max(scanner.text.rfind(op.name, 0, start), 0))
    try:
        check_form(op)
    except HloError as error:
        is_astray = not is_bracketed or attributes.keys() - op_class.keyed.keys()
        raise op.error(f"{error.cause}; write {usage(op_class)}" if is_astray else error.cause) from None
    return op


def print_op(op: HloOp, printer: Printer) -> None:
    foreign = {key: attribute for key, attribute in op.attributes.items() if needs_dictionary(op, key)}
    ours = op
    if foreign:
        ours = op.from_parts((), op.result.type, {k: a for k, a in op.attributes.items() if k not in foreign})
    printer.print_string("(")
    if op.inline_key in ours.attributes:
        printer.print_string(write_inline(op))
    printer.print_list(op.inputs, printer.print_ssa_value)
    # Without an indent, xDSL leaves the line breaks within a value as they are.
    printer.print_string(f"){write_attributes(ours, _write_symbol)}", indent=0)
    printer.print_op_attributes(foreign)
    cached = cache_on(op.result.type)
    if "hlo_text" not in cached:
        cached["hlo_text"] = str(op.result.type)
    printer.print_string(f" : {cached['hlo_text']}")


def parse_computation(op_class: type[ComputationT], parser: Parser) -> ComputationT:
    position = scanner_at(parser).position()
    attributes: dict[str, Attribute] = {}
    if parser.parse_optional_keyword("entry"):
        attributes["entry"] = UnitAttr()
    attributes["sym_name"] = StringAttr(parser.parse_symbol_name().data)
    if more := parser.parse_optional_attr_dict_with_keyword():
        with scanner_at(parser).blaming(position.offset):
            check_spelling(more.data, COMPUTATION_FIELDS)
        attributes |= more.data
    computation = op_class.create(attributes=attributes, regions=[_parse_body(parser)])
    computation.position = position
    return computation


def _parse_body(parser: Parser) -> Region:
    """Reads our own ops without xDSL's lexer, which would take most of the time, and others with it."""
    scanner = scanner_at(parser)
    scanner.expect("{")
    outer_values, parser.ssa_values = parser.ssa_values, {}
    block = Block()
    while not scanner.accept("}"):
        found = _DEFINITION.match(scanner.text, scanner.pos)
        if found and found[2] in _OPS and found[1] not in parser.ssa_values:
            scanner.pos = found.end()
            op = _read_op(_OPS[found[2]], parser, scanner)
            op.hlo_name = None if found[1][0].isdigit() else found[1]
            parser.ssa_values[found[1]] = (op.result,)
            if scanner.peek("loc("):
                resume(parser, scanner)
                op.location = parser.parse_optional_location() or op.location
                scanner.pos = parser.pos
        else:
            start = scanner.pos
            resume(parser, scanner)
            op = parser.parse_operation()
            if isinstance(op, HloOp):  # In the generic form.
                with scanner.blaming(start):
                    check_spelling(op.attributes, op.keyed)
            scanner.pos = parser.pos
        block.add_op(op)
    parser.ssa_values = outer_values
    resume(parser, scanner)
    return Region(block)


def print_computation(computation: Computation, printer: Printer) -> None:
    printer.print_string(" entry " if computation.is_entry else " ")
    printer.print_symbol_name(computation.sym_name)
    printer.print_op_attributes(
        computation.attributes, reserved_attr_names=("entry", "sym_name"), print_keyword=True
    )
    printer.print_string(" ")
    if computation.regions[0].blocks:
        _name_values(computation, printer)
    printer.print_region(computation.regions[0])


def _name_values(computation: Computation, printer: Printer) -> None:
    """Gives the printer exact, distinct names. Its own suffix for a twin may be another value's name."""
    values = [value for op in computation.regions[0].walk() for value in op.results]
    names, taken = Names(map(exact_name, values), _VALUE_NAME), set[str]()
    for value in values:
        if (name := exact_name(value)) is not None:
            print_value_as(printer, value, names.claim(name, "", taken))
    printer.ssa_names.update(dict.fromkeys(taken, 1))
