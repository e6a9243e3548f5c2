"""`integrate`, through the real command and the real shim."""

import json
import sys

import pytest

from compartmentd.agents.connecting import add_server, remove_server, standing
from compartmentd.agents.known import AGENTS, agent_named
from compartmentd.agents.probe import ProbeFailed, probe
from compartmentd.client.options import Options
from compartmentd.system import paths
from harness import BIN

OTHERS = {
    ".json": '// mine\n{\n  "%s": {\n    "weather": {"command": "w"} // keep\n  }\n}\n',
    ".toml": '# mine\n[%s.weather]\ncommand = "w"  # keep\n',
    ".yaml": "# mine\n%s:\n    weather:\n        command: w  # keep\n",
}


def install(name, text=None):
    client = agent_named(name)
    client.folder.mkdir(parents=True, exist_ok=True)
    if text is not None:
        client.config_path.parent.mkdir(parents=True, exist_ok=True)
        client.config_path.write_bytes(text.encode())
    return client


def entry_of(client):
    return client.open_config().editor.get(client.entry_path)


def actions(reply):
    return {change["client"]: change["action"] for change in reply["clients"]}


def test_integrating_twice_and_removing_keeps_everything_else(user):
    originals = {}
    for client in AGENTS:
        text = OTHERS[client.config_path.suffix] % client.servers[-1]
        text = f'{{"mcp": {text}}}' if client.name == "openclaw" else text
        install(client.name, text)
        real = client.config_path.rename(user.path / f"dotfiles-{client.name}")
        client.config_path.symlink_to(real)
        real.chmod(0o600)
        originals[client.name] = text

    assert set(actions(user.json("integrate", "--all", "--no-hooks")).values()) == {"added"}
    once = {client.name: client.config_path.read_text() for client in AGENTS}
    assert set(actions(user.json("integrate", "--all", "--no-hooks")).values()) == {"unchanged"}
    assert {row["state"] for row in user.json("integrate", "--list")["clients"]} == {"connected"}
    for client in AGENTS:
        assert client.config_path.read_text() == once[client.name]
        assert once[client.name].count(f'"{BIN}/compartment"') == 1
    backups = [path.read_text() for path in (user.path / ".compartment/backups").iterdir()]
    assert sorted(backups) == sorted(originals.values())

    assert set(actions(user.json("integrate", "--all", "--remove")).values()) == {"removed"}
    for client in AGENTS:
        assert client.config_path.read_text() == originals[client.name]
        assert client.config_path.is_symlink()
        assert client.config_path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cursor", '{\n  "theme": "dark"\n}\n'),
        ("cline", '{\n  "mcpServers": {}\n}\n'),
        ("openclaw", "{\n  // mine\n  mcp: {timeout: 5},\n}\n"),
        ("openclaw", "{}"),
        ("codex", 'model = "local"\n'),
        ("goose", "# mine\nmodel: local\n"),
        ("goose", "extensions: {}\n"),
        ("cursor", None),
        ("codex", None),
        ("goose", None),
    ],
)
def test_removing_takes_out_what_was_made_to_hold_the_entry_and_no_more(user, name, text):
    client = install(name, text)
    add_server(client, Options())
    remove_server(client)
    assert (client.config_path.read_text() if client.config_path.exists() else None) == text
    assert not list((user.path / ".compartment").glob("state/*"))


def test_a_comment_written_beside_our_entry_outlives_it(user):
    client = install("cursor")
    add_server(client, Options())
    client.config_path.write_text(
        client.config_path.read_text().replace('"compartment":', '// "old": {}\n"compartment":')
    )
    remove_server(client)
    assert '// "old": {}' in client.config_path.read_text()


def test_hermes_gets_its_tools_once_and_its_config_back(user):
    client = install("hermes", "model: local\n")
    user.run("integrate", "hermes", "--keyfile", "/media/key")
    assert actions(user.json("integrate", "hermes")) == {"hermes": "unchanged"}
    assert "/media/key" in (client.folder / "plugins/compartment/settings.json").read_text()
    assert entry_of(client)["enabled"] is False
    assert standing(client, paths.default_vault()).state == "connected"
    user.run("integrate", "hermes", "--remove")
    assert client.config_path.read_text() == "model: local\n"


def test_hermes_gets_the_server_back_when_it_has_another_provider(user):
    client = install("hermes", "model: local\n")
    user.run("integrate", "hermes")
    config = client.open_config()
    config.editor.set(("memory", "provider"), "other")
    config.save()
    assert "switched off" not in user.run("integrate", "hermes").stdout
    assert (entry_of(client)["enabled"], client.open_config().editor.get(("memory", "provider"))) == (True, "other")


