"""One visit to the keychain, as a program: `VERB ACCOUNT`, with the item on standard input or output.

Keep this module's name: a daemon that was started before an upgrade runs it at its next lock.
"""

import sys

from keyring.errors import KeyringError

from compartmentd.system.desktop import keychain_backend

SERVICE = "compartmentd"


def visit(verb: str, account: str) -> None:
    backend = keychain_backend()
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
