"""The agents that `integrate` knows, as rows of data.

A place is a list of paths, of which the first that applies is taken: one with an unset `$VARIABLE` does not apply,
nor one that starts with `?` and does not exist.
"""

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from string import Template

from compartmentd.agents.editors import SYNTAXES, ConfigError, ConfigFile, JsonEditor
from compartmentd.errors import InvalidInput
from compartmentd.system import desktop

SERVER_NAME = "compartment"


@dataclass(frozen=True)
class Shape:
    """What an entry calls its fields. With no `args`, the command is a list. `initial` never overrides the user."""

    command: str = "command"
    args: str | None = "args"
    env: str = "env"
    initial: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Agent:
    name: str  # also its caller name
    title: str
    folders: tuple[str, ...]
    files: tuple[str, ...]  # relative to the folder
    program: str | None = None
    servers: tuple[str, ...] = ("mcpServers",)
    shape: Shape = Shape()
    # One server process answers all of this host's chats, and is not told which of them are groups.
    group_chats: bool = False

    @property
    def folder(self) -> Path:
        return _first_that_applies(self.folders, Path())

    @property
    def config_path(self) -> Path:
        return _first_that_applies(self.files, self.folder)

    @property
    def entry_path(self) -> tuple[str, ...]:
        return (*self.servers, SERVER_NAME)

    def is_present(self) -> bool:
        on_path = self.program is not None and shutil.which(self.program) is not None
        return on_path or os.path.isdir(self.folder) or os.path.exists(self.config_path)

    def open_config(self) -> ConfigFile:
        path = self.config_path
        # The clients that let a variable name the file all read JSON, whatever it is called.
        return ConfigFile(path, SYNTAXES.get(path.suffix, JsonEditor))


_EXTENSIONS = "$APPS/Code/User/globalStorage"
_CLINE_FILE = "settings/cline_mcp_settings.json"

# fmt: off
AGENTS = (
    Agent("claude-desktop", "Claude Desktop", ("$APPS/Claude",), ("claude_desktop_config.json",)),
    Agent(
        "claude", "Claude Code", ("$CLAUDE_CONFIG_DIR", "~/.claude"),
        ("$CLAUDE_CONFIG_DIR/.claude.json", "~/.claude.json"), "claude",
    ),
    Agent(
        "hermes", "Hermes Agent", ("$HERMES_HOME", "?~/.hermes/profiles/$HERMES_ACTIVE_PROFILE", "~/.hermes"),
        ("config.yaml",), "hermes", ("mcp_servers",), group_chats=True,
    ),
    Agent(
        "openclaw", "OpenClaw", ("$OPENCLAW_STATE_DIR", "$OPENCLAW_HOME/$OPENCLAW_FOLDER", "~/$OPENCLAW_FOLDER"),
        ("$OPENCLAW_CONFIG_PATH", "openclaw.json"), "openclaw", ("mcp", "servers"), group_chats=True,
    ),
    Agent("cursor", "Cursor", ("~/.cursor",), ("mcp.json",), "cursor"),
    Agent(
        "vscode", "VS Code", ("$APPS/Code/User",), ("mcp.json",), "code", ("servers",),
        Shape(initial={"type": "stdio"}),
    ),
    Agent("codex", "Codex CLI", ("$CODEX_HOME", "~/.codex"), ("config.toml",), "codex", ("mcp_servers",)),
    Agent("gemini", "Gemini CLI", ("$GEMINI_CLI_HOME/.gemini", "~/.gemini"), ("settings.json",), "gemini"),
    Agent(
        "cline", "Cline",
        ("$CLINE_DATA_DIR", "$CLINE_DIR", "?~/.cline", f"?{_EXTENSIONS}/saoudrizwan.claude-dev", "~/.cline"),
        ("$CLINE_MCP_SETTINGS_PATH", f"$CLINE_DATA_DIR/{_CLINE_FILE}", f"?{_CLINE_FILE}", f"data/{_CLINE_FILE}"),
        "cline",
        # Without a timeout of its own, a server has three seconds.
        shape=Shape(initial={"timeout": 60}),
    ),
    Agent(
        "roo", "Roo Code", ("$ROO_CUSTOM_STORAGE", f"{_EXTENSIONS}/rooveterinaryinc.roo-cline"),
        ("settings/mcp_settings.json",),
    ),
    Agent("zed", "Zed", ("$LINUX_CONFIG/zed", "~/.config/zed"), ("settings.json",), "zed", ("context_servers",)),
    Agent(
        "opencode", "OpenCode", ("$OPENCODE_CONFIG_DIR", "$XDG_CONFIG_HOME/opencode", "~/.config/opencode"),
        ("$OPENCODE_CONFIG", "?opencode.jsonc", "opencode.json"), "opencode", ("mcp",),
        Shape(args=None, env="environment", initial={"type": "local", "enabled": True}),
    ),
    Agent("lmstudio", "LM Studio", ("$LMSTUDIO_POINTER", "?~/.cache/lm-studio", "~/.lmstudio"), ("mcp.json",)),
    Agent(
        "anythingllm", "AnythingLLM", ("$APPS/anythingllm-desktop",),
        # Other programs use this variable too, so it counts only where the file is already there.
        ("?$STORAGE_DIR/plugins/anythingllm_mcp_servers.json", "storage/plugins/anythingllm_mcp_servers.json"),
    ),
    Agent("boltai", "BoltAI", ("~/.boltai",), ("mcp.json",)),
    Agent(
        # No program: a database migration tool is called `goose` too.
        "goose", "goose", ("$GOOSE_PATH_ROOT/config", "$XDG_CONFIG_HOME/goose", "~/.config/goose"), ("config.yaml",),
        None, ("extensions",),
        Shape("cmd", env="envs", initial={"type": "stdio", "name": SERVER_NAME, "enabled": True, "timeout": 300}),
    ),
    Agent("kiro", "Kiro", ("$KIRO_HOME", "~/.kiro"), ("settings/mcp.json",), "kiro-cli"),
    Agent("windsurf", "Windsurf", ("~/.codeium/windsurf",), ("mcp_config.json",), "windsurf"),
    Agent(
        "copilot", "Copilot CLI", ("$COPILOT_HOME", "~/.copilot"), ("mcp-config.json",), "copilot",
        shape=Shape(initial={"type": "local", "tools": ["*"]}),
    ),
)
# fmt: on


