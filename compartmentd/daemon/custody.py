"""Handlers of the operations in `rpc.operations.custody`."""

from collections.abc import Callable

HANDLERS: dict[str, Callable[..., object]] = {}
