import shutil
from contextlib import closing

import pytest
from msgspec import msgpack

from compartmentd.errors import WrongPassphrase
from compartmentd.vault import cipher
from compartmentd.vault.keys import Role
from compartmentd.vault.keyslots import Factors
from compartmentd.vault.progress import Progress
from compartmentd.vault.records import Record
from compartmentd.vault.repair import rewrite
from compartmentd.vault.vault import Vault
from compartmentd.vault.writing import Change
from harness import PASSPHRASE
from replicas import sql

NEW = "a new passphrase"


def rekey(home, current=PASSPHRASE, **options):
    return home.run("rekey", "--passphrase-stdin", "--new-passphrase-stdin", stdin=f"{current}\n{NEW}\n", **options)


def test_the_old_passphrase_and_an_old_copy_open_nothing_of_a_rekeyed_vault(home):
    shim = home.shim()
    shim.store("The spare key is under the fern")
    old = shutil.copy(home.vault, home.path / "old.vault")
    rekey(home, "not it", status=5)
    assert home.vault.read_bytes() == old.read_bytes()
    rekey(home)
    shim.store("The gate is green")

    with pytest.raises(WrongPassphrase):
        Vault.open(home.vault, Factors(PASSPHRASE))
    with closing(Vault.open(old, Factors(PASSPHRASE))) as before:
        keys, context = before.keys, before.keys.context
    record_key = cipher.unwrap(keys.record_keys, sql(old, "SELECT box FROM keys")[0][0], context(Role.KEY, 1))
    tries = {"keys": (keys.record_keys, Role.KEY), "records": (record_key, Role.BODY)}
    for table, (key, role) in (tries | {"audit": (keys.audit, Role.AUDIT), "head": (keys.head, Role.HEAD)}).items():
        with pytest.raises(cipher.Inauthentic):
            cipher.unwrap(key, sql(home.vault, f"SELECT box FROM {table}")[0][0], context(role, 1))

    home.kill()
    home.unlock(passphrase=NEW)
    assert shim.recent() == ["The spare key is under the fern", "The gate is green"]
    assert [entry["action"] for entry in home.json("audit", "log")["entries"]] == ["init", "store", "rekey", "store"]
    home.run("merge", old, status=2)
    assert "already has" in home.confirmed("merge", old).stdout


def test_a_rekey_keeps_what_this_release_does_not_know(vault):
    held, unknown = vault.store.vault, Record("2" * 32, 77, msgpack.encode({"later": 1}))
    held.commit([Change("later", "store", [unknown])])
    held.plain_head = msgpack.encode(msgpack.decode(held.plain_head) | {"later": 2})
    box = cipher.seal(held.keys.head, held.plain_head, held.keys.context(Role.HEAD, 1))
    with held.container.transaction() as db:
        db.execute("UPDATE head SET box = ?", (box,))
    before = (held.header.vault_id, held.head.salt, list(held.records()))
    rewrite.rekey(held, Factors(NEW), Change("user", "rekey"), Progress())
    assert (held.header.vault_id, held.head.salt, list(held.records())) == before
    assert (msgpack.decode(held.plain_head)["later"], held.read_only) == (2, None)


def test_a_keyfile_is_made_once_needed_from_then_on_and_given_up_again(home):
    keyfile, taken = home.path / "usb.key", home.path / "photo.jpg"
    taken.write_text("mine")
    home.confirmed("2fa", "enable", "--keyfile", taken, status=12)
    home.confirmed("2fa", "enable", "--keyfile", keyfile, passphrase="not it", status=5)
    assert (taken.read_text(), keyfile.exists(), home.json("2fa", "status")) == ("mine", False, {"enabled": False})

    home.confirmed("2fa", "enable", "--keyfile", keyfile)
    assert keyfile.stat().st_mode & 0o777 == 0o600
    rekey(home)
    home.run("lock")
    assert home.json("2fa", "status") == {"enabled": True}
    assert "keyfile" in home.unlock(passphrase=NEW, status=5).stderr
    home.unlock("--keyfile", taken, passphrase=NEW, status=5)
    home.unlock("--keyfile", keyfile, passphrase=NEW)
    home.confirmed("2fa", "disable", passphrase=NEW)
    Vault.open(home.vault, Factors(NEW)).close()
