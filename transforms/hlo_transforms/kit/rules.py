"""`@rule` makes an xDSL rewrite pattern of a function from an op to its replacement."""

import inspect
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, Literal, get_args, get_type_hints, overload

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from hlo_dialect import HloError, Value, shape_of
from hlo_dialect.ops import HloOp
from hlo_dialect.symbols import module_of
from hlo_dialect.text.printer import describe
from hlo_dialect.xdsl_internals import cache_on
from hlo_transforms import reporting
from hlo_transforms.kit import gate
from hlo_transforms.kit.committing import commit, take_over
from hlo_transforms.kit.context import RewriteContext
from hlo_transforms.kit.emit import Emit
from hlo_transforms.kit.fact_cache import FactCache
from hlo_transforms.kit.guards import vet
from hlo_transforms.kit.pattern_check import check_patterns
from hlo_transforms.kit.proposal import Proposal

RuleFunction = Callable[[Any, Emit], Value | HloOp | None]
Inexact = bool | Literal["floats"]


class Rule(RewritePattern):
    """The annotation of the function's first parameter says which ops it is tried on."""

    def __init__(self, function: RuleFunction, inexact: Inexact = False, dynamic_shapes: bool = False):
        self.function = function
        self.inexact = inexact
        """It may change a result for NaN, infinity, signed zero, overflow or rounding."""
        self.dynamic_shapes = dynamic_shapes
        self.name = function.__name__
        self.reason = (inspect.getdoc(function) or "").partition("\n")[0]
        if function.__code__.co_argcount != 2:
            raise HloError(f"the rule {self.name} must take two parameters, an op and emit")
        self._is_by_user = not str(function.__module__).startswith("hlo_transforms.")
        if self._is_by_user and isinstance(function, FunctionType):
            check_patterns(function)  # Our own rules have tests, and start-up is spared the time.
        root = get_type_hints(function).get(function.__code__.co_varnames[0], HloOp)
        self.roots: tuple[type[HloOp], ...] = get_args(root) or (root,)
        if not all(isinstance(each, type) and issubclass(each, HloOp) for each in self.roots):
            raise HloError(f"the first parameter of the rule {self.name} must be annotated with HLO ops")

    def __repr__(self) -> str:
        return f"<rule {self.name}>"

    def is_exact_on(self, op: HloOp) -> bool:
        if self.inexact == "floats":
            return not any(shape_of(v).element.component.is_float for v in (op.result, *op.inputs))
        return not self.inexact

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.roots):
            self.rewrite(op, Emit(op, FactCache.of(rewriter)), rewriter, fast_math=False)

    def rewrite(self, op: HloOp, emit: Emit, rewriter: PatternRewriter, fast_math: bool) -> bool:
        """Replaces the op, if the function finds a replacement and the kit has no objection to it."""
        is_allowed = fast_math or not self.inexact or self.is_exact_on(op)
        if not gate.allows(self.name) or not (is_allowed or reporting.is_explaining()):
            return False
        try:
            found = self.function(op, emit)
            if found is not None and (proposal := self._propose(op, found, emit)):
                context = _context_of(op, rewriter)
                reason = vet(proposal, context, self.dynamic_shapes) if is_allowed else "it needs fast-math"
                if reason is None:
                    self._commit(proposal, context, rewriter)
                    return True
                reporting.explain_once(
                    (self, op), lambda: f"{self.name} leaves {op.display_name} alone: {reason}"
                )
                if is_allowed and context.backend.mends_kernels:  # Inside JAX no one sees the module.
                    reporting.warn(f"the rule {self.name} matched, but was not applied: {reason}")
        except Exception:
            emit.undo()
            raise
        if emit.ops or emit.callees:
            emit.undo()
        return False

    def _propose(self, op: HloOp, found: object, emit: Emit) -> Proposal | None:
        if isinstance(found, HloOp):
            found = found.result if found.parent else emit(found)
        if not isinstance(found, SSAValue):
            raise op.error(f"the rule {self.name} must return a value or None, but returned {found!r}")
        if found is op.result:
            return None
        if isinstance(found.owner, HloOp) and found.owner.parent is None:
            emit(found.owner)
        if shape_of(found).any_precision is not op.shape.any_precision:
            raise op.error(f"the rule {self.name} would replace {op.shape} by {shape_of(found)}")
        emit.drop_unused(found)
        proposal = Proposal(op, found, emit)
        if op.result in proposal.sources:
            raise op.error(f"the rule {self.name} builds on the op that it replaces; use op.copy() for that")
        return proposal

    def _commit(self, proposal: Proposal, context: RewriteContext, rewriter: PatternRewriter) -> None:
        take_over(proposal, context)
        reporting.count_hit(self.name)
        reporting.explain(lambda: self._explanation(proposal))
        gate.record(self.name, proposal.op, self.reason, lambda: _both_forms(proposal), self._is_by_user)
        commit(proposal, rewriter)

    def _explanation(self, proposal: Proposal) -> str:
        old, *new = describe([proposal.op, *(proposal.new_ops or [proposal.value.owner])])
        return "\n".join([f"{self.name}: {self.reason}", f"  - {old}", *(f"  + {line}" for line in new)])


def _both_forms(proposal: Proposal) -> gate.Forms:
    old = [*dict.fromkeys([*proposal.dropped_ops, *reversed(proposal.inner_ops)]), proposal.op]
    lines = describe([*old, *(proposal.new_ops or [proposal.value.owner])])
    return gate.Forms(lines[: len(old)], lines[len(old) :])


def _context_of(op: HloOp, rewriter: PatternRewriter) -> RewriteContext:
    """The context of the current sweep. It is cached on the rewriter, which xDSL makes anew for each."""
    known: dict[object, RewriteContext] = cache_on(rewriter).setdefault("hlo_rewrite_contexts", {})
    module = module_of(op)
    return known.get(module) or known.setdefault(module, RewriteContext(module))


@overload
def rule(function: RuleFunction, /) -> Rule: ...
@overload
def rule(*, inexact: Inexact = False, dynamic_shapes: bool = False) -> Callable[[RuleFunction], Rule]: ...
def rule(
    function: RuleFunction | None = None, /, *, inexact: Inexact = False, dynamic_shapes: bool = False
) -> Rule | Callable[[RuleFunction], Rule]:
    """Decorates a function that returns the value to replace its op with, or None to leave it.

    With `inexact=True` it runs only under fast-math. With `inexact="floats"` it also runs without, on ops
    that involve no floats. With `dynamic_shapes=True` it knows that a dimension may be only a bound.
    """
    if function is None:
        return lambda function: Rule(function, inexact, dynamic_shapes)
    return Rule(function, inexact, dynamic_shapes)


def rules_in(namespace: Mapping[str, object]) -> list[Rule]:
    """The rules of a file in the order written: `rules_in(vars(module))`."""
    return [value for value in namespace.values() if isinstance(value, Rule)]
