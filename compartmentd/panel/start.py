"""What the panel needs before it can open: Tk, a display, and no other panel of the same vault."""

import fcntl
import os
from importlib import import_module
from pathlib import Path

from compartmentd.cli import output, setup
from compartmentd.cli.context import Context
from compartmentd.errors import CompartmentError
from compartmentd.system import paths


class NoDesktop(CompartmentError):
    code = "no_desktop"


def start(context: Context, *, background: bool) -> None:
    setup.require_owner(context)
    try:
        tkinter = import_module("tkinter")
    except ImportError:
        hint = "install it: `python3-tk` on Debian and Ubuntu, `python3-tkinter` on Fedora, `python-tk` in Homebrew"
        raise NoDesktop("the panel needs Tk, which this Python lacks", hint) from None
    try:
        root = tkinter.Tk(className="Compartment")
    except tkinter.TclError as error:
        hint = "run it in a desktop session; `compartment unlock` and `compartment dash --no-browser` need none"
        raise NoDesktop(f"the panel needs a display: {error}", hint) from None
    root.withdraw()

    # The first panel holds this file. A later one adds to it, which asks the first to show its window.
    bell = Path(paths.state_path(context.vault, "panel"))
    bell.parent.mkdir(0o700, parents=True, exist_ok=True)
    with bell.open("ab") as held:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            held.write(b".")
            output.say("The panel is already running, and now shows its window.")
            return
        held.truncate(0)
        from compartmentd.panel.window import Panel

        Panel(root, context, hidden=background, rings=lambda: os.fstat(held.fileno()).st_size).run()
