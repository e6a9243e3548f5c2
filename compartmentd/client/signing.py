"""The user's signing identity, an Ed25519 key in a PEM file that is made on first use, and signing a vault with it."""

import time
from collections.abc import Callable
from pathlib import Path

from compartmentd.client.compartment import Compartment
from compartmentd.client.connection import OnPart
from compartmentd.errors import InvalidInput
from compartmentd.protocol.operations.checks import GetMessageToSign, Sign, Signed
from compartmentd.system import paths
from compartmentd.system.files import write_file
from compartmentd.system.permissions import make_private_folder


def signing_key(named: str | None, tell: Callable[[str], object]) -> bytes:
    """The key's 32-byte seed."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    path = Path(named) if named else Path(paths.home_dir(), "identity.pem")
    if not path.exists():
        make_private_folder(path.parent)
        new = Ed25519PrivateKey.generate().private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        write_file(path, new, overwrite=False)
        tell(f"Made a new signing identity in {path}.")
    try:
        key = pem.load_pem_private_key(path.read_bytes(), None)
    except ValueError, TypeError, UnsupportedAlgorithm:
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InvalidInput(f"{path} is not an unencrypted Ed25519 private key in PEM")
    return key.private_bytes_raw()


def sign_vault(client: Compartment, seed: bytes, on_progress: OnPart) -> Signed:
    """Of a locked vault. Here, so that the signing key never enters the daemon."""
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key, now = Ed25519PrivateKey.from_private_bytes(seed), int(time.time())
    signature = key.sign(client.call(GetMessageToSign(now), on_progress).message)
    return client.call(Sign(now, key.public_key().public_bytes_raw(), signature), on_progress)
