"""Mutations that keep an input well formed. Coverage cannot guide a fuzzer through the C parsers in front of ours."""

import json
import math
from contextlib import suppress
from random import Random

import msgpack

MOMENTS = (
    *("2031-02-28", "2031-02-28T09:30:00+07:00", "28 Feb 2031", "Feb 28th, 2031 9:30 PM", "2031年2月28日", "20310228"),
    *("2031", "2031-02", "1/2/2031", "14d", "2w", "3m", "1y", "99999y", "1930000000.5", "2031-W09-5", "٢٠٣١-٠٢-٢٨"),
    *("1000-01-01T00:00+23:59", "9000-12-31T23:59-23:59", "0000", "9999-12", "1970-01-01T00:00Z"),
)
EDGES = (
    *(None, True, False, 0, 1, -1, 255, 2**31, 2**63 - 1, -(2**63), 2**64 - 1, 0.5, 1e300, math.inf, math.nan),
    *("", " ", "\0", "İß\u202e\U0001f600", "x" * 300, "[1", "[[]]", "nan", "packs/starter", "0" * 32, "*", *MOMENTS),
    *([], {}, [None], [[]], {"": {}}),
)
BINARY_EDGES = (b"", bytes(16), b"\xff" * 32, msgpack.ExtType(1, b""), msgpack.Timestamp(2**40), {b"text": 1})
JSON_EDGES = ("\ud83d", 10**30, 10**400)


def mutate_msgpack(data: bytes, random: Random) -> bytes:
    with suppress(ValueError, RecursionError):
        return msgpack.packb(_mutate(msgpack.unpackb(data), random, EDGES + BINARY_EDGES))
    return mutate_bytes(data, random)


def mutate_json_lines(data: bytes, random: Random) -> bytes:
    lines = data.split(b"\n")
    at = random.randrange(len(lines))
    with suppress(ValueError, RecursionError):
        lines[at] = json.dumps(_mutate(json.loads(lines[at]), random, EDGES + JSON_EDGES)).encode()
        return b"\n".join(lines)
    return mutate_bytes(data, random)


def mutate_bytes(data: bytes, random: Random) -> bytes:
    at = random.randrange(len(data) + 1)
    return data[:at] + random.randbytes(random.randrange(3)) + data[at + random.randrange(3) :]


def _mutate(value: object, random: Random, edges: tuple) -> object:
    """Change one place in a tree."""
    if isinstance(value, dict | list) and value and random.random() < 0.95:
        place = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if random.random() < 0.1:
            del value[place]
        else:
            value[place] = _mutate(value[place], random, edges)
        return value
    if isinstance(value, str) and random.random() < 0.5:
        at = random.randrange(len(value) + 1)
        return value[:at] + random.choice([*"0139-:+.,/ TZ²", *MOMENTS, ""]) + value[at + random.randrange(2) :]
    if isinstance(value, bytes) and random.random() < 0.7:
        return mutate_bytes(value, random)
    return [value] * 2 if random.random() < 0.05 else random.choice(edges)
