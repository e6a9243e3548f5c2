"""A SecretRef and its providers, in the form that OpenClaw gives them."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

PROTOCOL_VERSION = 1
DEFAULT = "default"
EXEC_ID = re.compile(r"(?!.*/\.\.?(?:/|\Z))[A-Za-z0-9][A-Za-z0-9._:/#-]{0,255}")
_IDS = {
    "env": (re.compile(r"[A-Z][A-Z0-9_]{0,127}"), "a variable's name, in capitals"),
    "file": (re.compile(r"value|(?:/(?:[^/~]|~[01])*)+"), "`value` or a JSON pointer"),
    "exec": (EXEC_ID, "letters, digits and `._:/#-`"),
}

Alias = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_-]{0,63}\Z")]
Milliseconds = Annotated[int, Meta(ge=1, le=120_000)]
Size = Annotated[int, Meta(ge=1, le=20 << 20)]


class SecretRef(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    source: Literal["env", "file", "exec"]
    provider: Alias = DEFAULT
    id: str

    def __post_init__(self) -> None:
        pattern, form = _IDS[self.source]
        if not pattern.fullmatch(self.id):
            raise ValueError(f"with the source `{self.source}`, the id must be {form}")

    def __str__(self) -> str:
        return f"{self.source}:{self.provider}:{self.id}"


class _Provider(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename="camel", tag_field="source"
):
    pass


class EnvProvider(_Provider, frozen=True, tag="env"):
    allowlist: tuple[str, ...] | None = None


class FileProvider(_Provider, frozen=True, tag="file"):
    path: str
    mode: Literal["json", "singleValue"] = "json"
    timeout_ms: Milliseconds = 5000  # taken for OpenClaw's sake: only a regular file is read, which does not wait
    max_bytes: Size = 1 << 20


class ExecProvider(_Provider, frozen=True, tag="exec"):
    command: str
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    pass_env: tuple[str, ...] = ()
    trusted_dirs: tuple[str, ...] = ()
    timeout_ms: Milliseconds = 5000
    no_output_timeout_ms: Milliseconds | None = None
    max_output_bytes: Size = 1 << 20
    json_only: bool = True


Provider = EnvProvider | FileProvider | ExecProvider


class Secrets(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    providers: dict[Alias, Provider] = {}

    def provider_of(self, ref: SecretRef) -> Provider:
        provider = self.providers.get(ref.provider)
        if provider and provider.__struct_config__.tag == ref.source:
            return provider
        if (ref.source, ref.provider) == ("env", DEFAULT):
            return EnvProvider()
        raise ValueError(f"secrets.providers has no `{ref.source}` provider named `{ref.provider}`")
