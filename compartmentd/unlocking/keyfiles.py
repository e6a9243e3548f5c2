"""A vault's second factor: which file it is, and what it holds."""

import os
from contextlib import suppress

from compartmentd import settings
from compartmentd.errors import BadSettings, InvalidInput
from compartmentd.protocol.params import MAX_KEYFILE


def choose_keyfile(vault: str, named: str | None, *, if_present: bool = False) -> str | None:
    """The one that the user named, or else that of the setting `keyfile`.

    `if_present` passes over a configured file that is not there: a copy of the vault may need none.
    """
    if named is not None:
        return named
    with suppress(BadSettings):  # a running daemon keeps its last good settings, and a starting one names the fault
        if configured := settings.load(vault).settings.keyfile:
            path = os.path.join(os.path.dirname(vault), os.path.expanduser(configured))
            return None if if_present and not os.path.exists(path) else path
    return None


def read_keyfile(path: str | None) -> bytes | None:
    if path is None:
        return None
    with open(os.path.expanduser(path), "rb") as file:
        content = file.read(MAX_KEYFILE + 1)
    if not 0 < len(content) <= MAX_KEYFILE:
        raise InvalidInput(f"the keyfile {path} must hold from 1 to {MAX_KEYFILE:,} bytes")
    return content
