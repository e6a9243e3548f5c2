"""Handlers of the operations in `rpc.operations.secrets`."""

from collections.abc import Callable

HANDLERS: dict[str, Callable[..., object]] = {}
