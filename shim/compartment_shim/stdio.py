"""`compartment serve`: lines on standard input and output, as bytes, so that no locale has a say."""

from __future__ import annotations

import os
import select
import sys

from compartment_shim.protocol import INVALID_REQUEST, MAX_LINE, Protocol, refuse_line
from compartmentd.client.connection import OWNER, Client, absent_status
from compartmentd.errors import CompartmentError, NoVault
from compartmentd.protocol.projects import project_namespaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PARENT_CHECK_SECONDS = 1
ANSWER_SECONDS = 300
EDGE = 1024  # how much of each end of an overlong line is kept, to find its id


def agent_client(flags: dict[str, str]) -> Client:
    return Client(
        flags.get("--vault"),
        caller=flags.get("--caller", OWNER),
        agent=True,
        chat_type=flags.get("--chat-type"),
        peer=flags.get("--peer"),
        projects=project_namespaces(),
        keyfile=flags.get("--keyfile"),
        assert_offline="--assert-offline" in flags,
        timeout=ANSWER_SECONDS,
    )


def serve(flags: dict[str, str]) -> int:
    try:
        client = agent_client(flags)
    except CompartmentError as error:
        print(f"compartment: {error.message}", file=sys.stderr)
        return error.exit_status

    def perform(operation: str, arguments: object) -> object:
        try:
            return client.request(operation, arguments)
        except NoVault:
            if operation == "status":
                return absent_status(client.vault)
            raise
        except OSError as error:
            raise CompartmentError(f"the vault cannot be reached: {error}") from None

    protocol, output = Protocol(perform), sys.stdout.buffer
    try:
        for line, tail in _lines():
            if tail is None:
                reply = protocol.answer(line)
            else:
                reply = refuse_line(line, tail, INVALID_REQUEST, f"the line is over the limit of {MAX_LINE:,} bytes")
            if reply:
                output.write(reply)
                output.flush()
    except (BrokenPipeError, KeyboardInterrupt):
        os._exit(0)  # nobody is left to read what is still buffered
    return 0


def _lines() -> Iterator[tuple[bytes, bytes | None]]:
    """Each line; of one over the limit, its two ends."""
    pending, head = bytearray(), None
    for chunk in _chunks():
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            pending += end
            if head is None and len(pending) <= MAX_LINE:
                yield bytes(pending), None
            else:
                yield head or bytes(pending[:EDGE]), bytes(pending[-EDGE:])
            pending, head = bytearray(), None
        pending += rest
        if len(pending) > MAX_LINE:
            head = head or bytes(pending[:EDGE])
            del pending[:-EDGE]


def _chunks() -> Iterator[bytes]:
    """Until the end of input, or the death of the parent: some other child of it may hold our input open."""
    parent = os.getppid()
    while True:
        if select.select([0], [], [], PARENT_CHECK_SECONDS)[0]:
            chunk = os.read(0, 1 << 16)
            yield chunk or b"\n"
            if not chunk:
                return
        elif os.getppid() != parent:
            return
