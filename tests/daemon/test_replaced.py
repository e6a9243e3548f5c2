"""Another program puts a file in the place of an unlocked vault."""

import os
import shutil

import pytest

from harness import PASSPHRASE, Home


def rename(copy, vault):
    copy.replace(vault)


def write_into(copy, vault):
    vault.write_bytes(copy.read_bytes())


def write_into_and_keep_the_time(copy, vault):
    before = vault.stat()
    write_into(copy, vault)
    os.utime(vault, ns=(before.st_atime_ns, before.st_mtime_ns))


def changed_elsewhere(home, change):
    with Home() as other:
        other.vault.parent.mkdir()
        shutil.copy(home.vault, other.vault)
        other.unlock()
        change(other)
        other.run("stop")
        return shutil.copy(other.vault, home.path / "copy.vault")


def saved(home):
    return list(home.vault.parent.glob("memory.vault.unmerged-*"))


@pytest.mark.parametrize("put", [rename, write_into, write_into_and_keep_the_time])
def test_a_newer_copy_is_noticed_before_the_next_read(home, put):
    shim = home.shim()
    memory = shim.store("The gate is green")
    put(changed_elsewhere(home, lambda other: other.run("forget", memory)), home.vault)
    assert shim.failure("memory_get", record_id=memory).code == "replaced"
    checks = home.json("doctor", status=1)["checks"]
    assert any(each["verdict"] == "fault" and "replaced" in each["message"] for each in checks)
    assert (home.unlock().stderr, shim.recent(), saved(home)) == ("", [], [])


def test_a_link_or_a_new_mode_is_no_replacement(home):
    shim = home.shim()
    shim.store("The gate is green")
    (home.path / "snapshot").hardlink_to(home.vault)
    home.vault.chmod(0o600)
    assert shim.recent() == ["The gate is green"]


@pytest.mark.parametrize(("put", "first"), [(rename, "backup"), (write_into, "status"), (rename, "stop")])
def test_what_only_the_daemon_has_is_saved_and_named_until_it_is_merged(home, put, first):
    shim = home.shim()
    doomed = shim.store("The spare key is under the fern")
    copy = changed_elsewhere(home, lambda other: other.shim().store("The door is blue"))
    home.restart()
    shim.store("The gate is green")
    shim.call("memory_forget", record_id=doomed)
    put(copy, home.vault)
    home.run(first, *["first.vault"] * (first == "backup"))
    (file,) = saved(home)
    told = home.run("status"), home.run("doctor", status=1), home.unlock(), home.run("backup", "second.vault")
    assert all(str(file) in each.stdout + each.stderr for each in told)
    assert str(file) not in str(shim.call("memory_status"))

    home.run("merge", file)
    assert shim.recent() == ["The door is blue", "The gate is green"]
    assert (saved(home), home.json("verify")["ok"]) == ([], True)
    assert "unmerged" not in home.run("status").stdout


def test_a_vault_that_is_wiped_after_a_rekey_is_saved_whole(home):
    shim = home.shim()
    shim.store("The gate is green")
    with home.client() as client:
        client.call("rekey", passphrase=PASSPHRASE, new_passphrase="another")
    shim.store("The door is blue")
    home.vault.write_bytes(b"")
    assert shim.failure("memory_recent").code == "replaced"
    home.confirmed("restore", *saved(home), passphrase="another")
    home.unlock(passphrase="another")
    assert (shim.recent(), saved(home)) == (["The gate is green", "The door is blue"], [])
    assert shim.search("what colour is the door")[0] == "The door is blue"


def test_a_shred_reaches_the_saved_file(home):
    shim = home.shim()
    doomed = shim.store("The spare key is under the fern")
    older = shutil.copy(home.vault, home.path / "older.vault")
    shim.store("The gate is green")
    rename(older, home.vault)
    home.unlock()
    home.run("restore", "--accept")
    home.run("forget", doomed, "--shred")
    (file,) = saved(home)
    copy = shutil.copy(file, home.path / "look.vault")
    home.unlock("--vault", copy)
    assert home.shim("--vault", copy).recent() == ["The gate is green"]


def test_a_shred_reaches_the_file_that_a_restore_set_aside(home):
    doomed = home.shim().store("The spare key is under the fern")
    home.run("backup", "monday.vault")
    home.shim().store("The gate is green")
    home.confirmed("restore", "monday.vault")
    home.run("forget", doomed, "--shred")
    (kept,) = home.vault.parent.glob("memory.vault.replaced-*")
    home.unlock("--vault", kept)
    assert home.shim("--vault", kept).recent() == ["The gate is green"]


def test_a_shred_names_a_saved_file_that_it_cannot_reach(home):
    doomed = home.shim().store("The spare key is under the fern")

    def rekey(other):
        with other.client() as client:
            client.call("rekey", passphrase=PASSPHRASE, new_passphrase="another")

    rename(changed_elsewhere(home, rekey), home.vault)
    home.unlock(passphrase="another")
    told = home.run("forget", doomed, "--shred").stderr
    assert str(*saved(home)) in told
