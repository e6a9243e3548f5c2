"""Changing the passphrase, the keyfile and the keys."""

from compartmentd.protocol.declare import Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.params import KEYFILE, PASSPHRASE


class Rekeyed(Reply):
    rekeyed: bool
    records: int
    keyfile: bool  # the vault now needs one


class TwoFactor(Reply):
    enabled: bool


class Rekey(Operation[Rekeyed], name="rekey", writes=True, confirm=True, whole_file=True):
    """Draw new master and record keys. What is not given, of passphrase and keyfile, stays."""

    passphrase: str = required(PASSPHRASE)
    new_passphrase: str | None = optional(PASSPHRASE)
    new_keyfile: bytes | None = optional(KEYFILE)
    drop_keyfile: bool = False


class GetTwoFactor(Operation[TwoFactor], name="two_factor", needs_key=False, whole_file=True):
    """Whether the vault needs a keyfile."""
