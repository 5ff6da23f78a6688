"""Makes the tests the same on every machine, and adds `--no-skips`."""

import os
import platform

import pytest

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["KERAS_BACKEND"] = "jax"
# The arrays here are small, and NumPy's idle threads would spin on the other tests' cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# XLA splits kernels by the number of cores, and picks instructions and libraries by the CPU's features.
os.environ["PJRT_NPROC"] = "2"
if platform.machine().lower() in ("x86_64", "amd64"):
    os.environ["XLA_FLAGS"] = f"--xla_cpu_max_isa=AVX2 {os.environ.get('XLA_FLAGS', '')}".strip()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"{report.longrepr[-1]} (--no-skips)"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)
