"""Rewriting a stored map without losing the fields that a later release put in it."""

import msgspec
from msgspec import msgpack


def encode_over(value: msgspec.Struct, stored: bytes | None) -> bytes:
    encoded = msgpack.encode(value)
    if stored is None:
        return encoded
    known = type(value).__struct_encode_fields__
    unknown = {k: v for k, v in _decode_map(stored).items() if k not in known}
    return msgpack.encode(_decode_map(encoded) | unknown) if unknown else encoded


def overlaid(under: bytes, over: bytes) -> bytes:
    return msgpack.encode(_decode_map(under) | _decode_map(over))


_decode_map = msgpack.Decoder(dict[str, msgspec.Raw]).decode
