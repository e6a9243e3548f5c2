"""Running one hook. Whatever happens, it ends in time and with status 0: any other would hold up the user's prompt."""

import os
import sys

from compartmentd.agents.hooks.event import MAX_EVENT, Event
from compartmentd.client.options import ASSERT_OFFLINE, VALUED, Options
from compartmentd.errors import CompartmentError, InvalidInput, NotRunning, NoVault, VaultLocked
from compartmentd.system.process import exit_after

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

NAMES = ("recall", "capture", "flush")
DEADLINE_SECONDS = 0.6


def run_hook(words: list[str], options: Options) -> NoReturn:
    """`words` are the hook's name, and whatever else of the command line is not in `options`."""
    if not any(word in NAMES for word in words):
        print(f"compartment: `hook` takes install, uninstall, status, {', '.join(NAMES)}", file=sys.stderr)
        sys.exit(1)  # not 2, which would block the prompt
    exit_after(DEADLINE_SECONDS)
    try:
        # It may be a restriction that was mistyped, so the hook does nothing.
        if options.blank:
            raise InvalidInput(f"{options.blank[0]} needs a value")
        if len(words) > 1:
            raise InvalidInput(f"a hook takes only its name and {', '.join((*VALUED, ASSERT_OFFLINE))}")
        _answer(words[0], Event(options))
    except VaultLocked, NotRunning, NoVault:
        pass  # `recall` has told the user, and a capture waits
    except (CompartmentError, OSError, ValueError) as error:
        print(f"compartment: {ascii(str(error))[1:-1]}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def run_without_args() -> NoReturn:
    """Its vault and its restrictions were in the arguments, so all that it can do is mend the entry."""
    exit_after(DEADLINE_SECONDS)
    try:
        _mend_old_entries()
        with open(0, "rb", closefd=False) as stream:
            stream.read(MAX_EVENT)  # or the host's write would fail
    finally:
        os._exit(0)


def _answer(name: str, event: Event) -> None:
    try:
        if name == "capture":
            from compartmentd.agents.hooks.capture import capture

            capture(event)
        else:
            from compartmentd.agents.hooks.recall import flush, recall

            (recall if name == "recall" else flush)(event)
    finally:
        if event.kind == "sessionstart":  # no prompt waits for this
            _mend_old_entries()


def _mend_old_entries() -> None:
    from compartmentd.agents.hooks.mending import mend_old_entries

    mend_old_entries()
