"""Reading a vault's second factor."""

import os

from compartmentd.errors import InvalidInput
from compartmentd.protocol.params import MAX_KEYFILE


def read_keyfile(path: str | None) -> bytes | None:
    if path is None:
        return None
    with open(os.path.expanduser(path), "rb") as file:
        content = file.read(MAX_KEYFILE + 1)
    if not 0 < len(content) <= MAX_KEYFILE:
        raise InvalidInput(f"the keyfile {path} must hold from 1 to {MAX_KEYFILE:,} bytes")
    return content