def test_claude_gets_its_hooks_and_its_memory_files_and_other_hooks_survive(user):
    client = install("claude")
    settings, notes = client.folder / "settings.json", client.folder / "projects/-bakery/memory/oven.md"
    original = '{\n  // mine\n  "hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}]}\n}\n'
    settings.write_text(original)
    notes.parent.mkdir(parents=True)
    notes.write_text("The oven is serviced every March\n")

    assert "import-claude" in user.run("integrate", "claude", "--no-hooks").stdout
    assert settings.read_text() == original
    user.init().run("integrate", "claude", "--no-import")
    once = settings.read_text()
    assert user.json("hook", "status")["installed"]
    assert user.json("status")["organic_records"] == 0
    user.run("integrate", "claude")
    assert settings.read_text() == once
    assert user.json("status")["organic_records"] == 1
    user.run("integrate", "claude", "--remove")
    assert settings.read_text() == original


def test_hermes_keeps_a_memory_provider_that_the_user_chose(user):
    client = install("hermes", "memory:\n  provider: other\n")
    assert "left in place" in user.run("integrate", "hermes").stdout
    assert client.open_config().editor.get(("memory", "provider")) == "other"
    assert "enabled" not in entry_of(client)


def test_a_broken_file_is_left_alone_and_named_and_the_others_are_connected(user):
    broken, sound = install("cursor", '{\n"mcpServers": {'), install("codex")
    done = user.run("integrate", "--all", status=1)
    assert f"{broken.config_path} is not valid JSON" in done.stderr
    assert broken.config_path.read_text() == '{\n"mcpServers": {'
    assert entry_of(sound) == {
        "command": f"{BIN}/compartment",
        "args": ["serve", "--caller", "codex"],
        "env": {"COMPARTMENT_SESSION_DIR": str(user.path / "session")},
    }


def test_a_dry_run_changes_nothing(user):
    install("claude")
    before = set(user.path.rglob("*"))
    assert "serve --caller claude" in user.run("integrate", "claude", "--dry-run").stdout
    assert set(user.path.rglob("*")) == before


def test_a_client_that_is_not_there_is_not_invented(user):
    assert ".cursor" in user.run("integrate", "cursor", status=1).stderr
    user.run("integrate", "--all", status=6)
    assert not (user.path / ".cursor").exists()


def test_the_owners_limits_and_fields_survive_an_update(user):
    old = {"command": "/gone/compartment", "args": ["serve", "--peer=ana", "--assert-offline", "--odd"]}
    old |= {"env": {"TZ": "UTC"}, "disabled": True, "autoApprove": ["memory_search"]}
    client = install("kiro", json.dumps({"mcpServers": {"compartment": old}}))
    vault = str(user.path / "work.vault")
    assert "switched off" in add_server(client, Options(vault)).notes[0]
    assert entry_of(client) == old | {
        "command": f"{BIN}/compartment",
        "args": ["serve", "--caller", "kiro", "--vault", vault, "--peer", "ana", "--assert-offline"],
        "env": {"TZ": "UTC", "COMPARTMENT_SESSION_DIR": str(user.path / "session")},
    }


@pytest.mark.parametrize("name", ["openclaw", "hermes"])
def test_a_host_with_group_chats_learns_nothing_private_until_the_owner_opts_in(user, name):
    client = install(name)
    user.init().shim().store("The spare key is under the fern")

    def reply():
        shim = user.shim(*entry_of(client)["args"][1:])
        shim.send_call("memory_search", query="spare key")
        return json.dumps(shim.read())

    add_server(client, Options())
    assert "fern" not in reply()
    user.run("integrate", name, "--chat-type", "direct", env={"COMPARTMENT_CHAT_TYPE": "group"}, status=7)
    user.run("integrate", "--all", "--chat-type", "direct", status=2)
    add_server(client, Options(chat_type="direct"))
    assert add_server(client, Options()).action == "unchanged"
    assert "fern" in reply()


def test_an_entry_that_does_not_start_is_not_written(user):
    text = json.dumps({"mcpServers": {"compartment": {"command": "x", "args": ["serve", "--chat-type", "gruop"]}}})
    client = install("cursor", text)
    with pytest.raises(ProbeFailed):
        add_server(client, Options())
    assert client.config_path.read_text() == text


def test_the_probe_says_why_a_server_failed():
    with pytest.raises(ProbeFailed, match="handshake: no such module"):
        probe([sys.executable, "-c", "raise SystemExit('no such module')"])
