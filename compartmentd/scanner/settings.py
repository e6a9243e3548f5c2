"""Credentials in config and code: a value that some syntax gives to a name."""

import re
from collections.abc import Iterator
from functools import cache

from compartmentd.scanner import judging, values, vocabulary
from compartmentd.scanner.findings import BLANK, Found
from compartmentd.scanner.values import Shape

_NAME = r"(?<![\w.-])(?P<name>[\w.-]{2,80}+)"
_NAME_PART = re.compile(
    "pass|pw|psk|[_-]pat|key|kennwort|secret|senha|token|cred|auth|sess|sid|salt|pepper|seed|wachtwoord"
)
_QUOTE = r"""\\?["'`]"""
_QUOTED = rf"""\\"[^\n]{{0,300}}?\\"|{values.QUOTED}"""
# A separator ends a value only before the next name, as in a query or a connection string.
_BARE = rf"""(?:(?![&;,][A-Za-z_][A-Za-z_ ]{{1,30}}=|\\["n]|["'][,;)}}\]]*+(?:\s|\Z))[^\s{values.WIDE_MARKS}])++"""
_VALUE = rf"(?:[bru](?=[\"']))?(?P<value>{_QUOTED}|{_BARE})"

# What stands between a name and its value.
SYNTAXES = {
    "assignment": rf"(?:{_QUOTE})?\]?(?::[ ]?(?:str|string|String)\b)?(?:=(?![=>])|[ \t]{{1,40}}=[ \t]{{0,40}}(?![=>])"
    r"|=[ ](?![\w.]+=)|[ \t]{0,40}(?::=|=>|\?=|<-)[ \t]{0,40})",
    "mapping": rf"(?:{_QUOTE})?[ ]?:[ \t]{{0,40}}(?:[|>]-?\n[ \t]+)?",
    "argument": rf"(?:{_QUOTE},[ ]?|\()(?={_QUOTE})",  # define('DB_PASSWORD', 'x'), setPassword("x")
    "name and value": rf"""(?:{_QUOTE})?,?\s{{1,40}}"?value"?[ ]?[:=][ ]?""",  # Kubernetes, .NET, Spring
    "element": r"""["']?(?:[ ][\w:]{1,40}="[^"<>]{0,200}"){0,4}>(?=[^<\n]{1,200}</)""",
    "directive": r"[ \t]{1,40}",  # --password x, ENV DB_PASSWORD x
}
_SWITCH = re.compile(
    r"(?i)(?:(?:true|false|yes|no|on|off|null|none|nil|undefined|required|optional|enabled?|disabled?|always|never|auto"
    r"|prompt|ask|str|string|text|bool|boolean|include|omit|same-origin|await|new|\d{1,3}(?!\d))[/|]?)+"
)
_ABOUT = re.compile(
    r"(?i)(?:\A|[_.-])(?:require[sd]?|use|has|is|no|ask|allow|enable|show|need|skip|forgot|hashed)[_-]?pass"
)
_EXPRESSION = re.compile(
    r"(?i)[a-z_]\w*(?:(?:\.|->|::)[a-z_]+)+|[a-z_]*(?:pass(?:word|wd)|pwd|secret|token|_pass|_pw|key)|[a-z_]*(?:password|secret|token)_[a-z_]+\d?"
    r"|[a-z_][\w.]*[(\[].*"
    r"|![a-z]+|[{\[(].*|@?[\w.]*\$\{.*"
)
_TECHNICAL = re.compile(r"(?i)(?:id|seed|salt)\Z")  # names that as often hold a label or a counter
_NOT_HOLDING = frozenset(
    """name file path dir url uri endpoint host user username type mode method algorithm algo encoder encryption scheme
    header field regex pattern format policy length min max ttl expiry expires timeout lifetime age at date template
    class provider source store command cmd hint reset auth authentication location issuer audience scope""".split()
)
_NAME_IN_CODE = re.compile(r"[a-z]+(?:_[a-z]+)+|[a-z]+(?:[A-Z][a-z]+)+|value|input|text|(?i:pass(?:word|wd)_?\d?)")
_RUN_TOGETHER = re.compile(r"(?:db|ssh|root|admin|bind|store|key)(?:pass|pwd?)")  # no word of any sentence
_MORE_WORDS = re.compile(r"(?: [^\W_]+){1,11}(?=[ \t]*(?:\n|\Z))")
_VARIABLE = re.compile(r"\w*_\w*|.*[a-z][A-Z].*|[A-Z]{2,}\d*|.*\..*")


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    return (
        re.compile(_NAME, re.ASCII),
        re.compile("|".join(f"({each})" for each in SYNTAXES.values())),
        re.compile(_VALUE),
    )


def may_have_name(text: str) -> bool:
    return _NAME_PART.search(text := text.lower()) is not None or ("_" in text and vocabulary.has_label(text))


