import json
from pathlib import Path

from compartmentd import __version__
from compartmentd.agents.hooks.entries import CLAUDE

PLUGINS = Path(__file__).parents[3] / "plugins"
THEIRS = """{
  // mine
  "model": "opus",
  "hooks": {
    "PostToolUse": [
      {"matcher": "Write", "hooks": [{"type": "command", "command": "prettier"}]}
    ]
  }
}
"""


def test_installing_twice_and_removing_leaves_the_file_as_it_was(empty_home):
    real, link = empty_home.path / "dotfiles.json", empty_home.path / ".claude/settings.json"
    real.write_text(THEIRS)
    real.chmod(0o600)
    link.parent.mkdir()
    link.symlink_to(real)
    assert [empty_home.json("hook", "install")["changed"] for _ in range(2)] == [True, False]
    empty_home.run("hook", "install", "--vault", "other.vault")
    assert real.read_text().count(" hook capture ") == 1 and "prettier" in real.read_text()
    status = empty_home.json("hook", "status")
    assert status["current"] and status["vault"] == str(empty_home.path / "other.vault")
    empty_home.run("hook", "uninstall")
    assert (real.read_text(), real.stat().st_mode & 0o777, link.is_symlink()) == (THEIRS, 0o600, True)
    assert empty_home.json("hook", "status") == {"installed": False}


def test_a_broken_settings_file_is_named_and_left_alone(empty_home):
    settings = empty_home.path / ".claude/settings.json"
    settings.parent.mkdir()
    for broken in ('{"hooks": ', '{"hooks": {"SessionStart": 3}}'):
        settings.write_text(broken)
        assert str(settings) in empty_home.run("hook", "install", status=1).stderr
        assert settings.read_text() == broken


def test_hooks_are_as_restricted_as_the_server(empty_home):
    server = {"command": "compartment", "args": ["serve", "--chat-type", "group"]}
    (empty_home.path / ".claude.json").write_text(json.dumps({"mcpServers": {"compartment": server}}))
    empty_home.run("hook", "install")
    hooks = json.loads((empty_home.path / ".claude/settings.json").read_text())["hooks"]
    assert all(group["hooks"][0]["command"].endswith(" --chat-type group") for (group,) in hooks.values())


def test_the_plugins_match_the_package():
    hooks = json.loads((PLUGINS / "claude-code/hooks/hooks.json").read_text())["hooks"]
    assert hooks == {event: [item] for event, item in CLAUDE.items("compartment", ["--caller", "claude"]).items()}
    assert json.loads((PLUGINS / "claude-code/.claude-plugin/plugin.json").read_text())["version"] == __version__
    assert f"version: {__version__}\n" in (PLUGINS / "hermes/plugin.yaml").read_text()
