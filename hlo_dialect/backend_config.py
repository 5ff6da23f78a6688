"""Reads and writes a `backend_config` that holds JSON, as XLA's own do.

That JSON is a protocol buffer's, which leaves out zeros and writes 64-bit integers as strings.
"""

import json
from typing import Any

from hlo_dialect.ops import HloOp


def read_config(op: HloOp) -> dict[str, Any] | None:
    """None if it is no JSON object: a custom call's, or one written by hand, may hold any text."""
    if not (text := op.backend_config):
        return {}
    try:
        config = json.loads(text)
    except ValueError:
        return None
    return config if isinstance(config, dict) else None


def write_config(op: HloOp, config: dict[str, Any]) -> None:
    op.backend_config = json.dumps(config, separators=(",", ":")) if config else ""


def drop_from_config(op: HloOp, *keys: str) -> None:
    if any(key in op.backend_config for key in keys) and (config := read_config(op)):
        write_config(op, {key: value for key, value in config.items() if key not in keys})
