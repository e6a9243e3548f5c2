"""Reading a config file, and the safe way to write it back."""

import copy
import os
from datetime import datetime
from pathlib import Path

from compartmentd.agents.editors.base import BrokenConfig, ConfigError, Editor
from compartmentd.agents.editors.json_editor import JsonEditor
from compartmentd.agents.editors.toml_editor import TomlEditor
from compartmentd.agents.editors.yaml_editor import YamlEditor
from compartmentd.system import paths, permissions
from compartmentd.system.files import replace_file, write_file

MAX_BYTES = 256 << 20

SYNTAXES: dict[str, type[Editor]] = {
    ".json": JsonEditor,
    ".jsonc": JsonEditor,
    ".json5": JsonEditor,
    ".toml": TomlEditor,
    ".yaml": YamlEditor,
    ".yml": YamlEditor,
}


class ConfigFile:
    """A file and its editor. A file that does not exist reads as empty; `syntax` defaults to what its name says."""

    def __init__(self, path: Path, syntax: type[Editor] | None = None) -> None:
        syntax = syntax or SYNTAXES.get(path.suffix.lower())
        if syntax is None:
            raise ConfigError(f"{path} is not named as a JSON, TOML or YAML file")
        self.path = path
        self._saved = _read(path)
        try:
            self.editor = syntax((self._saved or b"").decode(), str(path))
        except UnicodeDecodeError:
            raise BrokenConfig(f"{path} is not UTF-8 text") from None
        self.as_opened = None if self._saved is None else copy.copy(self.editor)  # None if there was no file

    @property
    def changed(self) -> bool:
        return self.editor.render().encode() != (self._saved or b"")

    def save(self, *, backup: bool = True) -> Path | None:
        """Write the edits, if there are any. Returns the backup, if one was taken."""
        if not self.changed:
            return None
        content = self.editor.render().encode()
        try:
            kept = _back_up(self.path, self._saved) if backup and self._saved is not None else None
        except OSError as error:
            raise ConfigError(f"cannot back up {self.path} in {backup_dir()}: {error.strerror}") from None
        # Clients rewrite their configs while they run.
        if _read(self.path) != self._saved:
            raise ConfigError(f"{self.path} was changed by another program meanwhile", hint="try again")
        write_atomically(self.path, content)
        self._saved = content
        return kept


def backup_dir() -> Path:
    return Path(paths.home_dir(), "backups")


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file that `path` leads to, keeping its mode and owner. A new file is private."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and permissions.is_read_only(target):
            raise ConfigError(f"{path} is read-only", hint="make it writable, or make this change by hand")
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target, content)
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror}") from None


def _read(path: Path) -> bytes | None:
    try:
        status = path.stat()
        if not path.is_file():
            raise BrokenConfig(f"{path} is not a regular file")
        if status.st_size > MAX_BYTES:
            raise BrokenConfig(f"{path} is larger than {MAX_BYTES >> 20} MiB")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None


def _back_up(path: Path, content: bytes) -> Path:
    folder = backup_dir()
    permissions.make_private_folder(folder)
    permissions.make_private(folder)
    # The name ends as the original's does, so that the copy opens with the same editor.
    kept = folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{path.parent.name}-{path.name}"
    write_file(kept, content, overwrite=False)
    return kept
