"""Counts rewrites, and holds back those past a limit or by a rule that is switched off. For bisection.

with gating(Gate(limit=10, disabled={"add_zero"})) as gate:
    run_passes(module, "algsimp")
print(gate.rewrites[-1].rule)
"""

from collections.abc import Callable, Collection, Generator, Hashable, Iterable
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import Operation

from hlo_dialect.errors import Position
from hlo_dialect.ops import HloOp
from hlo_dialect.text.printer import name_in_file
from hlo_transforms.context import setting


class Forms(NamedTuple):
    """What a rewrite has replaced, and with what, as lines of HLO text."""

    before: list[str]
    after: list[str]


class Rewrite(NamedTuple):
    rule: str
    reason: str
    op_name: str
    position: Position | None
    situation: Hashable
    """Equal where a rule meets the same kind of op again, as in each layer of a model."""
    forms: Forms | None
    """The ops before and after.

    They are kept only for the last rewrite within a limit, if a `@rule` made it.
    """
    is_by_user: bool = False
    """Made by a `@rule` from outside this package."""

    def __str__(self) -> str:
        return f"{self.rule} on {self.op_name}" + (f" at {self.position}" if self.position else "")


@dataclass
class Gate:
    limit: int | None = None
    disabled: Collection[str] = ()
    rewrites: list[Rewrite] = field(default_factory=list[Rewrite])
    """Those that it has let through."""
    known: set[str] = field(default_factory=set[str])
    """The rules of the passes that have run."""


_gate: ContextVar[Gate | None] = ContextVar("gate", default=None)


def gating(gate: Gate) -> AbstractContextManager[Gate]:
    return setting(_gate, gate)


def current_gate() -> Gate | None:
    return _gate.get()


def rewrites_made() -> int:
    return len(gate.rewrites) if (gate := _gate.get()) else 0


def announce(rules: Iterable[str]) -> None:
    """Call this with a pass's rules, so that they are known even if the module has no op for them."""
    if gate := _gate.get():
        gate.known.update(rules)


def allows(rule: str) -> bool:
    if (gate := _gate.get()) is None:
        return True
    gate.known.add(rule)
    return len(gate.rewrites) != gate.limit and rule not in gate.disabled


def record(
    rule: str,
    op: Operation,
    reason: str = "",
    forms: Callable[[], Forms] | None = None,
    is_by_user: bool = False,
) -> None:
    """Call this for each rewrite that `allows` has allowed."""
    if gate := _gate.get():
        is_last = len(gate.rewrites) + 1 == gate.limit
        gate.rewrites.append(_rewrite(rule, op, reason, forms() if forms and is_last else None, is_by_user))


@contextmanager
def recording(rule: str, op: Operation) -> Generator[None]:
    """Records the block as one rewrite, unless it raises or records rewrites of its own."""
    if (gate := _gate.get()) is None:
        yield
        return
    made, rewrite = len(gate.rewrites), _rewrite(rule, op)  # The block may erase the op.
    yield
    if len(gate.rewrites) == made:
        gate.rewrites.append(rewrite)


def _rewrite(
    rule: str, op: Operation, reason: str = "", forms: Forms | None = None, is_by_user: bool = False
) -> Rewrite:
    name, position, situation = op.name, None, op.name
    if isinstance(op, HloOp):
        name, position = f"%{name_in_file(op.result) or op.opcode}", op.position
        situation = op.opcode, op.shape, *(type(value.owner) for value in op.inputs)
    return Rewrite(rule, reason, name, position, (rule, situation), forms, is_by_user)
