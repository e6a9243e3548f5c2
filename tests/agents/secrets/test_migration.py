import json
import os
import pty
import subprocess
import tomllib

import pyjson5
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agent_homes
from agent_homes import write
from compartmentd.agents.editors import SYNTAXES
from compartmentd.agents.secrets import dotenv
from harness import BIN, PASSPHRASE
from invented import draw, key


def snapshot(home):
    files = (path for path in home.path.rglob("*") if path.is_file() and "sqlite" not in path.name)
    return {path: path.read_bytes() for path in files if not {".compartment", "session"} & set(path.parts)}


def launch(home, command, env):
    return subprocess.run(command, env={"HOME": str(home.path)} | env, capture_output=True, text=True).stdout.split()


def test_an_openclaw_home_fails_the_audit_is_migrated_and_is_restored(home):
    keys = agent_homes.openclaw_home(home.path)
    profile_keys, minted = agent_homes.openclaw_profiles(home.path)
    values, before = [*keys.values(), *profile_keys], snapshot(home)
    shown = home.run("secrets", "audit", "--check", status=1).stdout
    assert "openclaw.json: channels.telegram.botToken: plaintext (telegram-token)" in shown
    assert "MEMORY.md: line 3" in shown
    assert "openclaw.sqlite: profiles.openai:manual.key" in shown
    assert ".env: mode (0644" in shown

    home.run("secrets", "migrate", status=2)
    plan = home.json("secrets", "migrate", "--dry-run")
    assert (snapshot(home), home.json("secrets", "list")["secrets"]) == (before, [])
    done = home.run("secrets", "migrate", "--yes", "--json")
    assert "need the vault to be unlocked" in done.stderr.splitlines()[0]
    assert json.loads(done.stdout)["files"] == plan["files"]
    assert [each for each in values if each in shown + done.stdout + done.stderr] == []
    assert home.files_holding(*values) == []
    assert len(home.files_holding(minted)) == 1
    assert home.run("secrets", "audit", "--check").stdout.splitlines()[-1] == "CLEAN"
    assert home.json("secrets", "migrate", "--yes")["files"] == []

    path = home.path / ".openclaw/openclaw.json"
    assert all(comment in path.read_text() for comment in ("// My gateway", "// the team's", "// prints what"))
    config = pyjson5.decode(path.read_text())
    provider, ref = config["secrets"]["providers"]["compartment"], config["channels"]["discord"]["token"]
    answer = home.run(*provider["args"], stdin=json.dumps({"protocolVersion": 1, "ids": [ref["id"]]})).stdout
    assert json.loads(answer)["values"] == {ref["id"]: keys["discord"]}
    server = config["mcp"]["servers"]["code"]
    given_to_server = [keys["github"], keys["notion"], f"postgres://app:{keys['db']}@db/shop"]
    assert launch(home, [server["command"], *server["args"]], server["env"]) == given_to_server
    printed = home.run("secrets", "run", "--env-file", ".openclaw/.env", "--", "printenv", "SIGNING_KEY").stdout
    assert printed == key("pem") + "\n"

    home.run("secrets", "migrate", "--undo", "--yes")
    for path, content in snapshot(home).items():
        read = pyjson5.decode_buffer if ".json" in path.suffixes else bytes
        assert read(content) == read(before[path])
    assert "profiles.openai:manual.key" in home.run("secrets", "audit").stdout


def test_each_syntax_is_rewritten_and_later_edits_survive_an_undo(home):
    token = key("github")
    script = ["-c", "echo $TOKEN"]
    entry = {"command": "/bin/sh", "args": script, "env": {"TOKEN": token}}
    files = {
        ".claude.json": json.dumps({"projects": {"/shop": {"mcpServers": {"code": entry}}}}, indent=2),
        ".codex/config.toml": f'# mine\r\n[mcp_servers.code]\r\ncommand = "/usr/bin/env" # no args\r\n'
        f'[mcp_servers.code.env]\r\nTOKEN = "{token}" # rotate\r\n',
        ".config/goose/config.yaml": f"# mine\nextensions:\n  code:\n    cmd: /bin/sh\n    args:\n    - run\n"
        f"    envs:\n      TOKEN: {token}  # rotate\n",
        ".config/opencode/opencode.json": "\ufeff"
        + json.dumps({"mcp": {"code": {"command": ["tool", "--api-key", draw("{a24}")]}}}),
        ".compartment/backups/20270102-.cursor-mcp.json": json.dumps({"headers": {"Authorization": token}}),
    }
    paths = {name: write(home.path, name, text, 0o600) for name, text in files.items()}
    home.run("secrets", "migrate", "--yes")
    assert home.files_holding(token, draw("{a24}")) == []
    assert all("# rotate" in paths[name].read_text() for name in (".codex/config.toml", ".config/goose/config.yaml"))
    codex = tomllib.loads(paths[".codex/config.toml"].read_text())["mcp_servers"]["code"]
    assert f"TOKEN={token}" in launch(home, [codex["command"], *codex["args"]], codex["env"])

    claude = paths.pop(".claude.json")
    claude.write_text(json.dumps(json.loads(claude.read_text()) | {"numStartups": 7}))
    home.run("secrets", "migrate", "--undo", "--yes")
    assert json.loads(claude.read_text()) == json.loads(files[".claude.json"]) | {"numStartups": 7}
    for name, path in paths.items():
        restored = path.read_bytes().decode()
        assert SYNTAXES[path.suffix](restored).data == SYNTAXES[path.suffix](files[name]).data
        assert restored.count("#") == files[name].count("#")


