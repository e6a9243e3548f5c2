"""Secrets stay with their memories through each way of copying a vault."""

import shutil

from harness import PASSPHRASE
from invented import draw, key


def test_merge_rekey_backup_recover_and_encrypted_export_carry_secrets(home):
    shim, named = home.shim(), draw("{a20}")
    home.run("secrets", "set", "shop/db", stdin=named)
    first = shim.call("memory_store", text=f"Billing uses {key('stripe')}", source="chat")
    shutil.copy(home.vault, home.path / "laptop.vault")
    laptop = ("--vault", home.path / "laptop.vault")
    home.unlock(*laptop)
    second = home.json(*laptop, "store", f"Refunds use {key('stripe')} and {key('npm')}", "--source", "chat")
    home.run(*laptop, "stop")
    shim.call("memory_forget", record_id=first["id"])  # which erases here a secret that the laptop still needs
    home.confirmed("merge", "laptop.vault")
    expected = {"shop/db": named, second["secrets"][0]: key("stripe"), second["secrets"][1]: key("npm")}

    def values(*vault):
        return {name: home.json(*vault, "secrets", "get", name)["value"] for name in expected}

    home.run("rekey", "--passphrase-stdin", "--new-passphrase-stdin", stdin=f"{PASSPHRASE}\n{PASSPHRASE}\n")
    assert values() == expected
    assert shim.store(f"Refunds use {key('stripe')} and {key('npm')}") == second["id"]
    assert "Secrets are left out (3)" in home.confirmed("export", "plain.jsonl", "--plaintext").stderr
    home.confirmed("export", "sealed.export")
    home.confirmed("backup", "backup.vault")
    home.confirmed("--vault", "backup.vault", "recover", "recovered.vault")
    home.unlock("--vault", "recovered.vault")
    assert values("--vault", "recovered.vault") == expected
    home.init("--vault", "new.vault")
    home.confirmed("--vault", "new.vault", "import", "sealed.export")
    assert values("--vault", "new.vault") == expected
    assert home.files_holding(*expected.values()) == []
