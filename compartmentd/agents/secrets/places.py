"""Which files to look in."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from compartmentd.agents.editors import ConfigError, backup_dir
from compartmentd.agents.known import AGENTS, agent_named
from compartmentd.agents.secrets.documents import PROFILE_ROWS, is_dotenv, syntax_of
from compartmentd.errors import InvalidInput

_WORKSPACE = (".env*", "*.md", "memory/**/*.md")
# Beside each client's config and its `.env`, by patterns under its folder.
_OWN_FILES = {
    "openclaw": (
        *("state/openclaw.sqlite", "agents/*/agent/openclaw-agent.sqlite"),
        *("auth-profiles.json*", "agents/*/agent/auth*.json*", "agents/*/agent/models.json"),
        *(f"workspace*/{pattern}" for pattern in _WORKSPACE),
    ),
    "hermes": ("auth.json", "*.md", "memories/*.md"),
    "claude": ("settings*.json", "CLAUDE.md", "projects/*/memory/**/*.md", "backups/*.json*"),
    "codex": ("auth.json", "AGENTS*.md"),
    "gemini": ("GEMINI.md",),
}
_NOT_WALKED = {".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__"}


def files_to_audit(named: Sequence[str]) -> list[Path]:
    """Those under the named paths; or, with none, the agents' own. Each once, whatever links lead to it."""
    paths = [Path(os.path.abspath(os.path.expanduser(each))) for each in named]
    if missing := [path for path in paths if not path.exists()]:
        raise InvalidInput(f"{missing[0]} does not exist")
    found = [file for path in paths for file in _under(path)] if paths else filter(os.path.isfile, _agents_files())
    distinct: dict[str, Path] = {}
    for path in found:
        distinct.setdefault(os.path.realpath(path), path)
    return list(distinct.values())


def owner_of(path: Path) -> str:
    """The client that a file belongs to, for the names of its secrets."""
    owners = (agent.name for agent in AGENTS if path == agent.config_path or path.is_relative_to(agent.folder))
    return next(owners, path.parent.name)


def openclaw_workspace() -> Path:
    agent, named = agent_named("openclaw"), None
    with suppress(ConfigError):
        named = agent.open_config().editor.get(("agents", "defaults", "workspace"))
    named = named or os.environ.get("OPENCLAW_WORKSPACE_DIR") or agent.folder / "workspace"
    return Path(os.path.expanduser(str(named)))


def _agents_files() -> Iterator[Path]:
    for agent in AGENTS:
        config = agent.config_path
        yield config
        yield from (copy for copy in sorted(config.parent.glob(f"{config.name}?*")) if syntax_of(copy))
        for pattern in (".env*", *_OWN_FILES.get(agent.name, ())):
            yield from sorted(agent.folder.glob(pattern))
    for pattern in _WORKSPACE:
        yield from sorted(openclaw_workspace().glob(pattern))
    yield from sorted(backup_dir().glob("*"))


def _under(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    # A folder that cannot be listed is given as a file, so that it is reported and not passed over.
    unlisted: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=unlisted.append) if path.is_dir() else ():
        subfolders[:] = sorted(set(subfolders) - _NOT_WALKED)
        yield from filter(_is_of_interest, (Path(folder, name) for name in sorted(names)))
    yield from (Path(error.filename) for error in unlisted)


def _is_of_interest(path: Path) -> bool:
    named = syntax_of(path) or is_dotenv(path) or path.name in PROFILE_ROWS or path.suffix.lower() in (".md", ".txt")
    return bool(named) and path.is_file()
