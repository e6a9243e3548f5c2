"""The rules, from the surest to the least sure. Each sees the text with the earlier ones' findings blanked."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from compartmentd.scanner import judging, references
from compartmentd.scanner.formats import FORMATS


class Found(NamedTuple):
    start: int
    end: int
    kind: str  # lower-case letters, digits and hyphens


BLANK = "\0"
MIN_RANDOM = 12  # characters, below which chance and choice cannot be told apart

_LONG_WORD = re.compile(r"[!-~]{12,}")
_PLAIN_WORD = re.compile(r"\W?[A-Za-z][a-z'-]{0,19}\W{0,2}")
_RUN = re.compile(r"[!-~]{20,}")

_BODY = r"(?:[^-]|-(?!----))*+"
_BASE64_LINES = r"(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{16,}+)++"
# How the base64 of an OpenSSH, RSA, PKCS #8, EC or Ed25519 private key begins. No public key or certificate does.
_KEY_START = r"b3BlbnNzaC1rZXktdjE|MII\S\S[AQgw]IBA(?:AK|DAN)|MHcCAQEEI|MIG[HT]AgEAMBM|MC4CAQAwBQYDK2V"
_PRIVATE_KEY = re.compile(
    rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----(?:{_BODY}-----END [A-Z0-9 ]{{1,40}}-----"
    rf"|{_BASE64_LINES})"  # a key that was cut short
    rf"|(?={_KEY_START}){_BASE64_LINES}(?:(?:\s|\\[nr])++[A-Za-z0-9+/=]*+\s?-----END [A-Z0-9 ]{{1,40}}-----)?"
    r"|Private-Lines: \d+\s[A-Za-z0-9+/=\s]++(?:-MAC: [0-9a-f]+)?"
)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{20}")

_USERINFO = r"""(?:[^\s\0@"<>:]|:(?!//))++"""
_URL_PASSWORD = re.compile(
    r"""://[^\s\0:/?#\["<>]*+:(?!\d{1,5}(?:[/?#,;)]|[^!-~]))"""  # not a port
    # People leave an @ in it unescaped. One that comes before something like a host's name ends it.
    rf"""({_USERINFO}(?:@(?![\w-]*+\.[\w.-]*+[/?,])[^\s\0@"<>:,]*+(?=@))*)@(?!sha256:)(?=[\w\[/$<{{])"""
)

# After an escape such as \n or %20 a token starts a word too, as it does after the `bot` of Telegram's URLs.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=/bot))"
# Each group is empty and last, so that the engine can pass over an alternative by its first character.
_FORMAT = re.compile(_START + "(?:" + "|".join(f"(?:{each})()" for each in FORMATS.values()) + ")", re.ASCII)
_KINDS = ("", *FORMATS)

_BEARER = re.compile(
    r"(?:\b(?i:bearer)|(?i:authorization)\W{1,4}(?i:token|bot|(basic))) +([\w.~+/-]{12,}+=*)", re.ASCII
)
_CURL_USER = re.compile(r"""\bcurl\b[^\n]{0,200}? (?:-u|--user) ["']?[\w.@-]{1,100}+:([!#-&(-~]++)""")
_SIGNED_URL = re.compile(r"[?&](?:sig|key|X-Amz-Signature)=([\w%+/=-]{24,}+)", re.ASCII)
_AWS_SECRET = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{40}(?![\w+/=])", re.ASCII)

_ASSIGNMENT = re.compile(
    rf"""(?P<name>(?:{judging.NAME})(?:_?\d{{1,2}})?)[\\"'`*\]]{{0,3}}"""
    r"(?:[ \t]{0,40}(?::=|=>|[:=：＝])[*]{0,2}"
    r"|(?: (?:for|of|to|on|in)(?: [\w.-]{1,30}){1,4}?)?(?: (?:is|was|là|ist|es|est)(?: now)?:? |:)"
    r"| ?[是为為は는은][:：]?| )"
    r"""[ \t]{0,40}(?:\\?(?P<quote>["'`])(?P<quoted>[!-~]{8,200}?)\\?(?P=quote)(?!\w)"""
    # A separator ends a value only before the next name, as in a query or a connection string.
    r"""|\\?["'`「“]?(?P<bare>(?:(?![&;,][A-Za-z_ ]{1,30}=|\\["n])[!#-&(-_a-~]){8,}+))"""
)
_IDENTIFIER = re.compile(r"[0-9a-f]{7,64}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_ABOUT_IDENTIFIERS = re.compile(r"(?i)\b(?:commit|sha|hash|revision|uuid|fix|digest|checksum|id\b)")
_NAME_IN_CODE = re.compile(r"[A-Za-z_.]+")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}


def find(text: str, label: str = "") -> list[Found]:
    """In order, without overlaps, in linear time. `label` is the name that the text is the value of, if it has one."""
    if not _worth_a_look(text):
        return []
    if label and judging.names_credential(label):
        lead = f"{kind_of(label).replace('key', 'api_key')}: "
        return [Found(start - len(lead), end - len(lead), kind) for start, end, kind in find(lead + text)]
    findings: list[Found] = []
    text = references.CAPTURED.sub(lambda reference: BLANK * len(reference[0]), text)
    for rule in (_private_keys, _url_passwords, _formats, _headers, _curl_users, _signed_urls, _assignments):
        if found := sorted(rule(text)):
            findings += found
            text = replace(text, found, lambda _, value: BLANK * len(value))
    if any(each.kind == "aws-access-key" for each in findings):
        findings += _aws_secrets(text)
    return sorted(findings)


def replace(text: str, findings: Iterable[Found], stand_in: Callable[[str, str], str]) -> str:
    """The text with `stand_in(kind, value)` in the place of each finding."""
    pieces, done = [], 0
    for start, end, kind in findings:
        pieces += [text[done:start], stand_in(kind, text[start:end])]
        done = end
    return "".join(pieces) + text[done:]


def _worth_a_look(text: str) -> bool:
    """Most sentences end here."""
    return "://" in text or "curl" in text or not all(map(_PLAIN_WORD.fullmatch, _LONG_WORD.findall(text)))


def _private_keys(text: str) -> Iterator[Found]:
    for match in _PRIVATE_KEY.finditer(text):
        if _KEY_MATERIAL.search(match[0]) and BLANK not in match[0]:
            yield Found(*match.span(), "private-key")


def _url_passwords(text: str) -> Iterator[Found]:
    for match in _URL_PASSWORD.finditer(text):
        if not judging.is_placeholder(match[1]):
            yield Found(*match.span(1), "url-password")


def _formats(text: str) -> Iterator[Found]:
    for run in _RUN.finditer(text):
        for match in _FORMAT.finditer(text, *run.span()):
            kind = _KINDS[match.lastindex or 0]
            # The shortest prefixes also start words, as in `sk-learn-pipeline-tutorial`.
            in_doubt = kind in ("api-key", "brave-key") and not judging.looks_random(match[0])
            if not in_doubt and not judging.has_filler(match[0][:100]):
                yield Found(*match.span(), kind)


def _headers(text: str) -> Iterator[Found]:
    for match in _BEARER.finditer(text):
        value = match[2].rstrip(".")
        if (match[1] or judging.looks_random(value)) and not judging.is_placeholder(value):
            yield Found(match.start(2), match.start(2) + len(value), "authorization")


def _curl_users(text: str) -> Iterator[Found]:
    for match in _CURL_USER.finditer(text) if "curl" in text else ():
        if not judging.is_placeholder(match[1]):
            yield Found(*match.span(1), "password")


def _signed_urls(text: str) -> Iterator[Found]:
    for match in _SIGNED_URL.finditer(text):
        if judging.looks_random(match[1]) and not judging.is_placeholder(match[1]):
            yield Found(*match.span(1), "url-key")


def _assignments(text: str) -> Iterator[Found]:
    for match in _ASSIGNMENT.finditer(text):
        group = "quoted" if match["quoted"] else "bare"
        start = match.start(group)
        value = match[group] if match["quoted"] else _without_punctuation(match[group])
        before = text[max(match.start() - 40, 0) : match.end("name")]
        if judging.names_credential(before) and _is_credential(value, before, text[match.end("name") : start]):
            yield Found(start, start + len(value), kind_of(match["name"]))


def _is_credential(value: str, before: str, separator: str) -> bool:
    if judging.points_elsewhere(value) or value.startswith("//"):
        return False
    if separator == " " and not before.rpartition(" ")[2].startswith("-"):  # no flag, so only a long one is telling
        return len(value) >= 2 * MIN_RANDOM and judging.looks_random(value) and not _IDENTIFIER.fullmatch(value)
    if separator.strip("\"'\\") == "=" and kind_of(before[-10:]) == "password" and not _NAME_IN_CODE.fullmatch(value):
        return True  # chosen by a person, so it need not look random
    if _IDENTIFIER.fullmatch(value) and "=" not in separator and _ABOUT_IDENTIFIERS.search(before):
        return False
    return len(value) >= MIN_RANDOM and judging.looks_random(value)


def kind_of(name: str) -> str:
    name = name.lower()
    if "pass" in name or "pw" in name:
        return "password"
    return next((kind for kind in ("token", "secret", "key") if kind in name), "credential")


def _without_punctuation(value: str) -> str:
    """Without what ends the sentence, or closes a bracket that opened before it."""
    return value.rstrip(".,;:" + "".join(closer for closer, opener in _CLOSERS.items() if opener not in value))


def _aws_secrets(text: str) -> Iterator[Found]:
    """The other half of the pair has no mark of its own."""
    for match in _AWS_SECRET.finditer(text):
        if judging.looks_random(match[0]) and not _IDENTIFIER.fullmatch(match[0]):
            yield Found(*match.span(), "aws-secret-key")
