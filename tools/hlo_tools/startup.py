"""How all commands start quickly. Like `exits`, it imports only the standard library."""

import gc
from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def starting_up() -> Generator[None]:
    """Put it around slow imports. What they make stays to the end, so no collection need visit it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
