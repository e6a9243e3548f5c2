"""Our memory provider in Hermes Agent. Unlike an MCP server, a provider is told who takes part in each chat."""

import shutil
from pathlib import Path

from compartmentd.agents import saving
from compartmentd.agents.editors import ConfigError, ConfigFile, write_atomically
from compartmentd.agents.known import SERVER_NAME, Agent, agent_named
from compartmentd.agents.server_entry import is_switched_off, read_entry
from compartmentd.client.options import Options
from compartmentd.system import programs

HERMES = agent_named("hermes")
SOURCE = Path(__file__).parents[1] / "bundled/plugins/hermes"
PROVIDER = ("memory", "provider")
NO_PROVIDER = ("", "builtin", "built-in", "default", "none")  # Hermes's names for its own memory alone


class OtherProvider(ConfigError):
    code = "other_provider"
    hint = "Hermes takes one at a time: run `hermes memory off`, then try again"


def install(options: Options, *, dry_run: bool = False) -> bool:
    """Returns whether anything changed, or would. The owners that the user has listed stay."""
    config, folder = HERMES.open_config(), _folder()
    if (chosen := config.editor.get(PROVIDER)) and str(chosen).strip().lower() not in (SERVER_NAME, *NO_PROVIDER):
        raise OtherProvider(f"Hermes uses the memory provider {chosen!r}, which was left in place")
    if (folder / "__init__.py").exists() and not _is_ours(folder):
        raise ConfigError(f"{folder} holds another program's plugin, and was left as it is", "move it away")
    config.editor.set(PROVIDER, SERVER_NAME)
    if server := read_entry(HERMES, config.editor):
        # The model would get each tool twice, and the server's would find none of the owner's memory.
        config.editor.set((*HERMES.entry_path, "enabled"), False)
    settings = ConfigFile(settings_path())
    command = [programs.executable(), "--caller", HERMES.name, *options.vault_flags()]
    command += options.daemon_flags(keeping=server.options if server else None)
    settings.editor.set(("command",), command)
    settings.editor.set(("owners",), settings.editor.get(("owners",), []))
    wanted = {
        folder / file.name: file.read_bytes() for file in sorted(SOURCE.iterdir(), reverse=True) if file.is_file()
    }
    stale = {path: content for path, content in wanted.items() if not path.is_file() or path.read_bytes() != content}
    changed = bool(stale) or settings.changed or config.changed
    if not dry_run:
        for path, content in stale.items():
            write_atomically(path, content)
        settings.save(backup=False)
        saving.save(config, [PROVIDER])  # last, so that Hermes never finds half a provider
    return changed


def uninstall(*, dry_run: bool = False) -> bool:
    """Returns whether there was anything to take out."""
    config, folder = HERMES.open_config(), _folder()
    if dry_run or not _is_ours(folder):
        return _is_ours(folder)
    if config.editor.get(PROVIDER) == SERVER_NAME:
        saving.unset(config, PROVIDER)
        saving.save(config, [PROVIDER[:1]])
    folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)
    return True


def hand_back_to_server() -> None:
    """`install` switched the server off. Once the user has left our provider, it is Hermes's only way to the vault."""
    config = HERMES.open_config()
    if _is_ours(_folder()) and config.editor.get(PROVIDER) != SERVER_NAME and is_switched_off(HERMES, config.editor):
        config.editor.set((*HERMES.entry_path, "enabled"), True)
        saving.save(config, [])


def installed() -> bool:
    return HERMES.open_config().editor.get(PROVIDER) == SERVER_NAME and _is_ours(_folder())


def stands_in_for(agent: Agent) -> bool:
    """Whether this client gets its tools from the provider, and not from its server entry."""
    return agent is HERMES and installed()


def settings_path() -> Path:
    return _folder() / "settings.json"


def _folder() -> Path:
    return HERMES.folder / "plugins" / SERVER_NAME


def _is_ours(folder: Path) -> bool:
    """PyPI's `compartment` may have a plugin of the same name."""
    return (folder / "audience.py").is_file()
