"""Opening a vault whose model, file or disk is not in order."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from compartmentd.protocol import frames
from compartmentd.recall.model.runtime import BUNDLED
from harness import PASSPHRASE, dial

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root to mount")


@pytest.mark.parametrize("broken", ["model.onnx", "sentencepiece.bpe.model"])
def test_a_broken_model_gives_way_to_the_bundled_one_and_the_owner_is_told_why(home, broken):
    shim, model = home.shim(), shutil.copytree(BUNDLED / "encoder", home.path / "m")
    manifest = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(manifest | {"name": "own"}))
    home.run("reindex", "--model", model)
    shim.store("The spare key is under the fern")
    home.run("lock")
    os.truncate(model / broken, (model / broken).stat().st_size // 2)
    told = home.unlock().stderr, home.run("status").stdout, home.run("doctor", status=1).stdout
    assert all(str(model) in each and "bundled" in each for each in told)
    assert shim.search("where is the spare key")[0] == "The spare key is under the fern"
    home.run("reindex", "--model", "bundled")
    assert str(model) not in home.run("status").stdout


def test_a_failure_after_the_keyslot_opened_replaces_the_process(home):
    home.run("lock")
    marker = next(home.path.rglob("*.locked"))
    marker.unlink()
    marker.mkdir()  # which an unlock cannot remove
    connection, reader, _ = dial(home, agent=False)
    with connection:
        connection.sendall(frames.encode(["unlock", {"passphrase": PASSPHRASE}, bytes(16)]))
        kind, first = frames.receive(reader.read)
        assert (kind, first["outcome"][0]) == (frames.PART, frames.FAILED)
        assert frames.receive(reader.read) == [frames.OK, {"locked": True}]  # the words of a new image
    assert home.json("status")["locked"]


@pytest.mark.parametrize(("share", "with_grants"), [(0, False), (0.5, False), (0.5, True)])
def test_all_that_is_authentic_in_a_damaged_vault_is_served_read_only(home, share, with_grants):
    if with_grants:
        home.confirmed("grant", "*", "main", "rw")
    with home.client() as client:
        client.call("import_records", items=[{"text": f"Crate {n}"} for n in range(400)], source="test")
    home.run("stop")
    with home.vault.open("r+b") as file:
        file.seek(int(home.vault.stat().st_size * share) // 4096 * 4096)
        file.write(bytes(16 << 10))
    damaged = home.vault.read_bytes()
    authentic = json.loads(home.confirmed("verify", "--json", status=8).stdout)["memories"]
    assert "read-only" in home.unlock().stderr
    shim = home.shim()
    assert shim.call("memory_status")["organic_records"] == authentic > 300
    assert "Crate 399" in shim.search("Crate 399")
    assert shim.failure("memory_store", text="More", source="test").code == "read_only"
    assert home.json("recover", "new.vault")["memories"] == authentic
    home.run("lock")
    assert home.vault.read_bytes() == damaged


@contextmanager
def read_only(folder):
    subprocess.run(["mount", "--bind", "-o", "ro", folder, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def cut_a_write_short(vault):
    script = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE records SET box = zeroblob(500000)")
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script, vault], check=True)
    assert Path(f"{vault}-journal").exists()


@needs_root
@pytest.mark.parametrize("case", ["vault", "session dir too", "unfinished write"])
def test_verify_and_recover_work_on_a_read_only_file_system(home, case):
    home.shim().store("The gate is green")
    home.kill()
    if case == "session dir too":
        del home.env["COMPARTMENT_SESSION_DIR"]
    if case == "unfinished write":
        cut_a_write_short(home.vault)
    with read_only(home.vault.parent):
        assert json.loads(home.confirmed("verify", "--json").stdout)["memories"] == 1
        assert json.loads(home.confirmed("recover", "new.vault", "--json").stdout)["memories"] == 1
        home.kill()
