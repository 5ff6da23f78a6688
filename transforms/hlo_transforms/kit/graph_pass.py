"""The base class of passes that look at a whole computation. It finds the ops, and tidies up after edits."""

from abc import abstractmethod
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import ClassVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block

from hlo_dialect import Value, computations
from hlo_dialect.collector import collector_paused
from hlo_dialect.module import callees_first
from hlo_dialect.ops import Computation, HloOp
from hlo_dialect.topology import Topology
from hlo_dialect.xdsl_internals import ops_in
from hlo_transforms import reporting
from hlo_transforms.kit import gate
from hlo_transforms.kit.base_pass import (
    HloPass,
    declines_fixed_buffers,
    declines_unknown_buffers,
    has_fixed_buffers,
    hlo_ops,
)
from hlo_transforms.kit.call_graph import CallGraph
from hlo_transforms.kit.context import Place, RewriteContext
from hlo_transforms.kit.copies import insert_copies
from hlo_transforms.kit.reordering import restore_order
from hlo_transforms.kit.replacer import Refused, Replacer
from hlo_transforms.registry import xla_name


class _LimitReached(Refused):
    """Ends a pass's `rewrite` in a bisection, since a `with` statement cannot skip its block."""


class Editor:
    """What one run of a pass edits a module with."""

    def __init__(self, module: ModuleOp, pass_name: str):
        self.module, self.pass_name = module, pass_name
        self.calls = CallGraph(module)
        self.edits = 0

    @cached_property
    def _replacer(self) -> Replacer:
        return Replacer(self.module, self.pass_name)

    @cached_property
    def free_channels(self) -> Iterator[int]:
        """Channel ids that no op has."""
        return count(1 + max((getattr(op, "channel_id", 0) or 0 for op in hlo_ops(self.module)), default=0))

    @cached_property
    def topology(self) -> Topology:
        """The devices that the module runs on, by its header and by all of its collectives."""
        return Topology.needed_by(hlo_ops(self.module))

    @contextmanager
    def attempt(self, verb: str, ops: Sequence[HloOp]) -> Generator[None]:
        """Encloses one edit of these ops. `Refused` ends it, and must come before anything has changed.

        Either way `--explain` tells: "merged %a, %b", or "left %a, %b alone" and why.
        Blame and bisection count it as a rewrite, and past their limit it ends the pass.
        """
        if not gate.allows(self.pass_name):
            raise _LimitReached("rewriting is switched off")
        names = ", ".join(op.display_name for op in ops) if reporting.is_explaining() else ""
        try:
            with gate.recording(self.pass_name, ops[0] if ops else self.module):
                yield
        except Refused as refusal:
            reason = str(refusal)
            reporting.explain(lambda: f"{self.pass_name}: left {names} alone: {reason}")
        else:
            self.edits += 1
            reporting.count_hit(self.pass_name)
            reporting.explain(lambda: f"{self.pass_name}: {verb} {names}")

    def replace(self, values: Mapping[HloOp, Value]) -> None:
        """Replaces all of these ops, with the guards of a rule, or raises `Refused` and replaces none."""
        self._replacer.replace(values)
        self.edits += 1

    def count_rewrite(self, op: HloOp) -> None:
        """Call this just before an edit that is no `replace` or whole `attempt`, so that blame can name it.

        Raises `Refused` past the limit of a bisection.
        """
        if not gate.allows(self.pass_name):
            raise Refused("rewriting is switched off")
        gate.record(self.pass_name, op)
        self.edits += 1

    def own_callees(self, caller: HloOp, inner_ops: Sequence[HloOp] = ()) -> list[HloOp]:
        """Call this before editing an op's callees: it clones those that other ops call too.

        Returns the ops that now stand for `inner_ops`, which are ops of those callees.
        """
        before = caller.callees
        if not self.calls.own_callees(caller):
            return list(inner_ops)
        pairs = (zip(old.instructions(), new.instructions()) for old, new in zip(before, caller.callees))
        clones = {op: clone for pair in pairs for op, clone in pair}
        return [clones[op] for op in inner_ops]


@dataclass(frozen=True)
class GraphPass(HloPass):
    """A pass that may move ops, and so leaves compiled and scheduled modules alone."""

    callers_first: ClassVar[bool] = False
    accepts_compiled: ClassVar[bool] = False
    """Set it if the pass moves no op, and itself makes sure that no buffer is overwritten too early."""
    mends_buffers: ClassVar[bool] = False
    """Set it if the pass keeps layouts and kernels. Compiled modules then get copy insertion after it."""

    @abstractmethod
    def rewrite(self, ops: list[HloOp], editor: Editor) -> None:
        """Gets the ops of each computation or function, callees first. It may leave them out of order."""

    @collector_paused()
    def run(self, module: ModuleOp) -> bool:
        name = xla_name(self.name)
        if not gate.allows(name):  # This also holds back the edits that do not count as rewrites.
            return False
        must_mend = self.mends_buffers and has_fixed_buffers(module)
        declines = declines_unknown_buffers if must_mend else declines_fixed_buffers
        if not self.accepts_compiled and declines(module, name):
            return False
        editor, context = Editor(module, name), RewriteContext(module)
        blocks = [block for block in _blocks(module) if not _is_kernel(block, context)]
        for block in reversed(blocks) if self.callers_first else blocks:
            edits = editor.edits
            with suppress(_LimitReached):
                self.rewrite([op for op in ops_in(block) if isinstance(op, HloOp)], editor)
            if editor.edits > edits:
                restore_order(block)
        if editor.edits:
            editor.calls.remove_orphans()
            if must_mend:
                insert_copies(module)
        return editor.edits > 0


def _blocks(module: ModuleOp) -> list[Block]:
    bodies = [computation.block for computation in callees_first(computations(module))]
    others = (op for top in module.ops if type(top) is not Computation for op in top.walk(region_first=True))
    return bodies + [block for op in others for region in op.regions for block in region.blocks]


def _is_kernel(block: Block, context: RewriteContext) -> bool:
    """The body of a fusion or of an asynchronous op is one kernel, and stays as it is."""
    return block.first_op is None or context.place_of(block.first_op) in (Place.KERNEL, Place.SEALED)