def credentials(text: str) -> Iterator[Found]:
    names, between, value_at = _patterns()
    done = 0
    for match in names.finditer(text):
        name = match[0]
        is_named, core = judging.names_credential(name), ""
        if match.start() < done or not (is_named or (core := _qualified(name))) or _ABOUT.search(name):
            continue
        if not (link := between.match(text, match.end())) or not (written := value_at.match(text, link.end())):
            continue
        syntax = list(SYNTAXES)[(link.lastindex or 0) - 1]
        if syntax == "element":
            start, value, quoted = link.end(), text[link.end() : text.index("<", link.end())], True
            if " " in value and vocabulary.has_label(value):
                continue  # a caption in a form
        else:
            start, value, quoted = values.unquoted(written.start("value"), written["value"])
        done = start + len(value) if len(value) > 200 else done
        if not is_named:
            if syntax in ("assignment", "mapping") and _is_qualified_credential(core, value):
                done = start + len(value)
                yield Found(start, done, judging.kind_of(core))
            continue
        if not quoted and syntax != "directive" and _VARIABLE.fullmatch(name) and value.isalpha():
            value += _more_words(text, name, link[0], written.end())
        in_quotes = link[0][:1] in "\"'\\"
        is_option = syntax == "directive" and _VARIABLE.fullmatch(name) is not None and "=" not in value.rstrip("=")
        is_option = is_option and (values.shape_of(value) >= Shape.MIXED or judging.is_key(value, name, 20))
        if not is_option and not _is_setting(name, syntax, text[max(match.start() - 10, 0) : match.start()], in_quotes):
            continue
        if not quoted and (" = " in link[0] or ":=" in link[0] or in_quotes) and _NAME_IN_CODE.fullmatch(value):
            continue
        spaced = not quoted and (syntax == "directive" or " " in link[0])
        rest = text[(end := max(written.end(), start + len(value))) : end + 12]
        if _is_credential(name, value, quoted, syntax) and not (spaced and _is_prose(value, rest, name)):
            done = start + len(value)
            yield Found(start, done, judging.kind_of(name))


def _more_words(text: str, name: str, link: str, start: int) -> str:
    """The rest of a passphrase, or of an app password, which is four groups of four letters."""
    more = _MORE_WORDS.match(text, start)
    is_phrase = "passphrase" in name.lower() and "=" in link
    return more[0] if more and (is_phrase or re.fullmatch("(?: [a-z]{4}){3}", more[0])) else ""


def _qualified(name: str) -> str:
    """What a name holds if its label is not last or not English, as in `API_KEY_PROD` or `MOT_DE_PASSE_BDD`."""
    words = re.split(r"[_.-]", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
    if len(words) < 2 or ("_" not in name and not _VARIABLE.fullmatch(name)) or not may_have_name(name):
        return ""
    spaced = " ".join(words)
    if vocabulary.names_identifier(spaced) or judging.names_public(spaced) or not _NOT_HOLDING.isdisjoint(words):
        return ""
    if any(each.column in ("passwords", "phrases") and not each.ending for each in vocabulary.labels(spaced)):
        return "password"
    return next((core for core in (" ".join(words[:-1]), " ".join(words[:-2])) if judging.names_credential(core)), "")


def _is_qualified_credential(core: str, value: str) -> bool:
    """Such a name may as well be about the credential, so the value must look the part."""
    if core == "password":
        return values.shape_of(value) >= Shape.MIXED and "=" not in value and not _EXPRESSION.fullmatch(value)
    return judging.is_key(value, core, 20) and values.shape_of(value) > Shape.NONE


def _is_setting(name: str, syntax: str, before: str, in_quotes: bool) -> bool:
    """A plain word before a colon or a space is read as part of a sentence instead."""
    if syntax == "directive":
        return (
            name.startswith("-")
            or name in ("bindpw", "rootpw")
            or before.endswith(("ENV ", "ARG ", "#define ", "setenv ", "setx ", "set ", "-x ", "-gx "))
        )
    if name in ("PWD", "OLDPWD", "NOPASSWD") or (before.endswith(("/", "${")) and syntax == "mapping"):
        return before.endswith((";", "/:")) or name.startswith("_")
    if syntax == "argument":
        return not name.islower() or ("_" in name and in_quotes)
    if syntax == "mapping" and _RUN_TOGETHER.fullmatch(name):
        return True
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
    if judging.is_key_id(value, name) or (syntax == "directive" and value.isupper() and shape == Shape.WORD):
        return False  # the second is a manual's "--password SECRET"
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
    if quoted and shape > Shape.NONE and len(value) > 11 and name.upper().endswith(("_SECRET", "SECRET_KEY")):
        return name.isupper() or shape > Shape.WORD or values.is_joined_words(value)
    if _TECHNICAL.search(name):
        return is_random
    telling = not name.endswith("_KEY") or judging.names_credential(name.lower())
    return is_random or (chosen and telling and shape >= weak and len(value) > 7)
