import json
import shutil

from harness import Home
from replicas import flip


def test_a_backup_is_checked_and_a_restore_loses_nothing(home):
    shim = home.shim()
    shim.store("The gate is green")
    assert home.json("backup", "monday.vault")["memories"] == 1
    backup = home.path / "monday.vault"
    assert backup.stat().st_mode & 0o777 == 0o600
    home.run("backup", backup, status=12)
    home.run("backup", home.vault, "--force", status=2)
    shim.store("The door is blue")

    bad = shutil.copy(backup, home.path / "bad.vault")
    flip(bad, "records", 1)
    home.confirmed("restore", bad, status=8)
    home.run("merge", bad, status=8)
    home.confirmed("restore", backup, passphrase="not it", status=5)
    assert shim.recent() == ["The gate is green", "The door is blue"]

    kept = json.loads(home.confirmed("restore", backup, "--json").stdout)["kept"]
    assert shim.recent() == ["The gate is green"]
    shim.store("The roof is red")
    assert home.json("merge", kept)["added"] == 1
    assert shim.search("what colour is the door")[0] == "The door is blue"

    home.run("stop")
    home.vault.unlink()
    assert json.loads(home.confirmed("restore", backup, "--json").stdout)["kept"] is None
    assert home.json("backup", "locked.vault")["authenticated"] is False


def test_an_older_file_is_read_only_until_it_is_merged_or_accepted(home):
    shim = home.shim()
    older = shutil.copy(home.vault, home.path / "older.vault")
    shim.store("The gate is green")
    newer = shutil.copy(home.vault, home.path / "newer.vault")
    for way_out in (("merge", newer), ("restore", "--accept")):
        home.kill()
        shutil.copy(older, home.vault)
        home.unlock()
        assert shim.failure("memory_store", text="The door is blue", source="test").code == "read_only"
        assert [problem["part"] for problem in home.json("verify", status=8)["problems"]] == ["witness"]
        home.run("merge", older, status=8)
        home.run(*way_out)
        shim.store("The door is blue")
        assert shim.recent() == ["The gate is green"] * (way_out[0] == "merge") + ["The door is blue"]
        assert home.json("verify")["ok"]


def test_two_machines_share_a_vault_by_copying_and_merging(home):
    laptop = home.shim()
    doomed = laptop.store("The spare key is under the fern")
    with Home() as other:
        other.vault.parent.mkdir()

        def receive():
            other.run("lock", status=None)
            shutil.copy(home.vault, other.vault)
            assert other.unlock().stderr == ""

        receive()
        desktop = other.shim()
        assert desktop.search("spare key")
        laptop.store("The gate is green")
        receive()  # a machine that only searched has not forked

        desktop.call("memory_forget", record_id=doomed, shred=True)
        desktop.store("The door is blue", namespace="House")
        laptop.store("The roof is red", namespace="house")
        untouched = other.vault.read_bytes(), home.vault.read_bytes()
        foreseen = home.json("merge", other.vault, "--dry-run")
        assert (foreseen["added"], foreseen["erased"], home.vault.read_bytes()) == (1, 1, untouched[1])
        home.run("merge", other.vault)
        assert other.vault.read_bytes() == untouched[0]
        receive()
        assert desktop.recent() == laptop.recent() == ["The gate is green", "The door is blue", "The roof is red"]
        assert laptop.recent(namespace="house") == ["The door is blue", "The roof is red"]
        assert home.json("audit", "verify")["ok"]


def test_what_is_no_other_vault_or_does_not_open_is_not_merged(shared_home, blank):
    shared_home.confirmed("merge", blank.path, passphrase="not its passphrase", status=5)
    assert "itself" in shared_home.run("merge", shared_home.vault, status=2).stderr
    shared_home.run("merge", __file__, status=8)
    shared_home.run("merge", "absent.vault", status=4)
