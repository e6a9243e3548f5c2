"""`init`'s offer, and `uninstall`, which undoes it."""

import json
import os
import pty
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from compartmentd.agents import hermes
from compartmentd.agents.connecting import add_server
from compartmentd.agents.hooks import entries
from compartmentd.agents.known import agent_named
from compartmentd.client.options import Options
from compartmentd.install import service
from harness import BIN, PASSPHRASE, eventually
from tests.unlocking.test_keychain import keyring, look_up  # noqa: F401 (a fixture)


def at_a_terminal(user, *arguments, typed, env=None):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, typed.encode())
        command, environment = [BIN / "compartment", *arguments], user.env | (env or {})
        return subprocess.run(command, stdin=terminal, stdout=terminal, env=environment, timeout=120).returncode
    finally:
        os.close(keyboard)
        os.close(terminal)


def states(user):
    rows = user.json("integrate", "--list")["clients"]
    return {row["client"]: row["state"] for row in rows if row["state"] != "not found"}


def test_uninstall_undoes_what_init_set_up_and_keeps_the_vault(user):
    for folder in (".claude", ".cursor", ".hermes", ".codex", ".kiro/settings"):
        (user.path / folder).mkdir(parents=True)
    assert at_a_terminal(user, "init", typed="\n\nn\ny\nn\n\n", env={"COMPARTMENT_PASSPHRASE": PASSPHRASE}) == 0
    assert states(user) == {
        "claude": "connected",
        "hermes": "connected",
        "cursor": "not connected",
        "codex": "connected",
        "kiro": "not connected",
    }
    assert user.json("service", "status")["installed"]
    assert [name for name, hooks in entries.HOOKS.items() if hooks.installed()] == ["claude", "codex"]
    assert hermes.installed()
    service.add_login_item(Options(str(user.vault)))
    add_server(agent_named("cursor"), Options(str(user.path / "other.vault")))
    foreign = {"mcpServers": {"compartment": {"command": "sh", "args": ["serve"]}}}
    agent_named("kiro").config_path.write_text(json.dumps(foreign))

    user.run("uninstall")
    assert states(user) == {
        "claude": "not connected",
        "hermes": "not connected",
        "codex": "not connected",
        "cursor": "another vault",
        "kiro": "another program",
    }
    assert not user.json("service", "status")["installed"]
    assert not (service.has_login_item() or hermes.installed())
    assert not any(hooks.installed() for hooks in entries.HOOKS.values())
    eventually(lambda: not user.daemons())
    user.unlock()


def test_a_vault_is_deleted_only_after_explicit_confirmation(user):
    user.init().configure(max_memory_chars=0)
    user.run("uninstall", "--purge", stdin="delete\n", status=2)
    assert at_a_terminal(user, "uninstall", "--purge", typed="y\n") == 2
    assert not user.json("status")["locked"]

    assert at_a_terminal(user, "uninstall", "--purge", typed="delete\n") == 0
    assert not (user.path / ".compartment").exists()
    assert not list((user.path / "session").iterdir())


def test_purge_leaves_another_vault_in_the_same_folder(user):
    other = user.vault.with_name("memory.vault.work")
    user.init().init("--vault", other)
    set_aside = user.vault.with_name("memory.vault.replaced-20270101-000000")
    set_aside.write_bytes(user.vault.read_bytes())
    user.run("uninstall", "--purge", "--yes")
    assert not user.vault.exists()
    assert not set_aside.exists()
    assert not user.json("status", "--vault", other)["locked"]


@pytest.mark.parametrize("header", [b"NUCV", b"My thesis", None])
def test_purge_deletes_nothing_that_is_not_our_vault(user, header):
    file = user.path / "precious"
    if header:
        file.write_bytes(header)
    else:
        with closing(sqlite3.connect(file)) as database:
            database.execute("CREATE TABLE notes (text)")
    user.run("uninstall", "--purge", "--yes", "--vault", file, status=9)
    assert file.exists()


def test_purge_spares_a_vault_that_holds_other_programs_credentials(user):
    config, token = user.path / ".cursor/mcp.json", "ghp_" + "q7Rw2xKp9LmZ4vTb8NcY3hJd6FsG1aUe5WoX"
    config.parent.mkdir()
    config.write_text(json.dumps({"mcpServers": {"git": {"command": "git-mcp", "env": {"GITHUB_TOKEN": token}}}}))
    user.init().run("secrets", "migrate", "--yes")
    assert str(config) in user.run("uninstall", "--purge", "--yes", status=2).stderr

    user.run("secrets", "migrate", "--undo", "--yes")
    user.run("uninstall", "--purge", "--yes")
    assert token in config.read_text()
    assert not (user.path / ".compartment").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="it would use this machine's own keychain")
def test_uninstall_deletes_the_keychain_item(user, keyring):  # noqa: F811
    user.init("--keychain")
    assert PASSPHRASE in look_up(keyring).stdout
    user.run("uninstall")
    assert look_up(keyring).stdout == ""
