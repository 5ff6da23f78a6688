"""The command line of hlo-reduce."""

import argparse
import math
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from hlo_dialect import print_hlo, print_mlir, verify
from hlo_tools.files import (
    SYNTAXES,
    is_stream,
    parse_module,
    read_input,
    save_input,
    show_progress,
    syntax_of,
    write_output,
)
from hlo_tools.reduce.by_command import CommandJudge
from hlo_tools.reduce.patience import Patience
from hlo_tools.reduce.search import Search, Size
from hlo_tools.stage_flags import add_stage_flags, apply_stage_flags
from hlo_tools.user_passes import add_load_flag

SECONDS_BETWEEN_LINES = 5


def _seconds(text: str) -> float:
    if not 0 < (seconds := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"expected more than 0 seconds, but got {text}")
    return min(seconds, 10**6)  # The system's timers take no more.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hlo-reduce", description="Shrinks a module for as long as it stays interesting."
    )
    add, either = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("module", nargs="?", help="HLO text, or MLIR if it ends in .mlir; by default standard input")
    add("-o", "--output", metavar="FILE", help="where to keep the smallest module so far")
    either(
        "--test",
        metavar="COMMAND",
        help="gets a file as its last argument, and exits with 0 if it is interesting",
    )
    either("-p", "--passes", help="a module is interesting if these passes fail on it or change its results")
    add_load_flag(parser, "add the rules and passes of a Python file")
    add(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="for one test; by default five times the first's time",
    )
    add("-f", "--format", choices=SYNTAXES, help="the module's syntax")
    add("-t", "--target", choices=("hlo", "mlir"), help="the output's syntax; by default the input's")
    add_stage_flags(parser)
    return parser


def main(args: Sequence[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(args)
    if not (options.test or options.passes or "").strip():
        parser.error("--test or --passes is empty")
    if options.load and not options.passes:
        parser.error("--load goes with --passes")
    data, name = read_input(options.module)
    syntax = options.format or syntax_of(data, name)
    module = parse_module(data, name, syntax)
    verify(module)
    apply_stage_flags(module, options)
    with ExitStack() as cleanup:
        # `kill` and `timeout` then end the test and leave the best so far, as Ctrl-C does.
        earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
        cleanup.callback(signal.signal, signal.SIGTERM, earlier)
        target = options.target or ("mlir" if syntax == "mlir" else "hlo")
        reduction = _Reduction(options, target, Size.of(module), cleanup)
        reduction.by_command(module) if options.test else reduction.by_passes(module)


class _Reduction:
    def __init__(self, options: argparse.Namespace, syntax: str, size: Size, cleanup: ExitStack):
        self._options, self._syntax, self._first_size, self._cleanup = options, syntax, size, cleanup
        self._print: Callable[[ModuleOp], str] = print_mlir if syntax == "mlir" else print_hlo
        self._patience = Patience(options.timeout)
        self._file = None if options.output is None or is_stream(options.output) else Path(options.output)
        self._start = self._last_line = time.monotonic()

    def by_command(self, module: ModuleOp) -> None:
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hlo-reduce-"))
        judge = CommandJudge(self._options.test, Path(folder, f"candidate.{self._syntax}"), self._patience)
        judge.check_original(self._print(module))
        self._search(module, judge.is_interesting)

    def by_passes(self, module: ModuleOp) -> None:
        from hlo_tools.reduce.by_passes import PassJudge  # It imports NumPy.

        for path in self._options.load:
            Path(path).read_bytes()  # Fails here, with the usual message, if it cannot be read.
        name = str(self._file or "<output>")
        judge = PassJudge(self._options.passes, self._options.load, name, self._syntax, self._patience)
        self._cleanup.callback(judge.close)
        _tell(f"looking for a fault in {self._first_size}")
        start = judge.find_start(module, self._print)
        verdict = judge.explain(self._search(start, judge.is_interesting))
        print(verdict.message, file=sys.stderr)
        if verdict.arguments:
            print(f"The input is saved in {self._save(verdict.arguments)}", file=sys.stderr)

    def _search(self, module: ModuleOp, is_interesting: Callable[[str], bool]) -> str:
        search = Search(module, self._print, is_interesting, self._on_test)
        self._on_test(search, is_better=True)
        try:
            search.run()
        finally:
            write_output(self._options.output, search.text)
            if sys.stderr.isatty():
                show_progress("")
            where = f", in {self._file}" if self._file else ""
            _tell(f"from {self._first_size} to {search.size} by {search.tests} tests{where}")
        return search.text

    def _on_test(self, search: Search, is_better: bool) -> None:
        if is_better and self._file:
            write_output(str(self._file), search.text)
        now = time.monotonic()
        state = f"{search.size} after {search.tests} tests and {now - self._start:.0f} s"
        if sys.stderr.isatty():
            show_progress(f"hlo-reduce: {state}")
        elif is_better or now - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = now
            _tell(state)

    def _save(self, arguments: bytes) -> str:
        if self._file:
            write_output(path := f"{self._file}.npz", arguments)
            return path
        return save_input(arguments)


def _tell(message: str) -> None:
    print(f"hlo-reduce: {message}", file=sys.stderr)
