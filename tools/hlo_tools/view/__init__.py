"""hlo-view: what is live at a module's memory peak, and which source line made it."""

from collections.abc import Sequence

from hlo_tools.exits import clean_exit
from hlo_tools.startup import starting_up


def main(args: Sequence[str] | None = None) -> None:
    with clean_exit("hlo-view"):
        with starting_up():
            from hlo_tools.view import command  # Slow, so Ctrl-C may come during it.

        command.main(args)
