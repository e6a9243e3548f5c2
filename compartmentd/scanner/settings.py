"""Credentials in config and code: a value that some syntax gives to a name."""

import re
from collections.abc import Iterator
from functools import cache

from compartmentd.scanner import judging, values, vocabulary
from compartmentd.scanner.findings import BLANK, Found
from compartmentd.scanner.values import Shape

_NAME = r"(?<![\w.-])(?P<name>[\w.-]{2,80}+)"
_NAME_PART = re.compile("pass|pw|psk|[_-]pat|key|kennwort|secret|senha|token|cred|auth|wachtwoord")
_QUOTE = r"""\\?["'`]"""
_QUOTED = rf"""\\"[^\n]{{0,300}}?\\"|{values.QUOTED}"""
# A separator ends a value only before the next name, as in a query or a connection string.
_BARE = rf"""(?:(?![&;,][A-Za-z_][A-Za-z_ ]{{1,30}}=|\\["n]|["'][,;)}}\]]*+(?:\s|\Z))[^\s{values.WIDE_MARKS}])++"""
_VALUE = rf"(?P<value>{_QUOTED}|{_BARE})"

# What stands between a name and its value.
SYNTAXES = {
    "assignment": rf"(?:{_QUOTE})?\]?(?::[ ]?(?:str|string|String)\b)?(?:=(?![=>])|[ \t]{{1,40}}=[ \t]{{0,40}}(?![=>])"
    r"|=[ ](?![\w.]+=)|[ \t]{0,40}(?::=|=>|\?=|<-)[ \t]{0,40})",
    "mapping": rf"(?:{_QUOTE})?[ ]?:[ \t]{{0,40}}(?:[|>]-?\n[ \t]+)?",
    "argument": rf"(?:{_QUOTE},[ ]?|\()(?={_QUOTE})",  # define('DB_PASSWORD', 'x'), setPassword("x")
    "name and value": rf"""(?:{_QUOTE})?,?\s{{1,40}}"?value"?[ ]?[:=][ ]?""",  # Kubernetes, .NET, Spring
    "element": r"""["']?>(?=[^<\n]{1,200}</)""",
    "directive": r"[ \t]{1,40}",  # --password x, ENV DB_PASSWORD x
}
_SWITCH = re.compile(
    r"(?i)(?:(?:true|false|yes|no|on|off|null|none|nil|undefined|required|optional|enabled?|disabled?|always|never|auto"
    r"|prompt|ask|str|string|text|bool|boolean|include|omit|same-origin|await|new|\d{1,3})[/|]?)+"
)
_ABOUT = re.compile(
    r"(?i)(?:\A|[_.-])(?:require[sd]?|use|has|is|no|ask|allow|enable|show|need|skip|forgot|hashed)[_-]?pass"
)
_EXPRESSION = re.compile(
    r"(?i)[a-z_]\w*(?:(?:\.|->|::)[a-z_]+)+|[a-z_]*(?:pass(?:word|wd)|pwd|secret|token|_pass|_pw|key)|[a-z_][\w.]*[(\[].*"
    r"|![a-z]+|[{\[(].*|@?[\w.]*\$\{.*"
)
_VARIABLE = re.compile(r"\w*_\w*|.*[a-z][A-Z].*|[A-Z]{2,}\d*|.*\..*")


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    return (
        re.compile(_NAME, re.ASCII),
        re.compile("|".join(f"({each})" for each in SYNTAXES.values())),
        re.compile(_VALUE),
    )


def may_have_name(text: str) -> bool:
    return _NAME_PART.search(text.lower()) is not None


def credentials(text: str) -> Iterator[Found]:
    names, between, value_at = _patterns()
    done = 0
    for match in names.finditer(text):
        name = match[0]
        if match.start() < done or not judging.names_credential(name) or _ABOUT.search(name):
            continue
        if not (link := between.match(text, match.end())) or not (written := value_at.match(text, link.end())):
            continue
        syntax = list(SYNTAXES)[(link.lastindex or 0) - 1]
        if syntax == "element":
            start, value, quoted = link.end(), text[link.end() : text.index("<", link.end())], True
        else:
            start, value, quoted = values.unquoted(link.end(), written[0])
        done = start + len(value) if len(value) > 200 else done
        in_quotes = link[0][:1] in "\"'\\"
        is_option = syntax == "directive" and "_" in name and values.shape_of(value) >= Shape.MIXED
        if not is_option and not _is_setting(name, syntax, text[max(match.start() - 10, 0) : match.start()], in_quotes):
            continue
        spaced = not quoted and (syntax == "directive" or " " in link[0])
        rest = text[written.end() : written.end() + 12]
        if _is_credential(name, value, quoted, syntax) and not (spaced and _is_prose(value, rest, name)):
            done = start + len(value)
            yield Found(start, done, judging.kind_of(name))


def _is_setting(name: str, syntax: str, before: str, in_quotes: bool) -> bool:
    """A plain word before a colon or a space is read as part of a sentence instead."""
    if syntax == "directive":
        return (
            name.startswith("-")
            or name in ("bindpw", "rootpw")
            or before.endswith(("ENV ", "ARG ", "setenv ", "setx ", "set ", "-x ", "-gx "))
        )
    if name in ("PWD", "OLDPWD", "NOPASSWD") or (before.endswith(("/", "${")) and syntax == "mapping"):
        return before.endswith((";", "/:")) or name.startswith("_")
    if syntax == "argument":
        return not name.islower() or ("_" in name and in_quotes)
    return (
        syntax != "mapping" or in_quotes or _VARIABLE.fullmatch(name) is not None or "-" in name.strip("-").lower()[:3]
    )


def _is_prose(value: str, rest: str, name: str) -> bool:
    """As in "DB_PASSWORD: set by the pipeline" and "the --password flag"."""
    following = re.match(r" +([^\W\d]+)", rest)
    goes_on = following is not None and (not name.startswith("-") or vocabulary.is_remark(following[1]))
    is_word = values.shape_of(value) <= Shape.WORD
    return is_word and (goes_on or vocabulary.is_remark(value))


def _is_credential(name: str, value: str, quoted: bool, syntax: str) -> bool:
    if not value or BLANK in value or _SWITCH.fullmatch(value) or judging.points_elsewhere(value) or value[:2] == "//":
        return False
    shape = values.shape_of(value)
    is_random = judging.is_key(value, name, judging.MIN_RANDOM)
    if not quoted and _EXPRESSION.fullmatch(value) and not is_random and not (name.isupper() and value.isalpha()):
        return values.is_chosen(value)
    if judging.kind_of(name) == "password":
        return shape > Shape.NONE and not (syntax == "mapping" and vocabulary.is_remark(value))
    if " " in value:
        return False
    # A person may choose a signing secret, or a token for a service of their own.
    chosen = name.isupper() or quoted or syntax == "assignment" or "_" in name
    weak = Shape.WORD if name.isupper() and "SECRET" in name and value.isalpha() else Shape.MIXED
    telling = not name.endswith("_KEY") or judging.names_credential(name.lower())
    return is_random or (chosen and telling and shape >= weak and len(value) > 7)
