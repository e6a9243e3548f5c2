"""What the panel needs before it can open: Tk, a display, and no other panel of the same vault."""

import os
from importlib import import_module
from pathlib import Path

from compartmentd.client.options import Options
from compartmentd.errors import CompartmentError
from compartmentd.system import paths
from compartmentd.system.locks import try_lock
from compartmentd.system.permissions import make_private_folder


class NoDesktop(CompartmentError):
    code = "no_desktop"


def start(options: Options, *, background: bool) -> bool:
    """Runs until the panel is closed. False if one was running already, and now shows its window."""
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
    bell = Path(paths.state_path(options.vault, "panel"))
    make_private_folder(bell.parent)
    with bell.open("ab") as held:
        if not try_lock(held.fileno()):
            held.write(b".")
            return False
        held.truncate(0)
        from compartmentd.panel.window import Panel

        Panel(root, options, hidden=background, rings=lambda: os.fstat(held.fileno()).st_size).run()
    return True