def agent_named(name: str) -> Agent:
    """By its name or its title, in any case and spacing: `claude`, `claude-code` and `Claude Code` are one."""
    known = {_squeezed(spelling): agent for agent in AGENTS for spelling in (agent.title, agent.name)}
    if agent := known.get(_squeezed(name)):
        return agent
    near = get_close_matches(_squeezed(name), known, 1)
    hint = f"did you mean `{known[near[0]].name}`?" if near else "`compartment integrate --list` names them all"
    raise InvalidInput(f"no client is called {name!r}", hint)


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _first_that_applies(choices: tuple[str, ...], base: Path) -> Path:
    for choice in choices:
        template = Template(choice.removeprefix("?"))
        values = {name: _variable(name) for name in template.get_identifiers()}
        if all(values.values()):
            path = Path(os.path.expanduser(template.substitute(values)))
            path = path.absolute() if choice.lstrip("?").startswith(("$", "~")) else base / path
            if not choice.startswith("?") or os.path.exists(path):
                return path
    raise AssertionError("the last choice of a place always applies")


def _variable(name: str) -> str:
    return _DERIVED[name]() if name in _DERIVED else os.environ.get(name, "").strip()


def _text_of(path: str) -> str:
    with suppress(OSError, UnicodeDecodeError):
        return Path(path).expanduser().read_text("utf-8-sig").strip()
    return ""


def _openclaw_folder() -> str:
    profile = _variable("OPENCLAW_PROFILE")
    return ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"


def _roo_custom_storage() -> str:
    with suppress(ConfigError):
        settings = ConfigFile(Path(desktop.app_configs(), "Code/User/settings.json").expanduser())
        return str(settings.editor.get(("roo-cline.customStoragePath",)) or "")
    return ""


_DERIVED: dict[str, Callable[[], str]] = {
    "APPS": desktop.app_configs,
    "LINUX_CONFIG": desktop.linux_config_home,
    "HERMES_ACTIVE_PROFILE": lambda: _text_of("~/.hermes/active_profile"),
    "LMSTUDIO_POINTER": lambda: _text_of("~/.lmstudio-home-pointer"),
    "OPENCLAW_FOLDER": _openclaw_folder,
    "ROO_CUSTOM_STORAGE": _roo_custom_storage,
}
