"""What starts at login: the service that runs a vault's daemon, and the item that opens the panel."""

from dataclasses import dataclass
from pathlib import Path

from compartmentd import settings
from compartmentd.agents.editors import write_atomically
from compartmentd.client.compartment import Compartment
from compartmentd.client.options import Options, parse_flags, session_environment
from compartmentd.protocol.operations.control import GetStatus
from compartmentd.system import desktop, paths, programs, services
from compartmentd.system.files import write_file
from compartmentd.system.permissions import PUBLIC
from compartmentd.system.services import TIMEOUT_SECONDS, NoServiceManager, ServiceFailed, manager_for


@dataclass(frozen=True)
class ServiceStatus:
    manager: str | None
    unit: str
    installed: bool
    # False once the package has moved, or the vault's passphrase has come to need another confinement.
    current: bool
    enabled: bool
    active: bool


def install(options: Options) -> bool:
    """Have the daemon start at login. Returns whether it was started now: one that runs is not locked for this."""
    vault = options.vault
    paths.require_vault(vault)
    manager = manager_for(vault)
    if not manager.answers():
        raise NoServiceManager
    file = Path(manager.file)
    is_new = not file.exists()
    _, old = parse_flags([] if is_new else services.command_in(file.read_bytes()))
    command = [programs.executable("compartmentd"), "--vault", vault, *options.daemon_flags(keeping=old)]
    write_atomically(file, services.render(vault, command, session_environment(), confined=_may_confine(vault)))
    try:
        manager.enable()
    except ServiceFailed:
        if is_new:
            file.unlink()
        raise
    with Compartment(vault, owner=True, timeout=TIMEOUT_SECONDS) as client:
        if client.call_if_running(GetStatus()):
            return False
    manager.start()
    return True


def uninstall(vault: str) -> bool:
    """Stop the service's daemon and remove its file. Returns whether there was one."""
    manager = manager_for(vault)
    if not Path(manager.file).exists():
        return False
    manager.disable()
    Path(manager.file).unlink()
    return True


def status(vault: str) -> ServiceStatus:
    manager = manager_for(vault)
    answers, installed = manager.answers(), Path(manager.file).exists()
    return ServiceStatus(
        manager=manager.name if answers else None,
        unit=manager.file,
        installed=installed,
        current=installed and _is_current(vault, Path(manager.file).read_bytes()),
        enabled=answers and installed and manager.is_enabled(),
        active=answers and installed and manager.is_active(),
    )


def _is_current(vault: str, content: bytes) -> bool:
    too_confined = services.is_confined(content) and not _may_confine(vault)
    return programs.executable("compartmentd") in services.command_in(content) and not too_confined


def _may_confine(vault: str) -> bool:
    """A password manager's command needs the network, and may be setgid. The daemon shuts out the network itself."""
    reference = settings.read_document(vault).get("settings", {}).get("passphrase")
    return not (isinstance(reference, dict) and reference.get("source") == "exec")


def has_login_item() -> bool:
    return desktop.login_item_path().is_file()


def add_login_item(options: Options) -> None:
    """There is one item, so this replaces that of another vault."""
    command = [programs.executable(), *options.vault_flags(), *options.daemon_flags(), "panel", "--background"]
    path = desktop.login_item_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, desktop.login_item(command, session_environment()), mode=PUBLIC)


def remove_login_item() -> bool:
    """Whether there was an item to remove."""
    found = has_login_item()
    desktop.login_item_path().unlink(missing_ok=True)
    return found
