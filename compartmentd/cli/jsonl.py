"""Reading JSON Lines, a line at a time, so that a file of any size takes little memory."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from compartmentd.rpc import frames
from compartmentd.rpc.errors import InvalidInput

MAX_LINE = 2 << 20


class Line(NamedTuple):
    number: int
    size: int  # in bytes
    value: object = None
    fault: str | None = None


def read(file: BinaryIO) -> Iterator[Line]:
    """Every line that is not blank, parsed or with its fault."""
    number = 0
    while line := file.readline(MAX_LINE + 1):
        number, size = number + 1, len(line)
        if size > MAX_LINE:
            while line and not line.endswith(b"\n"):
                size += len(line := file.readline(MAX_LINE))
            yield Line(number, size, fault=f"it is over the limit of {MAX_LINE:,} bytes")
            continue
        try:
            if text := line.decode("utf-8-sig").strip():
                value = json.loads(text, strict=False)
                frames.encode([[[value]]])  # what cannot be sent must fail here, and not with its whole batch
                yield Line(number, size, value)
        except UnicodeDecodeError:
            yield Line(number, size, fault="it is not UTF-8; save the file as UTF-8")
        except RecursionError:
            yield Line(number, size, fault="it is nested too deeply (the limit is about 1,000 levels)")
        except ValueError as error:
            why = "the file is not UTF-8" if b"\0" in line else getattr(error, "msg", error)
            yield Line(number, size, fault=f"it is not valid JSON ({why}); each line must be one whole object")
        except InvalidInput as error:
            yield Line(number, size, fault=error.message)
