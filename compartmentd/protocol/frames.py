"""The wire format: a 4-byte big-endian length, then that many bytes of msgpack.

A connection opens with a hello (a map). Each request is `[operation, arguments, token, resent]`, and is answered by
any number of `[PART, value]` and then one `[OK, value]` or `[FAILED, error]`.

A part is progress (`{"done": n, "total": m}`) or data. A daemon that replaces its process after a request sends the
answer ahead, as the part `{"outcome": [kind, value]}`, and the new image ends with an OK that only says it is locked.
"""

import msgpack

from compartmentd.errors import InvalidInput
from compartmentd.protocol.messages import to_wire

TYPE_CHECKING = False  # importing `typing` would cost every hook several milliseconds
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PROTOCOL = 1
OK, FAILED, PART = "ok", "failed", "part"

MAX_HELLO = 64 << 10
MAX_AGENT_FRAME = 2 << 20
MAX_FRAME = 64 << 20


def encode(message: object, limit: int = MAX_FRAME) -> bytes:
    try:
        body: bytes = msgpack.packb(message, default=to_wire)
    except UnicodeEncodeError:
        raise InvalidInput("the text is not valid Unicode: it holds an invalid byte or a lone surrogate") from None
    except OverflowError:
        raise InvalidInput("a number does not fit in 64 bits") from None
    except ValueError, RecursionError:
        raise InvalidInput("the arguments are nested too deeply (the limit is about 1,000 levels)") from None
    if len(body) > limit:
        raise InvalidInput(f"the request is {len(body):,} bytes; the limit is {limit:,}")
    return len(body).to_bytes(4) + body


def receive(read: Callable[[int], bytes], limit: int = MAX_FRAME) -> Any:
    """Read one frame. `read(n)` gives n bytes, or fewer only at the end of the stream (EOFError)."""
    prefix = read(4)
    if len(prefix) < 4:
        raise EOFError
    size = int.from_bytes(prefix)
    if size > limit:
        raise InvalidInput(f"the frame is {size:,} bytes; the limit is {limit:,}")
    body = read(size)
    if len(body) < size:
        raise EOFError
    try:
        return msgpack.unpackb(body)
    except ValueError:
        raise InvalidInput("the frame is not valid msgpack") from None
