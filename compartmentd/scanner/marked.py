"""Credentials that carry their own mark: an issuer's prefix, the frame of a key, a place in a URL or a header."""

import re
from collections.abc import Iterator
from functools import cache

from compartmentd.scanner import judging, values
from compartmentd.scanner.findings import BLANK, Found
from compartmentd.scanner.formats import FORMATS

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
_PORT_FIELD = re.compile(r"(?:\$?\{\w*\}|<\w+>|\[\w+\]|\$[A-Za-z_]+|%[sd]|(?i:port))/")

# After an escape such as \n or %20 a token starts a word too, as it does after the `bot` of Telegram's URLs.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=/bot))"
# Each group is empty and last, so that the engine can pass over an alternative by its first character.
_FORMAT = _START + "(?:" + "|".join(f"(?:{each})()" for each in FORMATS.values()) + ")"
_KINDS = ("", *FORMATS)

_BEARER = re.compile(
    r"(?:\b(?i:bearer)|(?i:authorization)\W{1,4}(?i:token|bot|(basic))) +([\w.~+/-]{12,}+=*)", re.ASCII
)
_SIGNED_URL = re.compile(r"[?&](?:sig|key|appid|X-Amz-Signature)=([\w%+/=-]{24,}+)", re.ASCII)
_AWS_SECRET = re.compile(r"(?<![\w+/])[A-Za-z0-9+/]{40}(?![\w+/=])", re.ASCII)


def private_keys(text: str) -> Iterator[Found]:
    for match in _PRIVATE_KEY.finditer(text):
        if _KEY_MATERIAL.search(match[0]) and BLANK not in match[0]:
            yield Found(*match.span(), "private-key")


def url_passwords(text: str) -> Iterator[Found]:
    for match in _URL_PASSWORD.finditer(text):
        if not judging.is_placeholder(match[1]) and not _PORT_FIELD.match(match[1]):
            yield Found(*match.span(1), "url-password")


@cache
def _format() -> re.Pattern[str]:
    return re.compile(_FORMAT, re.ASCII)


def issued(text: str) -> Iterator[Found]:
    for run in _RUN.finditer(text):
        for match in _format().finditer(text, *run.span()):
            kind = _KINDS[match.lastindex or 0]
            # The shortest prefixes also start words, as in `sk-learn-pipeline-tutorial`.
            in_doubt = kind in ("api-key", "brave-key") and not judging.looks_random(match[0])
            if not in_doubt and not judging.has_filler(match[0][:100]):
                yield Found(*match.span(), kind)


def headers(text: str) -> Iterator[Found]:
    for match in _BEARER.finditer(text):
        value = match[2].rstrip(".")
        if (match[1] or judging.looks_random(value)) and not judging.is_placeholder(value):
            yield Found(match.start(2), match.start(2) + len(value), "authorization")


def signed_urls(text: str) -> Iterator[Found]:
    for match in _SIGNED_URL.finditer(text):
        if judging.looks_random(match[1]) and not judging.is_placeholder(match[1]):
            yield Found(*match.span(1), "url-key")


def aws_secrets(text: str) -> Iterator[Found]:
    """The other half of the pair has no mark of its own."""
    for match in _AWS_SECRET.finditer(text):
        if judging.looks_random(match[0]) and not values.is_identifier(match[0]):
            yield Found(*match.span(), "aws-secret-key")
