"""What every command is given: the global flags, and a connection to the daemon."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable
from functools import cached_property
from typing import Any

from compartmentd.cli import output
from compartmentd.client.connection import OWNER, Client
from compartmentd.errors import InvalidInput, NotRunning
from compartmentd.protocol.declare import KEYFILE
from compartmentd.protocol.projects import project_namespaces
from compartmentd.system import paths


class Context:
    def __init__(self, args: Namespace) -> None:
        self.vault = paths.vault_path(getattr(args, "vault", None))
        self.caller: str = getattr(args, "as_caller", OWNER)
        self.keyfile: str | None = getattr(args, "keyfile", None)
        self.assert_offline: bool = getattr(args, "assert_offline", False)
        self.json: bool = getattr(args, "json", False)

    def connect(self, **options: Any) -> Client:
        """A new client; `options` override those that the global flags give."""
        given = {"caller": self.caller, "keyfile": self.keyfile, "assert_offline": self.assert_offline}
        options = {**given, "projects": project_namespaces(), **options}
        return Client(self.vault, **options)

    @cached_property
    def client(self) -> Client:
        return self.connect()

    def call(self, operation: str, /, **arguments: object) -> Any:
        return self.client.request(operation, arguments)

    def call_if_running(self, operation: str, /, **arguments: object) -> Any:
        """None if no daemon runs; this starts none."""
        with self.connect(start=False) as client:
            try:
                return client.request(operation, arguments)
            except NotRunning:
                return None

    def report(self, result: Any, readable: Callable[[Any], object] | str) -> None:
        """Print a result: as JSON under `--json`, or else as a line of text or through a function that prints."""
        if self.json:
            output.print_json(result)
        elif isinstance(readable, str):
            output.say(readable)
        else:
            readable(result)

    def read_keyfile(self) -> bytes | None:
        if self.keyfile is None:
            return None
        limit = int(KEYFILE.high or 0)
        with open(os.path.expanduser(self.keyfile), "rb") as file:
            content = file.read(limit + 1)
        if not 0 < len(content) <= limit:
            raise InvalidInput(f"the keyfile {self.keyfile} must hold from 1 to {limit:,} bytes")
        return content
