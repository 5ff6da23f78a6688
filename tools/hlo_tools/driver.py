"""hlo-opt: xDSL's driver with HLO text, XLA's flags and XLA's pass names."""

import argparse
import gc
import inspect
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from io import BytesIO, StringIO
from typing import IO

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass, PassPipeline
from xdsl.universe import Universe
from xdsl.utils.arg_spec import parse_spec
from xdsl.xdsl_opt_main import VersionAction, xDSLOptMain

from hlo_dialect import HloError, print_hlo, print_mlir, verify
from hlo_dialect.errors import shorten
from hlo_dialect.stage import record_as_saved, settle
from hlo_dialect.text.tidying import tidied
from hlo_tools import observers
from hlo_tools.bisecting import add_bisection_flags, counting_rewrites
from hlo_tools.expected_errors import ExpectedErrors
from hlo_tools.files import (
    SYNTAXES,
    parse_module,
    read_input,
    show_progress,
    syntax_of,
    write_output,
)
from hlo_tools.stage_flags import add_stage_flags, apply_stage_flags
from hlo_tools.user_passes import add_load_flag, blaming_user_code, load_passes
from hlo_tools.xla_flags import add_xla_flags, enabled_passes, in_our_flags, list_stages
from hlo_transforms.kit.plans import warn_if_plan_is_undone
from hlo_transforms.pipeline import parse_passes, with_xla_names
from hlo_transforms.registry import ALL_PASSES
from hlo_transforms.reporting import Listener, listening

_SAME_AS_INPUT = "mlir{}"
"""Stands for a missing -t: xDSL insists on a default that names a target."""


class _Pending(StringIO):
    """Output that is held back until every chunk has succeeded."""

    def close(self) -> None: ...


