"""The entry point of hlo-run. It imports nothing slow before it can answer Ctrl-C."""

from collections.abc import Sequence

from hlo_tools.exits import clean_exit
from hlo_tools.startup import starting_up


def main(args: Sequence[str] | None = None) -> None:
    with clean_exit("hlo-run"):
        with starting_up():
            from hlo_tools import running

        running.main(args)
