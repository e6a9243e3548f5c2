"""The files that may hold credentials: where they are, and each read once and changed in memory until it is saved."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from compartmentd.agents.editors import (
    SYNTAXES,
    BrokenConfig,
    ConfigError,
    Editor,
    JsonEditor,
    backup_dir,
    write_atomically,
)
from compartmentd.agents.known import AGENTS, agent_named
from compartmentd.errors import InvalidInput

MAX_BYTES = 64 << 20

_BACKUP = re.compile(r"\.(?:bak|backup|old|orig|last-good|clobbered|rejected|migrated)\b|~\Z")
# Where OpenClaw keeps auth profiles: the database's name, and a table, column and row in it.
PROFILE_ROWS = {
    "openclaw.sqlite": ("config_machine_state", "value_json", "state_key = 'authProfiles.store'"),
    "openclaw-agent.sqlite": ("auth_profile_store", "store_json", "store_key = 'primary'"),
}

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


def syntax_of(path: Path) -> type[Editor] | None:
    """A backup has more after its original's suffix."""
    suffixes = path.suffixes if _BACKUP.search(path.name) else [path.suffix]
    return next(filter(None, (SYNTAXES.get(suffix.lower().rstrip("~")) for suffix in suffixes)), None)


def is_dotenv(path: Path) -> bool:
    return syntax_of(path) is None and (path.name.startswith(".env") or ".env" in path.suffixes)


class Document:
    """With an `editor` if it is a valid config; otherwise it is taken as text."""

    def __init__(self, path: Path, syntax: type[Editor] | None = None) -> None:
        self.path, self._syntax = path, syntax
        self.is_backup = bool(_BACKUP.search(path.name)) or path.parent == backup_dir()
        self._saved = self.text = self._read()

    @property
    def text(self) -> str:
        return self.editor.render() if self.editor else self._text

    @text.setter
    def text(self, text: str) -> None:
        self._text, self.editor = text, self.parsed(text)

    @property
    def is_broken(self) -> bool:
        return self._syntax is not None and self.editor is None

    @property
    def changed(self) -> bool:
        return self.text != self._saved

    def parsed(self, text: str) -> Editor | None:
        try:
            return self._syntax(text, str(self.path)) if self._syntax else None
        except BrokenConfig:
            return None

    def save(self) -> None:
        """With no backup: it would be one more copy of the credentials."""
        if self.changed:
            self._write()
            self._saved = self.text

    def _read(self) -> str:
        try:
            if not self.path.is_file() or self.path.stat().st_size > MAX_BYTES:
                raise ConfigError(f"{self.path} is not a regular file of at most {MAX_BYTES >> 20} MiB")
            text = self.path.read_bytes().decode(errors="surrogateescape")
        except OSError as error:
            raise ConfigError(f"cannot read {self.path}: {error.strerror}") from None
        if "\0" in text:
            raise ConfigError(f"{self.path} is not UTF-8 text")
        return text

    def _write(self) -> None:
        if self._read() != self._saved:
            raise self._overtaken()
        write_atomically(self.path, self.text.encode(errors="surrogateescape"))

    def _overtaken(self) -> ConfigError:
        return ConfigError(f"{self.path} was changed by another program meanwhile", hint="try again")


class ProfileRow(Document):
    """The JSON of OpenClaw's auth profiles, in its row of a database."""

    def _read(self) -> str:
        table, column, row = PROFILE_ROWS[self.path.name]
        try:
            with closing(sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=ro", uri=True)) as database:
                exists = database.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (table,)).fetchone()
                found = exists and database.execute(f"SELECT {column} FROM {table} WHERE {row}").fetchone()
        except sqlite3.Error as error:
            raise ConfigError(f"cannot read {self.path}: {error}") from None
        return str(found[0]) if found else ""

    def _write(self) -> None:
        table, column, row = PROFILE_ROWS[self.path.name]
        update = f"UPDATE {table} SET {column} = ? WHERE {row} AND {column} = ?"
        try:
            with closing(sqlite3.connect(self.path, isolation_level=None)) as database:
                database.execute("PRAGMA secure_delete = ON")
                if not database.execute(update, (self.text, self._saved)).rowcount:
                    raise self._overtaken()
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.Error as error:
            raise ConfigError(f"cannot write {self.path}: {error}", hint="stop OpenClaw, then try again") from None


def open_document(path: Path) -> Document:
    if path.name in PROFILE_ROWS:
        return ProfileRow(path, JsonEditor)
    # The clients that let a variable name their config all read JSON, whatever it is called.
    return Document(path, syntax_of(path) or (JsonEditor if path in _config_paths() else None))


@cache
def _config_paths() -> set[Path]:
    return {agent.config_path for agent in AGENTS}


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
