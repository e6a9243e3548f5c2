"""A host takes exit status 2 as an order to block the prompt, and some hosts run an entry without its `args`."""

import json
import shlex
import subprocess

import pytest

from harness import BIN, eventually

PROMPT = json.dumps({"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": "who keeps bees"})
START = json.dumps({"session_id": "s", "hook_event_name": "SessionStart", "source": "startup"})
OLD = '"command": "/my tools/compartment",\r\n\t\t"args": ["hook", "recall", "--caller", "claude", "--peer", "a b"]'
NEW = "\"command\": \"'/my tools/compartment' hook recall --caller claude --peer 'a b'\""
SETTINGS = (
    '\ufeff{ // mine\r\n\t"hooks": {"UserPromptSubmit": [{"hooks": [\r\n'
    '\t\t{"type": "command", "command": "lint", "args": ["hook", "recall"]},\r\n'
    '\t\t{"type": "command", "command": "compartment hook recall --caller claude | tee log"},\r\n'
    '\t\t{"type": "command", "command": "/other/compartment hook capture"},\r\n'
    '\t\t{"type": "command",\r\n\t\t%s,\r\n\t\t"timeout": 9}\r\n\t]}]}}'
)


@pytest.fixture
def old_settings(empty_home):
    file = empty_home.path / ".claude/settings.json"
    file.parent.mkdir()
    file.write_bytes((SETTINGS % OLD).encode())
    return file


def test_an_entry_is_one_string_that_a_shell_runs(empty_home):
    vault = empty_home.path / "it's $HOME; `id` é.vault"
    empty_home.init("--vault", vault).run("store", "Tova keeps bees", "--source", "test", "--vault", vault)
    empty_home.run("hook", "install", "--vault", vault)
    hooks = json.loads((empty_home.path / ".claude/settings.json").read_text())["hooks"]
    assert not any("args" in group["hooks"][0] for (group,) in hooks.values())
    assert empty_home.json("hook", "status")["vault"] == str(vault)

    def recalled():
        command = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
        return subprocess.check_output(command, shell=True, input=PROMPT, text=True, env=empty_home.env)

    assert "Tova keeps bees" in eventually(recalled)


@pytest.mark.parametrize(
    "line",
    [
        "hook recall --chat-type ''",
        "hook recall --chat-type",
        "hook recall --chat-type nonsense",
        "hook recall --peer= --json",
        "--vault '' hook recall",
        "--json hook capture --unknown",
        "hook flush extra",
        "hook --unknown value recall",
        "--unknown value hook recall",
        "--caller hook recall",
        "hook --caller recall",
        "hook recal --json",
        "hook ''",
        "hook",
        "",
    ],
)
def test_a_miscalled_hook_neither_blocks_nor_recalls(shared_home, line):
    shared_home.run("store", "Tova keeps bees", "--source", "test")
    done = shared_home.run(*shlex.split(line), stdin=PROMPT, status=None)
    assert done.returncode in (0, 1) and done.stdout == ""


def test_the_bare_command_does_not_block_when_its_event_is_late(empty_home):
    with subprocess.Popen([BIN / "compartment"], stdin=subprocess.PIPE, env=empty_home.env) as unfed:
        assert unfed.wait(30) == 1


def test_other_mistakes_keep_their_status(empty_home):
    assert "commands" in empty_home.run(status=2).stdout
    empty_home.run("search", "hook", "--unknown", status=2)
    empty_home.run("hook", "install", "--unknown", status=2)
    assert "uninstall" in empty_home.run("hook", "--vault", "--help").stdout


@pytest.mark.parametrize("occasion", ["run without args", "session start", "unlock"])
def test_an_old_entry_is_mended_and_nothing_else_changes(empty_home, old_settings, occasion):
    if occasion == "unlock":
        empty_home.init().run("lock")
        empty_home.unlock()
    elif occasion == "session start":
        empty_home.run("hook", "recall", stdin=START)
    else:
        assert empty_home.run(stdin=PROMPT).stdout == ""
    eventually(lambda: old_settings.read_bytes() == (SETTINGS % NEW).encode(), seconds=15)


def test_only_our_entries_are_removed_in_either_form(empty_home, old_settings):
    for ours in (OLD, NEW):
        old_settings.write_bytes((SETTINGS % ours).encode())
        assert not empty_home.json("hook", "status")["current"]
        empty_home.run("hook", "uninstall")
        assert old_settings.read_text().count('"type"') == 3
