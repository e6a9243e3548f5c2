"""OpenClaw's SecretRefs: which of its fields take one, and the provider that resolves them from the vault."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from compartmentd.agents.editors import Key
from compartmentd.agents.known import agent_named
from compartmentd.client.options import session_environment
from compartmentd.protocol.secret_ref import ExecProvider
from compartmentd.system import paths, permissions, programs
from compartmentd.system.files import write_file
from compartmentd.system.permissions import make_private_folder

ALIAS = "compartment"
PROVIDER_PATH = ("secrets", "providers", ALIAS)
CONFIG_NAME = "openclaw.json"
MANAGED = "secretref-managed"  # what its generated models.json has in place of such a key

_CHANNEL_FIELDS = {
    "buzz": "authTag|privateKey",
    "clickclack": "token",
    "discord": "token|pluralkit token|voice .+ apiKey",
    "feishu": "appSecret|encryptKey|verificationToken",
    "googlechat": "serviceAccount",
    "irc": "password|nickserv password",
    "matrix": "accessToken|password",
    "mattermost": "botToken",
    "msteams": "appPassword",
    "nextcloud-talk": "apiPassword|botSecret",
    "nostr": "privateKey",
    "qqbot": "clientSecret",
    "slack": "appToken|botToken|signingSecret|userToken|relay authToken",
    "sms": "authToken",
    "telegram": "botToken|webhookSecret",
    "zalo": "botToken|webhookSecret",
}
# A path's keys, joined by spaces. A reference anywhere else would stop its gateway.
_TAKES_REF = re.compile(
    "|".join(
        [
            r"models providers \S+ (?:apiKey|(?:request )?headers \S+)",
            r"models providers \S+ request (?:auth (?:token|value)|(?:proxy )?tls \S+)",
            r"gateway (?:auth|remote) (?:token|password)|cron webhookToken|skills entries \S+ apiKey",
            r"(?:agents entries \S+ )?(?:memory search remote|tts (?:personas \S+ )?providers \S+) apiKey",
            r"talk (?:realtime )?providers \S+ apiKey",
            r"plugins entries \S+ config (?:web(?:Search|Fetch)|(?:realtime|streaming|tts) providers \S+) apiKey",
            r"plugins entries \S+ config (?:twilio authToken|routes \S+ secret|accounts \S+ password)",
            *(rf"channels {channel} (?:accounts \S+ )?(?:{names})" for channel, names in _CHANNEL_FIELDS.items()),
        ]
    )
)
_OWN_VARIABLE = re.compile(r"(?:env(?: vars)?|skills entries \S+ env) \S+")
_VARIABLE_USE = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}|\A\$([A-Z_][A-Z0-9_]*)\Z")

_MODEL_PROVIDERS = ("anthropic", "openai", "openrouter", "groq", "mistral", "xai", "deepseek", "cerebras", "together")
# The variables that it reads unasked, and the field that says the same.
FIELD_OF_VARIABLE: dict[str, tuple[str, ...]] = {
    **{f"{name.upper()}_API_KEY": ("models", "providers", name, "apiKey") for name in _MODEL_PROVIDERS},
    "GEMINI_API_KEY": ("models", "providers", "google", "apiKey"),
    "OPENCLAW_GATEWAY_TOKEN": ("gateway", "auth", "token"),
    "OPENCLAW_GATEWAY_PASSWORD": ("gateway", "auth", "password"),
    "TELEGRAM_BOT_TOKEN": ("channels", "telegram", "botToken"),
    "DISCORD_BOT_TOKEN": ("channels", "discord", "token"),
    "SLACK_BOT_TOKEN": ("channels", "slack", "botToken"),
    "SLACK_APP_TOKEN": ("channels", "slack", "appToken"),
}


def is_config(path: Path) -> bool:
    return CONFIG_NAME in path.name or path == agent_named("openclaw").config_path


def config_of(path: Path) -> Path | None:
    """The config that goes with a file of its state folder."""
    agent = agent_named("openclaw")
    if path.is_relative_to(agent.folder):
        return agent.config_path
    return next(filter(os.path.isfile, (folder / CONFIG_NAME for folder in path.parents)), None)


def takes_ref(path: Sequence[Key]) -> bool:
    return _TAKES_REF.fullmatch(_joined(path)) is not None


def sets_variable(path: Sequence[Key]) -> bool:
    return _OWN_VARIABLE.fullmatch(_joined(path)) is not None


def variables_used(text: str) -> list[str]:
    return [braced or bare for braced, bare in _VARIABLE_USE.findall(text)]


def variable_meant(value: Any) -> str | None:
    """The variable, if the whole of a field's value is a reference to one."""
    if isinstance(value, dict):
        return str(value["id"]) if value.get("source") == "env" and "id" in value else None
    return variables_used(value)[0] if isinstance(value, str) and _VARIABLE_USE.fullmatch(value) else None


def values(data: Any, path: tuple[Key, ...] = ()) -> Iterator[tuple[tuple[Key, ...], Any]]:
    """Every value at every depth, mappings too: a SecretRef is one."""
    yield path, data
    for key, item in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from values(item, (*path, key))


def names_referred_to(config: Any) -> set[str]:
    refs = (value for _, value in values(config) if isinstance(value, dict) and value.get("provider") == ALIAS)
    return {str(each.get("id")) for each in refs}


def ref(name: str) -> dict[str, str]:
    return {"source": "exec", "provider": ALIAS, "id": name}


def provider(vault: str) -> ExecProvider:
    """It gets almost no environment, and may have to start the daemon."""
    return ExecProvider(
        command=str(_starter() if _needs_starter() else _program()),
        args=("--vault", vault, "secrets", "provider"),
        env=session_environment(),
        pass_env=("HOME",),
        timeout_ms=30_000,
    )


def install_starter() -> None:
    """OpenClaw runs only a command that the user owns and nobody else can write, which a shared install is not."""
    if _needs_starter():
        make_private_folder(_starter().parent)
        write_file(_starter(), programs.starter_script(str(_program())), mode=permissions.PRIVATE_PROGRAM)


def _needs_starter() -> bool:
    return not permissions.is_own(_program()) or permissions.others_can_write(_program())


def _program() -> Path:
    return Path(programs.executable()).resolve()


def _starter() -> Path:
    return Path(paths.home_dir(), "bin", "compartment")


def _joined(path: Sequence[Key]) -> str:
    return " ".join(str(key).replace(" ", "_") for key in path)
