"""No access widens, and none is cut off, without the owner being told."""

import shutil

import pytest

from harness import PASSPHRASE
from replicas import flip


def test_the_first_grant_names_the_agents_that_it_cuts_off(home):
    (home.path / ".codex").mkdir()
    home.run("integrate", "codex")
    home.shim("--caller", "claude").store("The gate is green")
    home.restart()
    home.shim("--caller", "my script").recent()
    home.shim("--caller", "cursor").recent()
    told = home.confirmed("grant", "cursor", "main", "ro").stderr
    assert all(f"compartment grant {name} '*' rw" in told for name in ("claude", "codex", "'my script'"))
    assert "grant cursor" not in told
    assert "grant claude" not in home.confirmed("grant", "claude", "*", "rw").stderr


def rekey(home):
    with home.client() as client:
        client.call("rekey", passphrase=PASSPHRASE, new_passphrase="another")
    home.run("lock")


BEFORE_THE_RESTORE = {
    "unlocked": lambda home: None,
    "locked": lambda home: home.run("lock"),
    "locked under another passphrase": rekey,
    "deleted": lambda home: (home.run("stop"), home.vault.unlink()),
}


@pytest.mark.parametrize("state", BEFORE_THE_RESTORE)
def test_a_restore_does_not_bring_back_a_grant_that_was_removed(home, state):
    group = home.shim("--chat-type", "group")
    home.shim().store("The gate is green")
    home.confirmed("grant", "chat:group", "main", "ro")
    home.run("backup", "monday.vault")
    home.confirmed("grant", "chat:group", "--remove")
    BEFORE_THE_RESTORE[state](home)
    assert "compartment grant chat:group main ro" in home.confirmed("restore", "monday.vault").stderr
    home.unlock()
    assert (group.recent(), home.shim().recent()) == ([], ["The gate is green"])
    assert home.json("verify")["ok"]
    home.confirmed("grant", "chat:group", "main", "ro")
    assert group.recent() == ["The gate is green"]


def test_a_restore_keeps_a_restriction_that_the_backup_lacks(home):
    cursor, claude = home.shim("--caller", "cursor"), home.shim("--caller", "claude")
    claude.store("Pay is reviewed in May", namespace="hr/pay")
    claude.store("The gate is green")
    home.run("backup", "monday.vault")
    for rule in (("*", "*", "rw"), ("cursor", "*", "ro"), ("cursor", "hr/*", "none")):
        home.confirmed("grant", *rule)
    home.confirmed("restore", "monday.vault")
    assert (cursor.recent(), len(claude.recent())) == (["The gate is green"], 2)
    assert cursor.failure("memory_store", text="More", source="test").code == "denied"


def test_an_older_file_in_the_vaults_place_widens_no_access_even_once_accepted(home):
    group = home.shim("--chat-type", "group")
    home.shim().store("The gate is green")
    home.confirmed("grant", "chat:group", "main", "ro")
    older = shutil.copy(home.vault, home.path / "older.vault")
    home.confirmed("grant", "chat:group", "--remove")
    home.run("stop")
    shutil.copy(older, home.vault)
    home.unlock()
    assert group.failure("memory_recent").code == "damaged"
    assert "compartment grant chat:group main ro" in home.run("restore", "--accept").stderr
    home.unlock()
    assert (group.recent(), home.shim().recent()) == ([], ["The gate is green"])


def test_a_recovered_vault_is_restored_with_the_grants_that_were_not_lost(home):
    home.confirmed("grant", "cursor", "main", "ro")
    home.confirmed("grant", "claude", "*", "rw")
    home.run("stop")
    flip(home.vault, "records", 1)
    home.confirmed("recover", "new.vault")
    assert "compartment grant" not in home.confirmed("restore", "new.vault").stderr
    home.unlock()
    home.shim("--caller", "claude").store("The gate is green")
    assert home.shim("--caller", "cursor").recent() == []
