"""`compartment serve`: lines on standard input and output, as bytes, so that no locale has a say."""

import os
import sys

from compartment_shim.protocol import INVALID_REQUEST, MAX_LINE, Protocol, refuse_line
from compartmentd.client.compartment import Compartment
from compartmentd.client.options import Options
from compartmentd.errors import CompartmentError, NoVault
from compartmentd.protocol.projects import named_folder
from compartmentd.system.process import input_chunks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

ANSWER_SECONDS = 300
EDGE = 1024  # how much of each end of an overlong line is kept, to find its id


def serve(options: Options) -> int:
    try:
        client = Compartment.of(options, owner=False, timeout=ANSWER_SECONDS)
    except CompartmentError as error:
        print(f"compartment: {error.message}", file=sys.stderr)
        return error.exit_status

    def perform(operation: str, arguments: object) -> object:
        # A session may begin before `git init`, or add a remote. If the named folder is renamed, it is still ours.
        folder = named_folder() or protocol.root
        if folder is None or os.path.isdir(folder):
            client.work_in(folder)
        try:
            return client.request(operation, arguments)
        except NoVault:
            if operation == "status":
                return vars(client.absent_status())
            raise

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
    except BrokenPipeError, KeyboardInterrupt:
        os._exit(0)  # nobody is left to read what is still buffered
    return 0


def _lines() -> Iterator[tuple[bytes, bytes | None]]:
    """Each line; of one over the limit, its two ends."""
    pending, head = bytearray(), None
    for chunk in input_chunks():
        *ends, rest = (chunk or b"\n").split(b"\n")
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
