"""XChaCha20-Poly1305 boxes, and the padding that hides their exact sizes."""

import os

from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_decrypt as _decrypt
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt as _encrypt
from nacl.exceptions import CryptoError

KEY_SIZE, NONCE_SIZE, TAG_SIZE = 32, 24, 16
MIN_PAD_STEP = 32


class Inauthentic(Exception):
    """A box was altered, belongs elsewhere, or was sealed under another key."""


def new_key() -> bytes:
    return os.urandom(KEY_SIZE)


def wrap(key: bytes, plain: bytes, context: bytes) -> bytes:
    """Encrypt a value whose size is no secret. The nonce is long enough to be drawn at random."""
    nonce = os.urandom(NONCE_SIZE)
    return nonce + _encrypt(plain, context, nonce, key)


def unwrap(key: bytes, box: object, context: bytes) -> bytes:
    # A damaged file can hold a value of any type where a box should be.
    if not isinstance(box, bytes) or len(box) < NONCE_SIZE + TAG_SIZE:
        raise Inauthentic
    try:
        return _decrypt(box[NONCE_SIZE:], context, box[:NONCE_SIZE], key)
    except CryptoError:
        raise Inauthentic from None


def seal(key: bytes, plain: bytes, context: bytes) -> bytes:
    """Pad to a multiple of 32 bytes, or of about a sixteenth of the size if that is more, and encrypt."""
    size = len(plain) + 1
    step = max(MIN_PAD_STEP, 1 << max(size.bit_length() - 5, 0))
    return wrap(key, plain + b"\x80" + bytes(-size % step), context)


def unseal(key: bytes, box: object, context: bytes) -> bytes:
    padded = unwrap(key, box, context)
    return padded[: padded.rindex(b"\x80")]
