"""Resolving a SecretRef. A failure says why, and never quotes what a provider gave: that may be the secret."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from compartmentd.errors import CompartmentError
from compartmentd.protocol.secret_ref import (
    PROTOCOL_VERSION,
    EnvProvider,
    ExecProvider,
    FileProvider,
    Provider,
    SecretRef,
)
from compartmentd.system import permissions, programs

_SHOWN_CODES = ("NOT_FOUND", "AMBIGUOUS_DUPLICATE_KEY")


class Unresolved(CompartmentError):
    code = "unresolved_secret"


def resolve(ref: SecretRef, provider: Provider) -> str:
    try:
        if isinstance(provider, EnvProvider):
            value = _from_env(provider, ref.id)
        elif isinstance(provider, FileProvider):
            value = _from_file(provider, ref.id)
        else:
            value = ask(provider, ref.provider, [ref.id])[ref.id]
    except OSError as error:
        raise Unresolved(f"{error.filename}: {error.strerror}") from None
    except UnicodeError:
        raise Unresolved("its value is not UTF-8 text") from None
    if not isinstance(value, str) or not value:
        raise Unresolved("its value is missing, empty or not text")
    return value


def ask(provider: ExecProvider, alias: str, ids: Sequence[str]) -> dict[str, object]:
    """Run an exec provider, and return a value for each id."""
    require_trusted(provider)
    request = {"protocolVersion": PROTOCOL_VERSION, "provider": alias, "ids": list(ids)}
    text = _run(provider, json.dumps(request).encode()).decode("utf-8-sig")
    reply = _json_object(text)
    if "protocolVersion" not in reply and not provider.json_only and len(ids) == 1:
        return {ids[0]: text.rstrip("\r\n")}
    values, errors = reply.get("values"), reply.get("errors")
    if reply.get("protocolVersion") != PROTOCOL_VERSION or not isinstance(values, dict):
        raise Unresolved(
            "the command's answer is not of protocol version 1; if it prints a bare value, set jsonOnly false"
        )
    for each in ids:
        error = errors.get(each) if isinstance(errors, dict) else None
        if error is not None or each not in values:
            code = error.get("code") if isinstance(error, dict) else None
            raise Unresolved(f"the command has no value for {each}" + (f" ({code})" if code in _SHOWN_CODES else ""))
    return values


def require_trusted(provider: ExecProvider) -> None:
    command = Path(provider.command)
    if not command.is_absolute():
        raise Unresolved(f"the command {command} must be an absolute path")
    if command.is_symlink():
        raise Unresolved(f"the command {command} is a symbolic link; name {command.resolve()}")
    require_own(command)
    folders = [Path(each).expanduser().resolve() for each in provider.trusted_dirs]
    if folders and not any(map(command.resolve().is_relative_to, folders)):
        raise Unresolved(f"the command {command} is outside trustedDirs")


def require_own(path: Path) -> None:
    if not permissions.is_trusted(path):
        raise Unresolved(f"{path} must belong to you or to root, and be writable by nobody else")


def _from_env(provider: EnvProvider, name: str) -> object:
    if provider.allowlist is not None and name not in provider.allowlist:
        raise Unresolved(f"{name} is not on the provider's allowlist")
    if name not in os.environ:
        raise Unresolved(f"the variable {name} is not set")
    return os.environ[name]


def _from_file(provider: FileProvider, pointer: str) -> object:
    if (provider.mode == "singleValue") != (pointer == "value"):
        raise Unresolved("the id `value` goes with the mode singleValue, and a JSON pointer with the mode json")
    text = _read_private(provider).decode("utf-8-sig")
    if provider.mode == "singleValue":
        return text.rstrip("\r\n")
    found: object = _json_object(text)
    for step in pointer.split("/")[1:]:
        if isinstance(found, list):
            found = {str(position): item for position, item in enumerate(found)}
        key = step.replace("~1", "/").replace("~0", "~")
        if not isinstance(found, dict) or key not in found:
            raise Unresolved(f"{provider.path} is not a JSON object with something at {pointer}")
        found = found[key]
    return found


def _read_private(provider: FileProvider) -> bytes:
    path = Path(os.path.normpath(os.path.expanduser(provider.path)))
    if not path.is_absolute():
        raise Unresolved(f"the path {path} must be absolute")
    status = path.stat()
    if not path.is_file():
        raise Unresolved(f"{path} is not a regular file")
    if not permissions.is_mounted_secret(path):
        if path.is_symlink() or status.st_nlink > 1:
            raise Unresolved(f"{path} must not be a link, or have a second name")
        if not (permissions.is_own(path) and permissions.is_private(path)):
            raise Unresolved(f"{path} must be yours alone (chmod 600)")
    with path.open("rb") as file:
        content = file.read(provider.max_bytes + 1)
    if len(content) > provider.max_bytes:
        raise Unresolved(f"{path} is larger than maxBytes ({provider.max_bytes:,})")
    return content


def _run(provider: ExecProvider, request: bytes) -> bytes:
    environment = {name: os.environ[name] for name in provider.pass_env if name in os.environ} | provider.env
    with tempfile.TemporaryFile() as given:  # not a pipe, which a command that reads nothing would leave full
        given.write(request)
        given.seek(0)
        child = programs.start_apart([provider.command, *provider.args], given, environment)
    seconds, silent = provider.timeout_ms / 1000, (provider.no_output_timeout_ms or provider.timeout_ms) / 1000
    try:
        answer = programs.finish(child, seconds=seconds, silent_seconds=silent, max_bytes=provider.max_output_bytes)
    except subprocess.TimeoutExpired:
        raise Unresolved("the command did not finish in time (timeoutMs, noOutputTimeoutMs)") from None
    except programs.TooMuchOutput:
        raise Unresolved(f"the command printed more than maxOutputBytes ({provider.max_output_bytes:,})") from None
    if child.returncode:
        raise Unresolved(f"the command {provider.command} ended with status {child.returncode}")
    return answer


def _json_object(text: str) -> dict[str, Any]:
    """Empty, if the text is none."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}
