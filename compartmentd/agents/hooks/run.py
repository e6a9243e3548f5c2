"""Running one hook. Whatever happens, it ends in time and with status 0: any other would hold up the user's prompt."""

from __future__ import annotations

import _json
import _signal  # type: ignore[import-not-found]  # `signal` and `json` import `enum` and `re`, which double the start
import os
import sys

from compartmentd.agents.hooks.event import Event
from compartmentd.errors import CompartmentError, NotRunning, NoVault, VaultLocked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

NAMES = ("recall", "capture", "flush")
DEADLINE_SECONDS = 0.6
MAX_EVENT = 32 << 20


def run_hook(name: str, flags: dict[str, str]) -> NoReturn:
    if name not in NAMES:
        print(f"compartment: there is no hook {name!r}; see `compartment hook --help`", file=sys.stderr)
        sys.exit(1)  # not 2, which would block the prompt
    _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
    _signal.setitimer(_signal.ITIMER_REAL, DEADLINE_SECONDS)
    try:
        event = Event(_read_event(), flags)
        if name == "capture":
            from compartmentd.agents.hooks.capture import capture

            capture(event)
        else:
            from compartmentd.agents.hooks.recall import flush, recall

            (recall if name == "recall" else flush)(event)
    except (VaultLocked, NotRunning, NoVault):
        pass  # `recall` has told the user, and a capture waits
    except (CompartmentError, OSError, ValueError) as error:
        print(f"compartment: {ascii(str(error))[1:-1]}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


class _JsonRules:
    strict = False
    object_hook = object_pairs_hook = None
    parse_int = parse_float = parse_constant = float


def _read_event() -> dict[str, Any]:
    with open(0, "rb", closefd=False) as stream:
        text = stream.read(MAX_EVENT).decode(errors="replace").lstrip("\ufeff \t\r\n")
    try:
        fields = _json.make_scanner(_JsonRules)(text, 0)[0]  # type: ignore[arg-type]
    except (StopIteration, RecursionError, ValueError, SystemError):  # the last is how it fails without `json` loaded
        fields = None
    if not isinstance(fields, dict):
        raise ValueError("a hook takes Claude Code's event, a JSON object, on standard input")
    return fields
