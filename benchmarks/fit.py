"""memory_limit beside rewrites by hand, for an H100: python benchmarks/fit.py [NAME...]

Each program of workloads/large.py is compiled as first written and as rewritten by hand. Then the first
is given a limit that leaves it two thirds of the rewrite's temporaries. No GPU is needed, only the `cuda`
extra and optax: bytes are those of XLA's GPU compiler for one device, and times are this project's estimates.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

sys.path.append(str(Path(__file__).parent / "workloads"))

from large import LARGE

from hlo_dialect import entry_computation, parse_hlo
from hlo_tools.jax import compile, virtual_devices
from hlo_tools.jax.memory_limits import total_bytes
from hlo_transforms.analysis.costs import Costs
from hlo_transforms.backends import set_backend

GIB = 2**30
LIBRARIES = {"cublas": {"xla_gpu_enable_triton_gemm": False}, "triton": {}}


class Figures(NamedTuple):
    interface: int
    temporaries: int
    seconds: float

    def __str__(self) -> str:
        return f"{(self.interface + self.temporaries) / GIB:,.1f} ({self.temporaries / GIB:,.1f})"


def figures(compiled: Any, device: str) -> Figures:
    set_backend(module := parse_hlo(compiled.as_text()), device)
    return Figures(*total_bytes(compiled), Costs().seconds_of_computation(entry_computation(module)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(LARGE))
    parser.add_argument("--device", default="h100")
    parser.add_argument("--products", choices=LIBRARIES, default="cublas", help="who multiplies matrices")
    options = parser.parse_args()
    settings = LIBRARIES[options.products]
    print("GiB in total (temporaries)\n")
    print("| program | jax.jit | by hand | memory_limit | estimated time / by hand | planning, s of CPU |")
    print("|---" * 6 + "|")
    for name in options.names:
        plain, expert = (LARGE[name](style, False) for style in ("plain", "expert"))
        devices = virtual_devices(options.device, plain.device_count)
        lowered = plain.lower(devices)
        xla, hand = (
            figures(each.compile(settings), options.device) for each in (lowered, expert.lower(devices))
        )
        start = time.process_time()
        compiled = compile(lowered, (), settings, memory_limit=hand.interface + hand.temporaries * 2 // 3)
        planning, ours = time.process_time() - start, figures(compiled, options.device)
        print(
            f"| {name} | {xla} | {hand} | {ours} | {ours.seconds / hand.seconds:.2f} | {planning:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
