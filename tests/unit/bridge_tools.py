"""`jax_tools` for the tests of late passes. Importing this skips a file where JAX is too old for them."""

import pytest
from jax_tools import (  # noqa: F401
    as_pass,
    assert_same,
    find,
    jax,
    normal,
    on_gpu,
    run_in_new_process,
    shard_mapped,
    sine_to_cosine,
)

pytest.importorskip("jax", minversion="0.11.1")
