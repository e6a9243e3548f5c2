"""Which function answers each operation.

One that needs the key takes a `Call`; any other takes the `Session`. The arguments follow by keyword.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

# Imported on first use and in this order, so that a locked daemon loads only those of `daemon`.
MODULES = (
    "handlers.control",
    "handlers.checks",
    "handlers.backups",
    "handlers.keys",
    "handlers.search",
    "handlers.memories",
    "handlers.relations",
    "handlers.links",
    "handlers.briefings",
    "memory.imports",
    "handlers.mirrors",
    "handlers.reminders",
    "handlers.secrets",
    "handlers.overview",
    "handlers.grants",
    "handlers.packs",
    "handlers.selftest",
    "handlers.exports",
)


@cache
def handler_of(operation: str) -> Callable[..., Any]:
    tables = (import_module(f"compartmentd.{module}").HANDLERS for module in MODULES)
    handler: Callable[..., Any] = next(table[operation] for table in tables if operation in table)
    return handler


def load_all() -> None:
    """Soon after an unlock: if the package is upgraded under the daemon, a late import would mix two versions."""
    for module in MODULES:
        import_module(f"compartmentd.{module}")
