"""hlo-diff: the ops in which two modules differ, whatever their names, order and metadata.

`graphs` hashes each computation, `matching` pairs the ops of two that differ, `comparing` walks down
the calls, and `report` writes the result.
"""

from collections.abc import Sequence

from hlo_tools.exits import clean_exit
from hlo_tools.startup import starting_up

SAME, DIFFERENT, TROUBLE = range(3)
"""The exit statuses of diff."""


def main(args: Sequence[str] | None = None) -> int:
    with clean_exit("hlo-diff", TROUBLE):
        with starting_up():
            from hlo_tools.diff import command  # Slow, so Ctrl-C may come during it.

        return DIFFERENT if command.differ(args) else SAME
