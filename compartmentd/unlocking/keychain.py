"""A vault's passphrase in the system's keychain, for those who choose it.

A keychain may wait for ever on a prompt, and its library is slow to import. So every visit is a child process under
a time limit, and a note in the state folder says whether there is anything to visit for.
"""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import msgspec

from compartmentd.errors import CompartmentError
from compartmentd.system import paths
from compartmentd.system.desktop import KEYCHAIN_ADDRESS
from compartmentd.system.files import write_file
from compartmentd.system.permissions import make_private_folder
from compartmentd.system.process import module_command

PROMPT_SECONDS, START_SECONDS, LOCK_SECONDS = 120, 15, 5


class KeychainUnavailable(CompartmentError):
    code = "keychain_unavailable"
    hint = "it takes the macOS Keychain or an unlocked Secret Service; a `passphrase` SecretRef needs neither"


class Item(msgspec.Struct, frozen=True):
    passphrase: str
    keyfile: str | None = None  # the path: with the content here, the second factor would be none


class _Note(msgspec.Struct, frozen=True):
    bus: str = ""  # where the item was put, since MCP clients strip that variable from what they start
    withdrawn: bool = False  # never to be used again, though its deletion is not yet confirmed


def holds(vault: str) -> bool:
    """Whether the vault unlocks from the keychain at start. This asks no keychain, so it never waits."""
    note = _read_note(vault)
    return note is not None and not note.withdrawn


def require_available() -> None:
    _visit("check", "", _Note(), PROMPT_SECONDS)


def remember(vault: str, passphrase: str, keyfile: str | None = None) -> None:
    """`keyfile` is a path."""
    note = _Note(os.environ.get(KEYCHAIN_ADDRESS, ""))
    item = Item(passphrase, keyfile and os.path.abspath(os.path.expanduser(keyfile)))
    _visit("check", vault, note, PROMPT_SECONDS)
    # The note comes first, so that no item is ever there without a lock knowing to delete it.
    _write_note(vault, _Note(note.bus, withdrawn=True))
    _visit("set", vault, note, PROMPT_SECONDS, msgspec.json.encode(item))
    _write_note(vault, note)


def update(vault: str, passphrase: str, *, needs_keyfile: bool, new_keyfile: str | None = None) -> None:
    """After the passphrase or the keyfile has changed, a start must not try the old ones."""
    if holds(vault):
        try:
            remember(vault, passphrase, (new_keyfile or recall(vault).keyfile) if needs_keyfile else None)
        except KeychainUnavailable:
            with suppress(KeychainUnavailable):
                forget(vault)
            raise


def recall(vault: str) -> Item:
    found = _visit("get", vault, _read_note(vault) or _Note(), START_SECONDS)
    try:
        return msgspec.json.decode(found, type=Item)
    except msgspec.DecodeError:
        raise KeychainUnavailable("the keychain no longer holds this vault's passphrase") from None


def forget(vault: str) -> None:
    """Delete the item, if there is one. Should that fail, it is still never used again, and the next call retries."""
    if note := _read_note(vault):
        try:
            _write_note(vault, _Note(note.bus, withdrawn=True))
        finally:  # a full disk is no reason to keep it
            _visit("delete", vault, note, LOCK_SECONDS)
            _note_path(vault).unlink(missing_ok=True)


def _visit(verb: str, vault: str, note: _Note, seconds: int, given: bytes = b"") -> bytes:
    command = module_command("compartmentd.unlocking.keychain_visit", verb, paths.vault_key(vault))
    for bus in [each for each in dict.fromkeys((note.bus, os.environ.get(KEYCHAIN_ADDRESS))) if each] or [""]:
        environment = dict(os.environ) | ({KEYCHAIN_ADDRESS: bus} if bus else {})
        try:
            done = subprocess.run(command, input=given, capture_output=True, env=environment, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise KeychainUnavailable(f"the keychain did not answer within {seconds} seconds") from None
        if done.returncode == 0:
            return done.stdout
    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise KeychainUnavailable(f"the system's keychain cannot be used: {cause[:200]}")


def _note_path(vault: str) -> Path:
    return Path(paths.state_path(vault, "keychain"))


def _read_note(vault: str) -> _Note | None:
    try:
        return msgspec.json.decode(_note_path(vault).read_bytes(), type=_Note)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        return _Note(withdrawn=True)


def _write_note(vault: str, note: _Note) -> None:
    make_private_folder(_note_path(vault).parent)
    write_file(_note_path(vault), msgspec.json.encode(note))
