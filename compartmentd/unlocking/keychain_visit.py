"""One visit to the keychain, as a program: `VERB ACCOUNT`, with the item on standard input or output."""

import sys

from keyring.backend import KeyringBackend
from keyring.backends import SecretService, macOS
from keyring.errors import KeyringError

SERVICE = "compartmentd"


def visit(verb: str, account: str) -> None:
    # Named here, not discovered: `keyring` would take a plaintext or null back end from a plug-in or a setting.
    backend: type[KeyringBackend] = macOS.Keyring if sys.platform == "darwin" else SecretService.Keyring
    _ = backend.priority  # raises, with the cause, where it cannot work
    keychain = backend()
    if verb == "set":
        keychain.set_password(SERVICE, account, sys.stdin.buffer.read().decode())
    elif verb == "get":
        sys.stdout.buffer.write((keychain.get_password(SERVICE, account) or "").encode())
    elif verb == "delete" and keychain.get_password(SERVICE, account) is not None:
        keychain.delete_password(SERVICE, account)


if __name__ == "__main__":
    try:
        visit(*sys.argv[1:])
    except (KeyringError, RuntimeError) as error:
        sys.exit(str(error))
