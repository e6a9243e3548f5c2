"""The boxes of an encrypted export. Each chunk is bound to its place, and the last to being the last."""

from compartmentd.errors import InvalidInput, VaultDamaged
from compartmentd.protocol.operations.exports import BadExport
from compartmentd.vault import cipher
from compartmentd.vault.keys import Role, context
from compartmentd.vault.keyslots import Factors, Header

# A ticket is an export's key wrapped under this one, so a client can hold it and the daemon need keep nothing.
_TICKET_KEY = cipher.new_key()


class Sealer:
    def __init__(self, passphrase: str) -> None:
        header, self._keys = Header.new(Factors(passphrase))
        self.header = header.encode()
        self._number = 0

    def seal(self, plain: bytes, *, last: bool = False) -> bytes:
        self._number += 1
        return cipher.seal(self._keys.export, plain, self._keys.context(_role(last), self._number))


def ticket(header: bytes, passphrase: str) -> bytes:
    try:
        keys = Header.decode([header]).open(Factors(passphrase))
    except VaultDamaged:
        raise BadExport from None
    return cipher.wrap(_TICKET_KEY, keys.export + keys.vault_id, b"")


def open_chunk(ticket: bytes, number: int, chunk: bytes, *, last: bool) -> bytes:
    try:
        held = cipher.unwrap(_TICKET_KEY, ticket, b"")
    except cipher.Inauthentic:
        raise InvalidInput("the vault was locked during the import", "run it again") from None
    key, export_id = held[: cipher.KEY_SIZE], held[cipher.KEY_SIZE :]
    try:
        return cipher.unseal(key, chunk, context(export_id, _role(last), number))
    except cipher.Inauthentic:
        raise BadExport from None


def _role(last: bool) -> Role:
    return Role.LAST_CHUNK if last else Role.CHUNK
