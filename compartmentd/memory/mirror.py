"""Handlers of the operations in `rpc.operations.mirror`."""

from collections.abc import Callable

HANDLERS: dict[str, Callable[..., object]] = {}
