"""The settings file beside a vault, `{"settings": {...}}`, and the settings that are in force."""

import json
import logging
import os
import threading
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from compartmentd.errors import BadSettings, CompartmentError
from compartmentd.protocol.secret_ref import SecretRef, Secrets
from compartmentd.system import paths
from compartmentd.system.files import write_file
from compartmentd.system.permissions import make_private_folder

MAX_FILE = 64 << 10  # the settings in force cross a lock in one environment variable
# A file left by PyPI's `compartment` holds these. Similarity never discards a write here, so they mean nothing.
IGNORED = ("duplicate_threshold", "opinion_update_threshold", "opinion_reaffirm_threshold", "index_precision")

Level = Literal["rw", "ro", "none"]
ChatType = Literal["direct", "group", "channel"]
Action = Literal["allow", "deny"]


class _Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ScopeMatch(_Strict, frozen=True, rename="camel"):
    chat_type: ChatType | None = None


class ScopeRule(_Strict, frozen=True):
    action: Action
    match: ScopeMatch = ScopeMatch()


class Scope(_Strict, frozen=True):
    """Which kinds of chat may reach private memory. The first rule that matches decides."""

    default: Action = "deny"
    rules: tuple[ScopeRule, ...] = (ScopeRule("allow", ScopeMatch("direct")),)

    def allows(self, chat_type: str) -> bool:
        actions = (rule.action for rule in self.rules if rule.match.chat_type in (None, chat_type))
        return next(actions, self.default) == "allow"


class Settings(_Strict, frozen=True):
    max_memory_chars: Annotated[int, Meta(ge=0, le=100_000)] = 200
    search_starter_facts: bool = True
    include_packs_in_search: bool = True
    unlock_tool_enabled: bool = False
    auto_lock_minutes: Annotated[float, Meta(ge=0, le=525_600)] = 0
    expire_memories: bool = True
    half_life_days: dict[str, Annotated[float, Meta(ge=0, le=36_500)]] = msgspec.field(
        default_factory=lambda: {"captures/*": 30, "daily": 30}
    )
    scope: Scope = Scope()
    passphrase: SecretRef | None = None
    keyfile: str | None = None
    secrets: Secrets = msgspec.field(default_factory=Secrets)

    def __post_init__(self) -> None:
        if self.passphrase:
            self.secrets.provider_of(self.passphrase)


class FileGrant(_Strict, frozen=True):
    default_namespace: str | None = None
    grants: dict[str, Level] = {}


class Config(_Strict, frozen=True):
    settings: Settings = msgspec.field(default_factory=Settings)
    # Grants as PyPI's `compartment` keeps them. The file is not protected, so these can only restrict further.
    callers: dict[str, FileGrant] = {}


def path_of(vault: str) -> Path:
    return Path(paths.settings_path(vault))


def read_document(vault: str) -> dict[str, Any]:
    """The file as plain data; empty if there is none."""
    path = path_of(vault)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE + 1)
        if len(content) > MAX_FILE:
            raise BadSettings(f"{path} is larger than the limit of {MAX_FILE:,} bytes")
        document = json.loads(content) if content.strip() else {}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise BadSettings(f"{path} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise BadSettings(f"{path} is not valid JSON: {error}") from None
    if not isinstance(document, dict) or not isinstance(document.get("settings", {}), dict):
        raise BadSettings(f'{path} must have the form {{"settings": {{...}}}}')
    return document


def write_document(vault: str, document: dict[str, Any]) -> None:
    path = path_of(vault).resolve()  # a symlink stays one
    make_private_folder(path.parent)
    write_file(path, json.dumps(document, indent=2).encode() + b"\n")


def parse(document: dict[str, Any], vault: str) -> Config:
    path = path_of(vault)
    settings = {name: value for name, value in document.get("settings", {}).items() if name not in IGNORED}
    try:
        json.dumps(document, ensure_ascii=False).encode()  # the settings must cross a lock as UTF-8
    except UnicodeError:
        raise BadSettings(f"{path}: it holds a lone surrogate, which is not text") from None
    except RecursionError:
        raise BadSettings(f"{path}: it is nested too deeply") from None
    for name in settings:
        require_known(name, f"{path}: ")
    if isinstance(settings.get("passphrase"), str):
        raise BadSettings(
            f"{path}: `passphrase` must be a SecretRef; the passphrase itself has no place beside the vault",
            'use a reference such as {"source": "env", "id": "NAME"}, or `compartment unlock --keychain`',
        )
    try:
        return msgspec.convert(document | {"settings": settings}, Config)
    except msgspec.ValidationError as error:
        raise BadSettings(f"{path}: {str(error).replace('$.', '')}") from None


def load(vault: str) -> Config:
    return parse(read_document(vault), vault)


def require_known(name: str, prefix: str = "") -> None:
    if name not in Settings.__struct_fields__:
        (nearest,) = get_close_matches(name.lower(), Settings.__struct_fields__, 1, 0)
        raise BadSettings(f"{prefix}there is no setting {name[:60]!r}; did you mean {nearest!r}?")


class LiveConfig:
    """The file is looked at on each request, so a change needs no signal and no polling."""

    def __init__(self, vault: str, last_good: Config) -> None:
        self.problem: CompartmentError | None = None
        self._vault, self._path, self._loading = vault, paths.settings_path(vault), threading.Lock()
        self._config = last_good
        self._seen: object = object()

    def current(self, *, force: bool = False) -> Config:
        """A bad file keeps the last good settings."""
        with self._loading:
            if (stamp := self._stamp()) != self._seen or force:
                self._seen = stamp
                try:
                    self._config, self.problem = load(self._vault), None
                except CompartmentError as error:
                    self.problem = error
                    logging.warning("the settings file was refused")
        return self._config

    def _stamp(self) -> object:
        try:
            found = os.stat(self._path)
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
