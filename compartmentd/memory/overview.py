"""Handlers of the operations in `rpc.operations.overview`."""

from collections.abc import Callable

HANDLERS: dict[str, Callable[..., object]] = {}
