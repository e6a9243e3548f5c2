"""The lines of a transcript, each a JSON object."""

import json
import math
from collections.abc import Iterator
from typing import IO

from compartmentd.transfer.conversations.chats import Fault, Json, as_object

MAX_LINE = 64 << 20


def entries(file: IO[bytes], faults: list[Fault], most_lines: float = math.inf) -> Iterator[Json]:
    """A last line without its end is still being written, and is no fault."""
    number = 0
    while number < most_lines and (line := file.readline(MAX_LINE)):
        number += 1
        if len(line) == MAX_LINE:  # only a tool's output or an attachment is so long
            while line and not line.endswith(b"\n"):
                line = file.readline(MAX_LINE)
            continue
        try:
            if not line.isspace():
                yield as_object(json.loads(line.decode("utf-8-sig"), strict=False))
        except (ValueError, RecursionError) as error:
            if line.endswith(b"\n"):
                why = "UTF-8" if isinstance(error, UnicodeDecodeError) else "valid JSON"
                faults.append(Fault(f"it is not {why}; the other lines were read", line=number))