class _PrintVersions(VersionAction):
    """Looks our version up only when it is asked for, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"hlo-opt {version('hlo-dialect')} on xdsl {version('xdsl')}")
        parser.exit()


class HloOptMain(xDSLOptMain):
    def __init__(self, args: Sequence[str] | None = None):
        self.pending = _Pending()
        self.syntax = "mlir"
        self.expected = ExpectedErrors()
        self.running: ModulePass | None = None
        self.loaded_passes: list[str] = []
        # Finding the plug-ins reads every installed package, and xDSL would do so in each `register_all_`.
        self.multiverse = Universe.get_multiverse()
        super().__init__(
            "Runs passes over a module in HLO text or MLIR.",
            in_our_flags(sys.argv[1:] if args is None else args),
        )

    def register_all_dialects(self) -> None:
        for name, load in self.multiverse.all_dialects.items():
            self.ctx.register_dialect(name, load)

    def register_all_frontends(self) -> None:
        self.available_frontends |= self.multiverse.all_frontends

    def register_all_passes(self) -> None:
        self.available_passes |= self.multiverse.all_passes

    def register_all_targets(self) -> None:
        self.available_targets |= self.multiverse.all_targets

    def register_all_arguments(self, arg_parser: argparse.ArgumentParser) -> None:
        arg_parser.register("action", VersionAction, _PrintVersions)
        super().register_all_arguments(arg_parser)
        arg_parser.set_defaults(target=_SAME_AS_INPUT)
        ours = ", ".join(SYNTAXES)
        shorter_help = {
            "passes": "passes to run, such as 'dce,hlo-memory-scheduler{algorithm=list}'; see --list-passes",
            "target": f"the output's syntax: {ours}, or one of xDSL's; by default the input's",
            "frontend": f"the input's syntax: {ours}; by default hlo, unless the suffix is .mlir or .pb",
        }
        for action in arg_parser._actions:
            action.help = shorter_help.get(action.dest, action.help)
        add = arg_parser.add_argument
        add("--o", dest="output_file", help="XLA's spelling of -o")
        add("--format", dest="frontend", help="XLA's spelling of -f")
        add_xla_flags(arg_parser)
        add_stage_flags(arg_parser)
        add("--list-passes", action="store_true", help="list the HLO passes and exit")
        add_load_flag(arg_parser, "add the rules and passes of a Python file")
        add(
            "--verify-layouts",
            action="store_true",
            help="also check the rules that hold once layouts are assigned",
        )
        add("--explain", action="store_true", help="say what each pass decides and why, on standard error")
        add("--diff", action="store_true", help="show what each pass changes, on standard error")
        add("--rule-hits", action="store_true", help="count how often each rule fires, on standard error")
        add("--check-equivalence", action="store_true", help="check that each pass keeps the results")
        add_bisection_flags(arg_parser)
        add("--no-metadata", action="store_true", help="print no metadata or stack frames")
        add("--renumber", action="store_true", help="name ops by opcode and place: add.1, add.2")

    def setup_pipeline(self) -> None:
        self.available_passes = with_xla_names(self.available_passes)
        for path in self.args.load:
            loaded = load_passes(path)
            self.available_passes |= loaded
            self.loaded_passes += dict.fromkeys(load().name for load in loaded.values())
        steps = enabled_passes(parse_passes(self.args.passes, self.available_passes), self.args)
        self.pipeline = PassPipeline(tuple(steps), self._between_passes)
        self.observers = self._observers()

    def _observers(self) -> list[observers.Observer]:
        """In the order in which they see a pass's result."""
        chosen: list[observers.Observer] = []
        if self.args.time_passes:
            chosen.append(observers.Timer())
        if not self.args.disable_verify:
            chosen.append(observers.Verifier(self.args.verify_layouts))
        if self.args.diff:
            chosen.append(observers.Differ(self._render))
        if self.args.check_equivalence:
            from hlo_tools.equivalence import EquivalenceChecker  # It imports NumPy.

            chosen.append(EquivalenceChecker())
        return chosen

    def _between_passes(
        self, previous: ModulePass | None, module: ModuleOp, following: ModulePass | None
    ) -> None:
        if previous:
            for observer in self.observers:
                observer.after(previous, module)
            warn_if_plan_is_undone(module, previous.name)
        elif not self.args.disable_verify:
            verify(module, layouts=self.args.verify_layouts)
        if previous and following and self.args.print_between_passes:
            print(f"IR after {previous.name}:\n{self._render(module)}")
        self.running = following
        if following:
            for observer in reversed(self.observers):
                observer.before(following, module)

    def apply_passes(self, prog: ModuleOp) -> None:
        with self.expected.noting():
            self._apply_passes(prog)

    def _apply_passes(self, prog: ModuleOp) -> None:
        settle(prog)  # xDSL's own front ends do not.
        apply_stage_flags(prog, self.args)
        try:
            with counting_rewrites(self.args):
                super().apply_passes(prog)
        except (ValueError, NotImplementedError) as error:  # How xDSL's own passes refuse a module.
            if self.running is None or not type(self.running).__module__.startswith("xdsl."):
                raise
            raise HloError(f"{self.running.name}: {shorten(error, 300)}") from None

    def _is_hlo_text(self, module: ModuleOp) -> bool:
        """HLO text in gives HLO text out, unless a pass has lowered the module to other dialects."""
        return self.syntax != "mlir" and all(op.name == "hlo.computation" for op in module.ops)

    def _render(self, module: ModuleOp) -> str:
        printer = print_hlo if self._is_hlo_text(module) else print_mlir
        return printer(module, metadata=not self.args.no_metadata, renumber=self.args.renumber)

    def prepare_input(self) -> tuple[list[tuple[IO[bytes], int]], str]:
        self.data, self.input_name = read_input(self.args.input_file)
        asked = self.args.frontend
        self.syntax = parse_spec(asked).name if asked else syntax_of(self.data, self.input_name)
        if self.args.verify_diagnostics:
            text = self.data.decode(errors="replace")
            self.expected = ExpectedErrors(text, self.input_name, self.args.split_input_file)
        return super().prepare_input()

    def get_input_stream(self) -> tuple[IO[bytes], str]:
        return BytesIO(self.data), self.syntax

    def parse_chunk(self, chunk: IO[bytes], file_extension: str, start_offset: int = 0) -> ModuleOp | None:
        self.expected.part += 1
        with self.expected.noting():
            return self._parse_chunk(chunk, file_extension, start_offset)

    def _parse_chunk(self, chunk: IO[bytes], file_extension: str, start_offset: int) -> ModuleOp | None:
        if self.syntax not in SYNTAXES or self.args.no_implicit_module:
            return super().parse_chunk(chunk, file_extension, start_offset)
        # Blank lines stand in for the earlier chunks, so that messages count lines of the whole file.
        module = parse_module(b"\n" * start_offset + chunk.read(), self.input_name, self.syntax, self.ctx)
        gc.freeze()  # The module stays for the whole run, so no collection need visit it.
        return module

    def prepare_output(self) -> IO[str]:
        return sys.stdout if self.args.output_file in (None, "-") else self.pending

    def output_resulting_program(self, prog: ModuleOp) -> str:
        asked = self.args.target
        prog = tidied(prog, not self.args.no_metadata, self.args.renumber)
        if asked == _SAME_AS_INPUT:
            self.args.target = "hlo" if self._is_hlo_text(prog) and not self.args.print_op_generic else "mlir"
        try:
            with self.expected.noting(), record_as_saved(prog):
                return super().output_resulting_program(prog)
        except ValueError as error:  # How xDSL refuses a target's options.
            raise HloError(f"-t {self.args.target}: {error}") from None
        finally:
            self.args.target = asked

    def list_passes(self) -> None:
        for name in ALL_PASSES:
            summary = inspect.getdoc(inspect.getmodule(self.available_passes[name]())) or ""
            print(f"{name:36}{summary.splitlines()[0]}")
        for name in self.loaded_passes:
            print(name)

    def run(self) -> None:
        if self.args.list_passes:
            return self.list_passes()
        if self.args.list_stages:
            return list_stages()
        warnings.formatwarning = lambda message, *_, **__: f"hlo-opt: warning: {message}\n"
        self.args.verify_diagnostics |= self.args.parsing_diagnostics
        listener = Listener(
            explain=_tell if self.args.explain else None,
            notice=_tell,
            progress=show_progress if sys.stderr.isatty() else None,
        )
        with listening(listener), blaming_user_code(self.args.load):
            super().run()
        self.expected.check()
        if self.prepare_output() is self.pending and self.pending.getvalue():
            write_output(self.args.output_file, self.pending.getvalue())
        for name, count in listener.hits.most_common() if self.args.rule_hits else ():
            _tell(f"{count:8} {name}")


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
