"""Two ways to read, verify and recover a damaged vault. None or False stands for a refusal that names the damage."""

import json
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from compartmentd.errors import VaultDamaged
from compartmentd.handlers.vault_file import VaultFile
from compartmentd.vault.container import Container
from compartmentd.vault.keyslots import Factors, Header
from compartmentd.vault.records import Kind
from compartmentd.vault.vault import Vault
from tests.campaign.rig import Rig
from tests.in_process import perform


class Reading(NamedTuple):
    records: dict[str, object]  # by id, without tombstones
    warned: bool


class Recovered(NamedTuple):
    saved: Reading
    lost: int
    certain: bool


class InProcess:
    """The daemon's own handlers and Vault, with the passphrase stretched only once."""

    def __init__(self, rig: Rig) -> None:
        with closing(Vault.open(rig.vault, Factors(rig.state.passphrase))) as vault:
            self._header, self._keys = vault.header, vault.keys

    def read(self, path: Path) -> Reading | None:
        with suppress(VaultDamaged), closing(Container(path)) as container:
            header = Header.decode(container.headers().values())
            vault = Vault(container, header, self._open(header))
            records = {r.id: (r.kind, r.value) for r in vault.records() if r.kind != Kind.TOMBSTONE}
            return Reading(records, vault.read_only is not None)
        return None

    def verify(self, path: Path) -> bool:
        with suppress(VaultDamaged):
            return self._perform(path, "verify")["ok"]
        return False

    def recover(self, path: Path, out: Path) -> Recovered | None:
        out.unlink(missing_ok=True)
        try:
            reply = self._perform(path, "recover", path=bytes(out))
        except VaultDamaged as refusal:
            _require_hopeless(refusal.message)
            return None
        saved = self.read(out)
        with closing(Container(out)) as container:
            Vault(container, self._header, self._keys).witness.record(bytes(32))  # the next is no fork of this one
        return Recovered(saved, reply["lost"], reply["count_is_certain"])

    def _perform(self, vault: Path, operation: str, /, **arguments: object) -> dict:
        with mock.patch.object(VaultFile, "open_by_passphrase", self._open):
            return perform(vault, None, operation, arguments)

    def _open(self, header: Header):
        assert header == self._header, "an altered header was taken for whole"
        return self._keys


class Commands:
    """`unlock`, `recent`, `relations`, `verify` and `recover`, as a user runs them."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig

    def read(self, path: Path) -> Reading | None:
        try:
            if "error" in self._run(path, "unlock"):
                return None
            recent = self._rig.json("--vault", path, "recent", "--limit", 1000)
            relations = self._rig.json("--vault", path, "relations")
            records = {each["id"]: each for each in recent["results"] + relations["relations"]}
            return Reading(records, "warning" in recent and "warning" in relations)
        finally:
            self._rig.kill()

    def verify(self, path: Path) -> bool:
        return self._run(path, "verify").get("ok", False)

    def recover(self, path: Path, out: Path) -> Recovered | None:
        out.unlink(missing_ok=True)
        for witness in out.parent.glob("state/*.head"):  # or this would be a fork of the last one
            witness.unlink()
        reply = self._run(path, "recover", out)
        if "error" in reply:
            _require_hopeless(reply["error"]["message"])
            return None
        return Recovered(self.read(out), reply["lost"], reply["count_is_certain"])

    def _run(self, path: Path, *command: object) -> dict:
        done = self._rig.confirmed("--vault", path, *command, "--json", status=None)
        assert done.returncode in (0, VaultDamaged.exit_status), done
        return json.loads(done.stdout or done.stderr)


def _require_hopeless(message: str) -> None:
    assert "both copies of the vault's keyslots" in message, f"`recover` gave up: {message}"
