"""Carrying out a rewrite, and undoing it.

The order of a move: the value is in the vault, its reference resolves, the way back is noted, the file changes.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from compartmentd.agents.editors import ConfigError
from compartmentd.agents.secrets import exposure, openclaw, rewriting
from compartmentd.agents.secrets.documents import open_document
from compartmentd.agents.secrets.planning import Planner
from compartmentd.agents.secrets.rewriting import Keep, Rewrite, Step
from compartmentd.client import secret_store
from compartmentd.client.compartment import Compartment
from compartmentd.errors import CompartmentError, InvalidInput, NotFound
from compartmentd.protocol.operations.secrets import SetSecret
from compartmentd.protocol.secret_ref import ExecProvider
from compartmentd.scanner.references import SCHEME
from compartmentd.system import paths, permissions
from compartmentd.system.files import write_file
from compartmentd.system.permissions import make_private_folder
from compartmentd.unlocking import providers

PROOF_SECONDS = 60
_PRINT_ENVIRONMENT = "import json, os; print(json.dumps(dict(os.environ)))"


class _UndoNote(msgspec.Struct):
    path: bytes
    names: list[str]
    steps: list[Step]


@dataclass
class Outcome:
    file: str
    moved: list[dict[str, str]] = field(default_factory=list)
    made_private: bool = False
    left: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None


class Migration:
    def __init__(self, client: Compartment) -> None:
        self._client = client
        self._values: dict[str, str] = {}
        self._journal = Path(paths.state_path(client.vault, "migration"))

    def keep(self, proposed: str, value: str) -> str:
        name = self._client.call(SetSecret(proposed, value, overwrite=False)).name
        self._values[name] = value
        return name

    def carry_out(self, rewrites: list[Rewrite]) -> None:
        expected = {name: self._values[name] for rewrite in rewrites for _, name in rewrite.moves}
        if expected:
            self._prove(rewrites, expected)
        for rewrite in rewrites:
            if rewrite.steps:
                names = [name for _, name in rewrite.moves]
                self._write([*self._read(), _UndoNote(os.fsencode(rewrite.document.path), names, rewrite.steps)])
                rewrite.document.save()

    def undoable(self) -> list[Path]:
        return list(dict.fromkeys(Path(os.fsdecode(entry.path)) for entry in self._read()))

    def undo(self) -> Iterator[tuple[Path, CompartmentError | None]]:
        """Latest first. A file that fails keeps its note, for another try."""
        entries = self._read()
        profiles_wait = False
        for position in reversed(range(len(entries))):
            path = Path(os.fsdecode(entries[position].path))
            try:
                if profiles_wait and openclaw.is_config(path):
                    raise ConfigError(f"{path} was left, since a file that needs its provider could not be restored")
                self._restore(path, entries[position])
            except (ConfigError, NotFound) as error:
                profiles_wait |= openclaw.config_of(path) is not None
                yield path, error
            else:
                del entries[position]
                self._write(entries)
                yield path, None

    def _restore(self, path: Path, entry: _UndoNote) -> None:
        if not path.exists():
            return
        document = open_document(path)
        if document.is_broken and not document.is_backup:
            raise ConfigError(f"{path} is no longer a valid config", hint="mend it, then try again")
        values = secret_store.reveal(self._client, entry.names)
        provider = document.editor.get(openclaw.PROVIDER_PATH) if document.editor else None
        for step in reversed(entry.steps):
            rewriting.undo(document, step, values, entry.names)
        if provider and document.editor and openclaw.names_referred_to(document.editor.data):
            document.editor.set(openclaw.PROVIDER_PATH, provider)  # for the references that its owner has added
        make_private(path)
        document.save()

    def _prove(self, rewrites: list[Rewrite], expected: dict[str, str]) -> None:
        """Resolve the references as their program will: in a new process, with almost no environment."""
        editors = (each.document.editor for each in rewrites if openclaw.is_config(each.document.path))
        named = next((held for editor in editors if editor and (held := editor.get(openclaw.PROVIDER_PATH))), None)
        try:
            if named:
                openclaw.install_starter()
                resolved = providers.ask(msgspec.convert(named, ExecProvider), openclaw.ALIAS, list(expected))
            else:
                resolved = self._through_run(list(expected))
        except (providers.Unresolved, msgspec.ValidationError, OSError, subprocess.SubprocessError) as error:
            cause = "`secrets run` failed" if isinstance(error, subprocess.SubprocessError) else error
            raise ConfigError(f"the references do not resolve, so the file was left: {cause}") from None
        if any(resolved.get(name) != value for name, value in expected.items()):
            raise ConfigError("the references resolve to other values, so the file was left")

    def _through_run(self, names: list[str]) -> dict[str, object]:
        variables = {f"PROOF_{number}": name for number, name in enumerate(names)}
        environment = {"HOME": str(Path.home())} | {variable: SCHEME + name for variable, name in variables.items()}
        command = [*rewriting.runner(self._client.vault), sys.executable, "-I", "-X", "utf8", "-c", _PRINT_ENVIRONMENT]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=PROOF_SECONDS, check=True
        )
        seen = json.loads(done.stdout)
        return {name: seen[variable] for variable, name in variables.items()}

    def _read(self) -> list[_UndoNote]:
        try:
            return msgspec.msgpack.decode(self._journal.read_bytes(), type=list[_UndoNote])
        except FileNotFoundError:
            return []
        except msgspec.DecodeError:
            raise CompartmentError(f"{self._journal} is damaged", "delete it; the secrets are in the vault") from None

    def _write(self, entries: list[_UndoNote]) -> None:
        make_private_folder(self._journal.parent)
        write_file(self._journal, msgspec.msgpack.encode(entries))


def make_private(path: Path) -> None:
    try:
        permissions.make_private(path)
    except OSError as error:
        raise ConfigError(f"cannot change the mode of {path}: {error.strerror}") from None


def migrate_file(path: Path, planner: Planner, migration: Migration | None, *, loose: bool) -> Outcome:
    try:
        rewrites = planner.plan(path)
        if migration:
            if loose:
                make_private(path)
            migration.carry_out(rewrites)
    except (ConfigError, InvalidInput) as error:  # one file's fault does not hold up the others
        return Outcome(str(path), left=exposed(path), error=exposure.without_credentials(error.message))
    rewrite = rewrites[-1]
    moved = [{"where": where, "name": name} for where, name in rewrite.moves]
    left = [each.where for each in exposure.plaintext(rewrite.document)]
    return Outcome(str(path), moved, loose, left, rewrite.notes)


def exposed(path: Path) -> list[str]:
    return [each.where for each in exposure.audit([path]) if each.problem == "plaintext"]


def numbering() -> Keep:
    """The names that an empty secret store would give."""
    uses: Counter[str] = Counter()

    def keep(proposed: str, _: str) -> str:
        uses[proposed] += 1
        return proposed if uses[proposed] == 1 else f"{proposed}-{uses[proposed]}"

    return keep
