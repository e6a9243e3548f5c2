"""Where each client's config is looked for."""

import sys

import pytest

from compartmentd.agents.known import AGENTS, agent_named
from compartmentd.errors import InvalidInput

EXTENSIONS = ".config/Code/User/globalStorage"
CLINE = "settings/cline_mcp_settings.json"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "variables", "files", "expected"),
    [
        ("claude", {}, {}, ".claude.json"),
        ("claude", {"CLAUDE_CONFIG_DIR": "~/work"}, {}, "work/.claude.json"),
        ("claude", {"CLAUDE_CONFIG_DIR": ""}, {}, ".claude.json"),
        ("hermes", {}, {".hermes/active_profile": "default\n"}, ".hermes/config.yaml"),
        ("hermes", {}, {".hermes/active_profile": "b\n", ".hermes/profiles/b/x": ""}, ".hermes/profiles/b/config.yaml"),
        ("openclaw", {"OPENCLAW_PROFILE": "lab", "OPENCLAW_HOME": "~/svc"}, {}, "svc/.openclaw-lab/openclaw.json"),
        ("openclaw", {"OPENCLAW_STATE_DIR": "~/s", "OPENCLAW_CONFIG_PATH": "~/c.json5"}, {}, "c.json5"),
        ("gemini", {"GEMINI_CLI_HOME": "~/g"}, {}, "g/.gemini/settings.json"),
        ("vscode", {"XDG_CONFIG_HOME": "~/x"}, {}, "x/Code/User/mcp.json"),
        ("cline", {}, {}, f".cline/data/{CLINE}"),
        ("cline", {"CLINE_DIR": "~/c", "CLINE_DATA_DIR": "~/d"}, {}, f"d/{CLINE}"),
        (
            "cline",
            {},
            {f"{EXTENSIONS}/saoudrizwan.claude-dev/{CLINE}": ""},
            f"{EXTENSIONS}/saoudrizwan.claude-dev/{CLINE}",
        ),
        (
            "roo",
            {},
            {".config/Code/User/settings.json": '{"roo-cline.customStoragePath": "~/r",}'},
            "r/settings/mcp_settings.json",
        ),
        ("opencode", {}, {".config/opencode/opencode.jsonc": ""}, ".config/opencode/opencode.jsonc"),
        ("lmstudio", {}, {".lmstudio-home-pointer": "~/lm\r\n"}, "lm/mcp.json"),
        (
            "anythingllm",
            {"STORAGE_DIR": "~/unrelated"},
            {},
            ".config/anythingllm-desktop/storage/plugins/anythingllm_mcp_servers.json",
        ),
    ],
)
def test_a_clients_overrides_are_followed(scratch, monkeypatch, name, variables, files, expected):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    for file, text in files.items():
        (scratch / file).parent.mkdir(parents=True, exist_ok=True)
        (scratch / file).write_text(text)
    assert agent_named(name).config_path == scratch / expected


def test_macos_keeps_app_configs_in_the_library(scratch, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("XDG_CONFIG_HOME", "/elsewhere")
    assert agent_named("claude-desktop").folder == scratch / "Library/Application Support/Claude"
    assert agent_named("zed").folder == scratch / ".config/zed"


def test_a_client_is_found_by_its_folder_or_its_program(scratch):
    assert not any(client.is_present() for client in AGENTS)
    (scratch / ".cursor").mkdir()
    (scratch / "codex").touch(0o755)
    assert [client.name for client in AGENTS if client.is_present()] == ["cursor", "codex"]


def test_a_name_may_be_spelt_as_people_type_it():
    assert {agent_named(name).name for name in ("claude", "claude-code", "Claude Code")} == {"claude"}
    with pytest.raises(InvalidInput) as raised:
        agent_named("curser")
    assert "cursor" in raised.value.hint
