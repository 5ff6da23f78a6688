"""The passes on calls, fusions, tuples and loops: python benchmarks/passes.py [DUMP...]

Prints each pass's CPU time on each dump as a share of parsing it, beside xDSL's own cse and dce, and
then how the time grows on a chain and on a tuple ten times as long.
"""

import sys
from pathlib import Path

from stopwatch import timed

from hlo_dialect import parse_hlo
from hlo_dialect.dialect import new_context
from hlo_transforms.pipeline import parse_passes

ON_DUMPS = ["defuser", "slice-sinker", "call-inliner", "fusion", "cse", "xdsl-cse", "dce", "xdsl-dce"]
CALLEE = "f { p = f32[8] parameter(0)\n ROOT n = negate(p) }\n"
LINKS = {
    "call-inliner": "a{i} = f32[8] call({x}), to_apply=f",
    "flatten-call-graph": "a{i} = f32[8] call({x}), to_apply=f",
    "cse": "b{i} = abs({x})\n c{i} = abs({x})\n a{i} = add(b{i}, c{i})",
    "dce": "dead{i} = abs({x})\n a{i} = negate({x})",
    "fusion": "b{i} = abs({x})\n a{i} = negate(b{i})",
    "tuple-simplifier": "t{i} = tuple({x})\n a{i} = f32[8] get-tuple-element(t{i}), index=0",
    "constant_folding": "b{i} = negate(k)\n a{i} = add({x}, b{i})",
}
"""For each pass, one link of a module in which it has work to do at every link."""


def seconds(text: str, name: str) -> tuple[float, float]:
    """For parsing and for the pass."""
    (step,) = parse_passes(name)
    module, parsing = timed(parse_hlo, text)
    return parsing, timed(step.apply, new_context(), module)[1]


def linked(link: str, count: int, is_chain: bool) -> str:
    lines = [link.format(i=i + 1, x=f"a{i * is_chain}") for i in range(count)]
    results = [f"a{count}"] if is_chain else [f"a{i + 1}" for i in range(count)]
    start = "a0 = f32[8] parameter(0)\n k = f32[8] constant({1, 2, 3, 4, 5, 6, 7, 8})"
    return "\n".join([CALLEE, "ENTRY e {", start, *lines, f"ROOT all = tuple({', '.join(results)}) }}"])


def main() -> None:
    dumps = list(map(Path, sys.argv[1:])) or [Path(__file__).parents[1] / "examples" / "train_step.hlo"]
    print(f"| time / parsing | {' | '.join(ON_DUMPS)} |\n{'|---' * (len(ON_DUMPS) + 1)}|")
    for dump in dumps:
        times = [seconds(dump.read_text(), name) for name in ON_DUMPS]
        print(f"| {dump.name} | {' | '.join(f'{run / parse:.2f}' for parse, run in times)} |", flush=True)
    print("\n| pass | chain of 30,000 links / 3,000 | tuple of 5,000 links / 500 |\n|---|---|---|")
    for name, link in LINKS.items():
        seconds(linked(link, 10, True), name)  # Imports what the pass needs.
        growth = [
            seconds(linked(link, 10 * count, is_chain), name)[1]
            / seconds(linked(link, count, is_chain), name)[1]
            for count, is_chain in [(3000, True), (500, False)]
        ]
        print(f"| {name} | {growth[0]:.1f} | {growth[1]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
