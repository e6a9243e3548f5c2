import json
import shutil
import subprocess
import sys

from compartmentd.protocol import frames
from harness import PASSPHRASE, dial
from replicas import flip, sql


def verdict(home, *arguments, status=0):
    return json.loads(home.confirmed(*arguments, "--json", status=status).stdout)


def parts(reply):
    return [problem["part"] for problem in reply["problems"]]


def test_a_damaged_vault_is_verified_recovered_and_restored_while_locked(home):
    shim = home.shim()
    ids = [shim.store(f"Crate {number} is sealed") for number in range(3)]
    assert home.json("verify")["memories"] == 3
    home.run("lock")
    home.run("verify", status=5)
    flip(home.vault, "records", 2)
    with home.vault.open("r+b") as file:
        file.write(bytes(4096))  # SQLite's header and schema
    damaged = home.vault.read_bytes()

    home.confirmed("verify", passphrase="not it", status=5)
    found = verdict(home, "verify", status=8)
    assert parts(found) == ["file", "records", "records"]
    assert (found["problems"][1]["rows"], found["problems"][2]["ids"]) == ([2], [ids[1]])
    home.confirmed("backup", "copy.vault", status=8)
    home.confirmed("recover", home.vault, status=2)
    assert verdict(home, "recover", "new.vault")["lost"] == 1
    assert (home.vault.read_bytes(), home.json("status")["locked"]) == (damaged, True)

    kept = verdict(home, "restore", "new.vault")["kept"]
    home.unlock()
    shim.store("Crate 9 is open")
    assert shim.recent() == ["Crate 0 is sealed", "Crate 2 is sealed", "Crate 9 is open"]
    assert (home.path / kept).read_bytes() == damaged
    assert not [*home.path.rglob("*draft*"), *home.path.glob("copy.vault")]


def test_a_locked_daemon_that_was_given_the_passphrase_replaces_its_process(home):
    home.run("lock")
    for operation, arguments in (("verify", {}), ("audit_log", {}), ("recover", {"path": b"/nowhere/new"})):
        connection, reader, _ = dial(home, agent=False)
        with connection:
            connection.sendall(frames.encode([operation, arguments | {"passphrase": PASSPHRASE}, bytes(16)]))
            answers = [frames.receive(reader.read)]
            while answers[-1][0] == frames.PART:
                answers.append(frames.receive(reader.read))
        # Only a new image of the daemon answers in these words.
        assert answers[-1] == [frames.OK, {"locked": True}]
        assert answers[-2][1]["outcome"][0] == ("failed" if arguments else "ok")


def test_damage_under_a_running_daemon_is_found_and_search_data_is_mended(home):
    shim = home.shim()
    shim.store("The spare key is under the fern")
    home.kill()
    flip(home.vault, "records", 1, "derived")
    home.unlock()
    assert parts(home.json("verify", status=8)) == ["derived"]
    assert home.json("reindex")["embedded"] == 1
    assert home.json("verify")["ok"]
    assert shim.search("where is the spare key") == ["The spare key is under the fern"]
    assert home.json("audit", "verify")["audit_entries"] == 3
    sql(home.vault, "DELETE FROM audit WHERE row = 3")
    assert home.json("audit", "verify", status=8)["problems"][0]["rows"] == [3]


def test_the_audit_log_says_who_did_what_and_holds_no_text(home):
    cursor = home.shim("--caller", "cursor")
    memory = cursor.store("The spare key is under the fern")
    cursor.search("spare key")
    home.run("forget", memory, "--shred")
    entries = home.json("audit", "log", "--id", memory[:8])["entries"]
    assert [(each["caller"], each["action"]) for each in entries] == [("cursor", "store"), ("user", "shred")]
    assert (entries[1]["erased"]["ids"], entries[1]["searches"]) == ([memory], {"cursor": 1})
    assert len(home.json("audit", "log", "--by", "cursor")["entries"]) == 1
    assert "spare" not in home.run("audit", "log").stdout
    home.run("audit", "log", env={"COMPARTMENT_CHAT_TYPE": "group"}, status=7)


def test_a_receiver_checks_the_signature_without_the_passphrase(home):
    home.shim().store("The gate is green")
    signer = home.json("lock", "--sign")["signer"]
    sent = shutil.copy(home.vault, home.path / "sent.vault")
    reply = home.json("verify", "--vault", sent, "--trusted-key", signer.upper())
    assert (reply["signer"], reply["trusted"], "records" in reply) == (signer, True, False)
    assert len(home.daemons()) == 1
    home.run("verify", "--trusted-key", "0" * 64, status=8)
    flip(sent, "records", 1, "derived")
    assert parts(home.json("verify", "--vault", sent, status=8)) == ["signature"]

    home.unlock()
    home.run("stop")
    assert verdict(home, "verify", "--trusted-key", signer)["memories"] == 1
    home.unlock()
    home.shim().store("The gate is red")
    assert home.json("verify")["signer"] is None
    home.run("verify", "--trusted-key", signer, status=8)


def test_a_draft_left_by_a_killed_process_is_removed_at_the_next_unlock(home):
    leave = (
        "import os, sys; from pathlib import Path; from compartmentd.system.files import drafted\n"
        "with drafted(Path(sys.argv[1]), Path('backup.vault'), overwrite=False) as draft: os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", leave, home.vault], cwd=home.path, env=home.env, check=True)
    shutil.copy(home.vault, home.vault.with_name(".memory.vault.abcd1234.draft"))
    assert len(list(home.path.rglob("*.draft"))) == 2
    home.restart()
    assert not list(home.path.rglob("*draft*"))


def test_agents_search_and_write_in_the_middle_of_a_verify(home):
    shim, stored = home.shim(), []
    with home.client() as client:
        client.call("import_records", items=[{"text": f"Crate {n}"} for n in range(300)], source="test")
        for _ in range(3):
            reply = client.request("verify", {}, lambda _: stored.append(shim.store(f"Note {len(stored)}")))
            assert reply["ok"], reply
    assert len(shim.search("Note", top_k=len(stored))) == len(stored) > 0
