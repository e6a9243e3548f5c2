"""What every command is given: the global flags, and a client of the daemon."""

from argparse import Namespace
from collections.abc import Callable
from functools import cached_property

from compartmentd.cli import output
from compartmentd.client.compartment import Compartment
from compartmentd.client.options import Options
from compartmentd.protocol.declare import Operation
from compartmentd.protocol.messages import Message


class Context:
    def __init__(self, args: Namespace) -> None:
        given = vars(args)
        self.options = Options(
            given.get("vault"),
            caller=given.get("as_caller"),
            keyfile=given.get("keyfile"),
            assert_offline=given.get("assert_offline", False),
        )
        self.vault = self.options.vault
        self.json: bool = given.get("json", False)

    @cached_property
    def client(self) -> Compartment:
        return Compartment.of(self.options, owner=True)

    def long_call[R](self, label: str, operation: Operation[R]) -> R:
        """With a progress bar."""
        with output.progress(label) as advance:
            return self.client.call(operation, advance)

    def report[R](self, result: R, readable: Callable[[R], object] | str, **more: object) -> None:
        """Print a result: as a line of text or through a function that prints; under `--json`, as JSON with `more`."""
        if self.json:
            output.print_json(vars(result) | more if isinstance(result, Message) else result)
        elif isinstance(readable, str):
            output.say(readable)
        else:
            readable(result)
