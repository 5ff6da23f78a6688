"""The entry point of hlo-opt. It imports nothing slow before it can answer Ctrl-C."""

from collections.abc import Sequence

from hlo_tools.exits import clean_exit
from hlo_tools.startup import starting_up


def main(args: Sequence[str] | None = None) -> None:
    with clean_exit("hlo-opt"):
        with starting_up():
            from hlo_tools.driver import HloOptMain

            driver = HloOptMain(args)  # It imports the passes that are asked for.
        driver.run()
