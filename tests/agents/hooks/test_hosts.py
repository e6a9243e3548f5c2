"""Each host's events, as its documentation or its source has them, through the commands that we install."""

import json
import subprocess
import uuid

import pytest

from agent_homes import write
from compartmentd.agents.hooks.entries import HOOKS
from compartmentd.client.options import Options
from harness import Home

NAMES = ("claude", "codex", "gemini", "cursor", "vscode", "grok", "devin", "continue")
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
NOW = "2027-01-08T11:06:23.044Z"


def start_of(host, home, session):
    """A session's first event, and the variables that the host sets."""
    event = {"session_id": session, "hook_event_name": "SessionStart", "source": "startup", "cwd": str(home.path)}
    cursor = {"hook_event_name": "sessionStart", "cursor_version": "2.4.1", "workspace_roots": [str(home.path)]}
    vscode = {"timestamp": NOW, "source": "new", "transcript_path": "/s/GitHub.copilot-chat/transcripts/a.jsonl"}
    return {
        "claude": (event | {"transcript_path": "/elsewhere/a.jsonl"}, {"CLAUDE_CODE_SESSION_ID": session}),
        "older claude": (event | {"transcript_path": f"{home.path}/.claude/projects/-a/a.jsonl"}, {}),
        "codex": (event | {"transcript_path": "/c/sessions/rollout-2027-01-08T11-05-40-a.jsonl"}, {}),
        "gemini": (event | {"timestamp": NOW}, {"GEMINI_SESSION_ID": session}),
        "cursor": (cursor | {"conversation_id": session, "session_id": session}, {}),
        "vscode": (event | vscode, {}),
        "grok": ({"hookEventName": "session_start", "sessionId": session}, {"GROK_HOOK_EVENT": "session_start"}),
        "devin": (event, {"DEVIN_PROJECT_DIR": str(home.path)}),
        "continue": (event | {"transcript_path": ""}, {"CONTINUE_PROJECT_DIR": str(home.path)}),
        "another form": (event | {"timestamp": NOW}, {}),
        "another transcript": (event | {"transcript_path": "/elsewhere/a.jsonl"}, {}),
    }[host]


class Chat:
    def __init__(self, home, host):
        self.home, (self.event, env) = home, start_of(host, home, uuid.uuid4().hex)
        self.env = home.env | {"CLAUDE_CODE_SESSION_ID": "inherited"} | env

    def run(self, owner, listed_under=None, **fields):
        """What an entry in `owner`'s file prints; by default, the entry for a session's start."""
        hooks = json.loads((self.home.path / FILES[owner]).read_text())["hooks"]
        (item,) = hooks[listed_under or next(iter(hooks))]
        command, given = item.get("hooks", [item])[0]["command"], json.dumps(self.event | fields)
        return subprocess.check_output(command, shell=True, input=given, text=True, env=self.env)

    def prompt(self, owner, name, prompt):
        return self.run(owner, name, hook_event_name=name, prompt=prompt)


def restrict(home, restricted):
    """Each of these may read only its own namespace, and every other caller all."""
    callers = {"*": {"grants": {"*": "rw"}}} | {name: {"grants": {name: "rw"}} for name in restricted}
    write(home.path, f"{home.vault}.config.json", json.dumps({"callers": callers}), 0o600)


@pytest.fixture(scope="module")
def hosts_home():
    with Home() as home:
        home.init()
        items = [{"text": f"This note is for {name} alone", "namespace": name} for name in NAMES]
        with home.client() as client:
            client.call("import_records", items=[*items, {"text": "Tova keeps bees"}], source="test")
            client.call("search", query="who keeps bees")  # loads the model, which takes longer than a hook waits
        yield home


@pytest.fixture
def home(hosts_home):
    for file in (*FILES.values(), ".cursor/mcp.json"):
        (hosts_home.path / file).unlink(missing_ok=True)
    restrict(hosts_home, ())
    return hosts_home


def test_a_host_that_runs_claudes_entry_is_briefed_once_under_its_own_grants(home):
    home.run("hook", "install", "claude")
    restrict(home, NAMES)
    for host in (*NAMES, "older claude"):
        chat = Chat(home, host)
        shown = chat.run("claude")
        assert [name for name in NAMES if f"for {name} alone" in shown] == [host.split()[-1]]
        assert chat.run("claude") == "", host  # the plugin's copy of the entry


@pytest.mark.parametrize("host", ["another form", "another transcript"])
def test_an_unknown_host_gets_nothing_once_any_caller_is_restricted(home, host):
    home.run("hook", "install", "claude")
    assert "Tova keeps bees" in Chat(home, host).run("claude")
    restrict(home, ["vscode"])
    chat = Chat(home, host)
    assert chat.run("claude") == chat.prompt("claude", "UserPromptSubmit", "who keeps bees") == ""
    assert "Tova keeps bees" in Chat(home, "claude").run("claude")


