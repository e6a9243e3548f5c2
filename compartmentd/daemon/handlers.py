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
    "daemon.control",
    "daemon.checks",
    "daemon.copies",
    "daemon.custody",
    "memory.finding",
    "memory.remember",
    "memory.forgetting",
    "memory.relations",
    "memory.linking",
    "memory.briefing",
    "memory.importing",
    "memory.mirror",
    "memory.reminders",
    "memory.secrets",
    "memory.overview",
    "memory.grants",
    "memory.packs",
    "memory.selftest",
    "memory.exporting",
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
