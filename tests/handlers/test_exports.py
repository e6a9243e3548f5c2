import json

import pytest

from harness import PASSPHRASE, Home

TOKEN = "ghp_" + "aB3dE5gH7jK9" * 3
OTHER = "the other vault's"


@pytest.fixture(scope="module")
def source():
    with Home() as home:
        shim = home.init().shim("--caller", "cursor")
        old = shim.store("Lantern is hosted on Heroku", tags=["ops", "Zoë"], importance=0.9)
        new = shim.store("Lantern is hosted on Fly.io", supersedes=[old], expires="2w", namespace="work")
        shim.store("周五把发票寄给林会计 \u2028", kind="opinion", quarantined=True, discovered="2025-03-04")
        shim.store(f"The bot's token is {TOKEN}")
        shim.call("memory_link", subject="Lantern", predicate="on", object="Fly.io", src_id=new, valid_to="2031")
        with home.client() as client:
            client.call("secret_set", name="api", value="hunter2-of-the-source")
            client.call("import_records", items=[{"text": f"Crate {n} is sealed"} for n in range(300)], source="test")
        yield home


def plaintext(home, passphrase=PASSPHRASE):
    home.confirmed("export", "all.jsonl", "--plaintext", "--force", passphrase=passphrase)
    return (home.path / "all.jsonl").read_bytes()


def test_a_plaintext_export_imports_without_loss_and_holds_no_secret(source, home):
    exported = plaintext(source)
    assert (source.path / "all.jsonl").stat().st_mode & 0o777 == 0o600
    assert not source.files_holding(TOKEN, "hunter2")
    counts = home.json("import", source.path / "all.jsonl")
    assert (counts["imported"], counts["relations"]) == (304, 1)
    assert plaintext(home) == exported
    first = json.loads(exported.splitlines()[0])
    assert (first["author"], first["tags"], "superseded_by" in first) == ("cursor", ["ops", "Zoë"], True)


def test_an_encrypted_export_carries_secrets_and_is_taken_whole_or_not_at_all(source, empty_home):
    home, file = empty_home, source.path / "all.export"
    home.confirmed("init", "--no-app", passphrase=OTHER)
    source.confirmed("export", file)
    sealed = file.read_bytes()
    assert not any(word in sealed for word in (b"Lantern", b"hunter2", b"Crate"))
    last_frame = 4 + 24 + 32 + 16
    for damaged in (sealed[:-1], sealed[:-last_frame], sealed + sealed[-last_frame:], sealed[:30]):
        (home.path / "cut").write_bytes(damaged)
        assert "damaged or was cut" in home.confirmed("import", "cut", status=2).stderr
    home.confirmed("import", file, passphrase=OTHER, status=5)
    foreseen = json.loads(home.confirmed("import", file, "--dry-run", "--json").stdout)
    assert (foreseen["imported"], foreseen["secrets"], home.json("status")["organic_records"]) == (304, 2, 0)

    with home.client() as client:
        client.call("secret_set", name="api", value="mine")
        for _ in range(2):
            home.confirmed("import", file)
        names = [secret["name"] for secret in client.call("secret_list")["secrets"]]
        revealed = client.call("secret_reveal", names=names)["values"]
    assert (revealed["api"], sorted(revealed.values())) == ("mine", [TOKEN, "hunter2-of-the-source", "mine"])
    assert plaintext(home, OTHER) == plaintext(source)


def test_an_export_needs_the_passphrase_is_audited_and_replaces_nothing(source):
    source.confirmed("export", "out", passphrase="not it", status=5)
    source.confirmed("export", source.vault, "--force", status=2)
    assert not list(source.path.glob("*out*"))
    source.confirmed("export", "out")
    source.confirmed("export", "out", status=12)
    entry = source.json("audit", "log", "--limit", 1)["entries"][0]
    assert (entry["action"], entry["read"]["count"]) == ("export", 2)
    source.confirmed("export", "notes", "--markdown")
    assert "Crate 7 is sealed" in (source.path / "notes/MEMORY.md").read_text()
