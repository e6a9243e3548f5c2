"""The login item that opens the panel. It imports no Tk, so `uninstall` can remove it anywhere."""

from compartmentd.client.options import Options, session_environment
from compartmentd.system import desktop, programs
from compartmentd.system.files import write_file
from compartmentd.system.permissions import PUBLIC


def enabled() -> bool:
    return desktop.login_item_path().is_file()


def enable(options: Options) -> None:
    """There is one item, so this replaces that of another vault."""
    command = [programs.executable(), *options.vault_flags(), *options.daemon_flags(), "panel", "--background"]
    path = desktop.login_item_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, desktop.login_item(command, session_environment()), mode=PUBLIC)


def disable() -> bool:
    """Whether there was an item to remove."""
    found = enabled()
    desktop.login_item_path().unlink(missing_ok=True)
    return found
