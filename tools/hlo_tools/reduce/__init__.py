"""hlo-reduce: shrinks a module for as long as it stays interesting.

`search` tries the smaller modules that `edits` and `sizes` make. A judge says whether one is still
interesting: `by_command` runs the user's test, and `by_passes` looks for a fault in passes.
"""

from collections.abc import Sequence

from hlo_tools.exits import clean_exit
from hlo_tools.startup import starting_up


def main(args: Sequence[str] | None = None) -> None:
    with clean_exit("hlo-reduce"):
        with starting_up():
            from hlo_tools.reduce import command  # Slow, so Ctrl-C may come during it.

        command.main(args)
