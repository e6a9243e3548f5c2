"""The user's signing identity: an Ed25519 key in a PEM file, made on first use."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

from compartmentd.cli import output
from compartmentd.errors import InvalidInput
from compartmentd.system import paths
from compartmentd.system.files import write_file


def add_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--identity", metavar="FILE", help="your signing key (default: ~/.compartment/identity.pem)")


def signing_key(named: str | None) -> bytes:
    """The key's 32-byte seed."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    path = Path(named) if named else Path(paths.home_dir(), "identity.pem")
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        new = Ed25519PrivateKey.generate().private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        write_file(path, new, overwrite=False)
        output.warn(f"Made a new signing identity in {path}.")
    try:
        key = pem.load_pem_private_key(path.read_bytes(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InvalidInput(f"{path} is not an unencrypted Ed25519 private key in PEM")
    return key.private_bytes_raw()
