"""Where a document has credentials in plaintext, and what `secrets audit` says of it."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from compartmentd import scanner
from compartmentd.agents.editors import ConfigError, Key
from compartmentd.agents.secrets import dotenv
from compartmentd.agents.secrets.documents import Document, is_dotenv, open_document
from compartmentd.scanner import Found, judging
from compartmentd.scanner.references import SCHEME
from compartmentd.scanner.scan import kind_of
from compartmentd.system import permissions

MIN_NAMED, MIN_PASSWORD = 16, 4
# A variable's name or its use, a marker, a switch, or a sentence.
_NO_VALUE = re.compile(r"\A[A-Z]+(?:_[A-Z0-9]+)+\Z|\$\{|\{(?:env|file):|\Asecretref-|\A(?i:true|false)\Z|\s.*\s")
_REFRESH_KEYS = {"refresh", "refresh_token", "refreshToken"}


@dataclass(frozen=True)
class Finding:
    """It never holds a value."""

    file: str
    problem: Literal["plaintext", "mode", "unreadable"]
    where: str
    detail: str


@dataclass(frozen=True, repr=False)
class Field:
    path: tuple[Key, ...]
    value: str
    kind: str

    @property
    def where(self) -> str:
        return without_credentials(".".join(map(str, self.path)))


def audit(paths: Sequence[Path]) -> list[Finding]:
    findings = []
    for path in paths:
        try:
            document = open_document(path)
        except ConfigError as error:
            findings.append(Finding(str(path), "unreadable", "", error.message.replace(str(path), "it")))
            continue
        exposed = plaintext(document)
        findings += exposed + loose_mode(path, exposed=bool(exposed))
        if document.is_broken and not document.is_backup and re.search(judging.NAME, document.text):
            findings.append(Finding(str(path), "unreadable", "", "its syntax is broken, so it was read only as text"))
    return findings


def plaintext(document: Document) -> list[Finding]:
    line_ends = [match.end() for match in re.finditer("\n", document.text)]
    places = [(field.where, field.kind) for field in fields(document)]
    places += [
        (f"line {bisect(line_ends, each.start) + 1}, {each.variable}", kind) for each, kind in variables(document)
    ]
    places += [(f"line {bisect(line_ends, found.start) + 1}", found.kind) for found in passages(document)]
    return [Finding(str(document.path), "plaintext", where, kind) for where, kind in places]


def loose_mode(path: Path, *, exposed: bool) -> list[Finding]:
    """Anyone may read an ordinary config. Nobody else may read one that is meant for credentials, or write any."""
    writable = permissions.others_can_write(path)
    is_template = path.suffix in (".example", ".sample", ".template")
    private = exposed or (is_dotenv(path) and not is_template) or path.name.startswith(("auth", "openclaw"))
    if (writable or permissions.others_can_read(path)) if private else permissions.anyone_can_write(path):
        detail = f"{permissions.mode_of(path):04o}: others can {'write' if writable else 'read'} it"
        return [Finding(str(path), "mode", "", detail)]
    return []


def kind_of_value(label: str, value: str) -> str | None:
    """The kind of credential in a setting, if it has one. A setting's name says more than a word in prose does."""
    if found := scanner.find(value, label):
        return found[0].kind
    if not judging.names_credential(label) or judging.points_elsewhere(value) or SCHEME in value:
        return None
    kind = kind_of(label)
    if label.endswith("PASSPHRASE") or not _NO_VALUE.search(value):
        return kind if len(value) >= (MIN_PASSWORD if kind == "password" else MIN_NAMED) else None
    return None


def fields(document: Document) -> list[Field]:
    """The values of a config that are, or hold, credentials."""
    leaves = strings(document.editor.data, minted=False) if document.editor else ()
    return [Field(path, value, kind) for path, label, value in leaves if (kind := kind_of_value(label, value))]


def variables(document: Document) -> list[tuple[dotenv.Assignment, str]]:
    found = dotenv.assignments(document.text) if is_dotenv(document.path) else ()
    return [(each, kind) for each in found if (kind := kind_of_value(each.variable, each.value))]


def passages(document: Document) -> list[Found]:
    """Credentials that no program reads as a setting: those in notes, and in the comments of a config."""
    text, editor = document.text, document.editor
    found = scanner.find(text)
    if found and editor:
        values = "\0".join(value for _, _, value in strings(editor.data, minted=True))
        return [each for each in found if text[each.start : each.end] not in values and _in_comment(document, each)]
    settings = [each for each, _ in variables(document)]
    return [each for each in found if not any(other.start < each.end and each.start < other.end for other in settings)]


def strings(
    data: Any, *, minted: bool, path: tuple[Key, ...] = (), label: str = ""
) -> Iterator[tuple[tuple[Key, ...], str, str]]:
    """Each string with its path and the name that it goes by. `minted` includes OAuth tokens, which their program
    renews and writes back itself."""
    if isinstance(data, str):
        yield path, label, data
    elif isinstance(data, dict) and (minted or not (data.get("type") == "oauth" or _REFRESH_KEYS & data.keys())):
        for key, item in data.items():
            name = "api_key" if (key, data.get("type")) == ("key", "api_key") else str(key)
            yield from strings(item, minted=minted, path=(*path, key), label=name)
    elif isinstance(data, list):
        for position, (before, item) in enumerate(zip([None, *data], data, strict=False)):
            flag = before if isinstance(before, str) and before.startswith("--") and str(item)[:1] != "-" else ""
            yield from strings(item, minted=minted, path=(*path, position), label=flag)


def without_credentials(text: str) -> str:
    """Even a key of a config can be one."""
    return scanner.replace(text, scanner.find(text), lambda kind, _: kind)


def _in_comment(document: Document, found: Found) -> bool:
    without = document.parsed(scanner.replace(document.text, [found], lambda *_: SCHEME))
    return bool(without and document.editor and without.data == document.editor.data)
