"""CPython's C modules behind `json`, `signal`, `socket` and `threading`.

The public ones import `re` and `enum`, which would double the run time of a hook. No other file imports these.
"""

import _json
import _signal as signal  # type: ignore[import-not-found]
import _socket as socket
from _thread import RLock

__all__ = ["RLock", "json_string", "parse_json", "signal", "socket"]


class _JsonRules:
    strict = False
    object_hook = object_pairs_hook = None
    parse_int = parse_float = parse_constant = float


def parse_json(text: str) -> object:
    """The value that the text starts with, or None if it is not JSON. Every number is a float."""
    try:
        return _json.make_scanner(_JsonRules)(text, 0)[0]  # type: ignore[arg-type]
    except StopIteration, RecursionError, ValueError, SystemError:  # the last is how it fails without `json` loaded
        return None


def json_string(text: str) -> str:
    return _json.encode_basestring_ascii(text)