def test_what_cannot_take_a_reference_is_left_and_named(home):
    remote = {"url": "https://mcp.example", "headers": {"Authorization": f"Bearer {key('linear')}"}}
    ours = {"command": "compartment", "args": ["serve"], "env": {"COMPARTMENT_PASSPHRASE": PASSPHRASE}}
    elsewhere = {"compartment": {"source": "exec", "command": "/usr/bin/false"}}
    files = {
        ".cursor/mcp.json": json.dumps({"mcpServers": {"remote": remote, "compartment": ours}}),
        ".gemini/settings.json": f'{{"key": "{key("google")}" oops',
        ".openclaw/openclaw.json": json.dumps(
            {
                "hooks": {"token": "${HOOK_TOKEN}"},
                "gateway": {"auth": {"password": "hunter2"}},
                "secrets": {"providers": elsewhere},
            }
        ),
        ".openclaw/.env": f"HOOK_TOKEN={draw('{a30}')}\n",
    }
    for name, text in files.items():
        write(home.path, name, text, 0o600)
    before = snapshot(home)
    done = home.run("secrets", "migrate", "--yes", status=1)
    assert "the references do not resolve" in done.stderr
    assert done.stdout.splitlines()[-1] == "Moved to the vault: 0. Left in plaintext: 5."
    assert snapshot(home) == before

    write(home.path, ".hermes/.env", f"GROQ_API_KEY={key('groq')}\n")
    home.run("lock")
    home.run("secrets", "migrate", "--yes", status=3)
    assert home.files_holding(key("groq"))


def test_at_a_terminal_each_file_is_asked_about(shared_home, namespace):
    folder = shared_home.path / namespace
    declined, agreed = (write(folder, f"{name}.md", f"Use {key('npm', name)}") for name in "ab")
    typed, terminal = pty.openpty()
    os.write(typed, b"n\ny\n")
    command = [BIN / "compartment", "secrets", "migrate", folder]
    subprocess.run(command, stdin=terminal, env=shared_home.env, capture_output=True, check=True, timeout=120)
    os.close(typed)
    os.close(terminal)
    assert declined.read_text() == f"Use {key('npm', 'a')}"
    assert agreed.read_text() == f"Use secret://{namespace}/npm-token"


def test_the_audit_passes_ordinary_files_but_not_one_that_it_cannot_read(empty_home):
    settings = {"maxTokens": "100000", "apiKey": "${KEY}", "token": "GITHUB_TOKEN", "tokenFile": "/run/secrets/t"}
    write(empty_home.path, "shop/config.json", json.dumps(settings | {"sessionKey": "agent:main:main"}))
    write(empty_home.path, "shop/.env.example", "API_KEY=your-api-key-goes-here\nDB_PASSWORD=\n")
    assert empty_home.json("secrets", "audit", "shop", "--check") == {"clean": True, "files": 2, "findings": []}
    (empty_home.path / "shop/.env").write_text(f"TOKEN={key('npm')}", "utf-16")
    assert "not UTF-8" in empty_home.run("secrets", "audit", "shop", "--check", status=1).stdout
    write(empty_home.path, "shop/broken.json", '{"password": "hunter2" oops')
    assert "syntax is broken" in empty_home.run("secrets", "audit", "shop/broken.json", "--check", status=1).stdout
    empty_home.run("secrets", "audit", "absent", status=2)
    empty_home.run("secrets", "audit", env={"COMPARTMENT_CHAT_TYPE": "group"}, status=7)


@pytest.mark.parametrize("line", ["A={}", 'export A = "{}" # note', "\ufeffA='{}'\r", "  A={}   # note"])
@given(st.text("aZ9=/+#$ é", min_size=1).filter(lambda value: value == value.strip() and " #" not in value))
def test_a_dotenv_line_is_withdrawn_and_restored_exactly(line, value):
    text = line.format(value) + "\nB=1\n"
    first = next(dotenv.assignments(text))
    assert first.value == value
    withdrawn = dotenv.withdrawn(text, first, "secret://a")
    assert dotenv.references(withdrawn) == {"A": "a"}
    assert dotenv.restored(withdrawn, next(dotenv.assignments(withdrawn)), value) == text
