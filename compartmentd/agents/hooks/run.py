"""Running one hook. Whatever happens, it ends in time and with status 0: any other would hold up the user's prompt."""

from __future__ import annotations

import os
import sys

from compartmentd.agents.hooks.event import Event
from compartmentd.client.options import Options
from compartmentd.errors import CompartmentError, NotRunning, NoVault, VaultLocked
from compartmentd.system.process import exit_after

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

NAMES = ("recall", "capture", "flush")
DEADLINE_SECONDS = 0.6


def run_hook(name: str, options: Options) -> NoReturn:
    if name not in NAMES:
        print(f"compartment: there is no hook {name!r}; see `compartment hook --help`", file=sys.stderr)
        sys.exit(1)  # not 2, which would block the prompt
    exit_after(DEADLINE_SECONDS)
    try:
        event = Event(options)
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
