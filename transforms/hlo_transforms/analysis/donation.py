"""Which results of a program as written will lie over a donated argument."""

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import Header, Value, entry_computation, ops, shape_of
from hlo_dialect.graph import defining_op


def donated_results(module: ModuleOp) -> dict[Value, Value]:
    """For the results that have one, the parameter whose buffer they get."""
    entry, header, found = entry_computation(module), Header(module), dict[Value, Value]()
    root, parameters = defining_op(entry.root), entry.parameters()
    aliases = {output: number for output, (number, path), _ in header.input_output_alias if not path}
    donors = [number for number, path in header.buffer_donor if not path]
    outputs = {(n,): v for n, v in enumerate(root.inputs)} if type(root) is ops.Tuple else {(): root.result}
    for output, result in outputs.items():
        # Where the module leaves the choice to XLA, that takes the first donor of the right size.
        fitting = (n for n in donors if parameters[n].shape.byte_size == shape_of(result).byte_size)
        if output not in aliases and (donor := next(fitting, None)) is not None:
            aliases[output] = donor
            donors.remove(donor)
        if type(call := result.owner) is ops.CustomCall and call.target == ops.RESULT_SHARDING:
            result = call.inputs[0]
        if output in aliases and shape_of(result).plain is parameters[aliases[output]].shape.plain:
            found[result] = parameters[aliases[output]].result
    return found