@pytest.mark.parametrize(("host", "name"), [("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")])
def test_a_host_gets_the_briefing_and_recall_in_its_own_form(home, host, name):
    home.run("hook", "install", host)
    briefing, recalled = Chat(home, host).run(host), Chat(home, host).prompt(host, name, "who keeps bees")
    for printed, event in ((briefing, "SessionStart"), (recalled, name)):
        ((key, reply),) = json.loads(printed).items()  # Codex refuses a field that it does not know
        assert key == "hookSpecificOutput" and "Tova keeps bees" in reply.pop("additionalContext")
        assert reply == {"hookEventName": event}


def test_gemini_is_shown_again_what_it_drops(home):
    home.run("hook", "install", "gemini")
    chat = Chat(home, "gemini")
    assert chat.run("gemini", source="clear") == ""
    assert "Tova keeps bees" in chat.prompt("gemini", "BeforeAgent", "who keeps bees")
    assert "Tova keeps bees" in chat.run("gemini", source="resume")
    briefed = "<hook_context>Tova keeps bees</hook_context>\n\ncontinue"
    assert Chat(home, "gemini").prompt("gemini", "BeforeAgent", briefed) == ""


def test_cursor_is_briefed_by_its_own_entry_alone(home):
    home.run("hook", "install", "claude", "cursor")
    chat = Chat(home, "cursor")
    assert chat.run("claude") == chat.run("claude", "PreCompact", hook_event_name="preCompact") == ""
    assert chat.run("claude", hook_event_name="beforeSubmitPrompt", prompt="who keeps bees") == ""
    assert "Tova keeps bees" in json.loads(chat.run("cursor"))["additional_context"]

    restrict(home, ["grok"])
    chat = Chat(home, "grok")  # which reads both files
    assert (chat.run("cursor") + chat.run("claude")).count("- [memory ") == 1

    server = {"command": "compartment", "args": ["serve", "--chat-type", "group"]}
    write(home.path, ".cursor/mcp.json", json.dumps({"mcpServers": {"compartment": server}}))
    home.run("hook", "install", "cursor")
    chat = Chat(home, "cursor")
    assert chat.run("cursor") == chat.run("claude") == ""


def test_cursors_version_stays_while_the_users_hooks_need_it(user):
    hooks = HOOKS["cursor"]
    hooks.install(Options())
    config = json.loads(hooks.path.read_text())
    assert config["version"] == 1
    config["hooks"]["stop"] = [{"command": "./mine.sh"}]
    hooks.path.write_text(json.dumps(config))
    hooks.uninstall()
    assert json.loads(hooks.path.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}


def test_a_changed_entry_keeps_its_position(user):
    hooks, theirs = HOOKS["codex"], {"hooks": [{"type": "command", "command": "mine"}]}
    hooks.install(Options())
    config = json.loads(hooks.path.read_text())
    config["hooks"]["SessionStart"].append(theirs)
    hooks.path.write_text(json.dumps(config))
    assert hooks.install(Options("other.vault"))
    ours, last = json.loads(hooks.path.read_text())["hooks"]["SessionStart"]
    assert "other.vault" in str(ours) and last == theirs


def test_the_commands_know_each_host(user):
    def hook_checks():
        checks = user.json("doctor", status=None)["checks"]
        return {each["check"]: each["message"] for each in checks if each["check"].endswith("hooks")}

    server = {"command": "/moved/compartment", "args": ["serve"]}
    write(user.path, ".cursor/mcp.json", json.dumps({"mcpServers": {"compartment": server}}))
    assert [row["client"] for row in user.json("hook", "install")["clients"]] == ["cursor"]
    write(user.path, FILES["gemini"], '{"hooksConfig": {"enabled": false}}')
    assert "/hooks" in user.run("hook", "install", "Codex", "gemini").stdout
    assert [row["client"] for row in user.json("hook", "status")["clients"]] == ["codex", "gemini", "cursor"]
    assert hook_checks() == {
        "codex hooks": "installed, but not yet trusted",
        "gemini hooks": "Gemini CLI runs none",
        "cursor hooks": "installed for sessionStart",
    }
    assert "these have them" in user.run("hook", "install", "zed", status=2).stderr

    broken = write(user.path, FILES["claude"], "{")
    write(user.path, ".codex/config.toml", "[")
    assert str(broken) in user.run("hook", "uninstall", status=1).stderr
    assert [name for name, file in FILES.items() if (user.path / file).exists()] == ["claude", "gemini"]
    assert (user.path / FILES["gemini"]).read_text() == '{"hooksConfig": {"enabled": false}}'
