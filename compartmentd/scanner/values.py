"""Where a value ends, and how much it looks like a password."""

import re
from enum import IntEnum

from compartmentd.scanner import judging
from compartmentd.scanner.findings import BLANK
from compartmentd.scanner.vocabulary import UNSPACED

_QUOTES = [(pair[0], pair[1]) for pair in "\"\" '' `` “” „“ „” ‘’ ‚‘ «» »« ”” 「」 『』 【】".split()]
# A quote closes only where no more of the value follows: `'it's-mine'` is one value.
QUOTED = "|".join(
    rf"{opening}[^\n]{{0,300}}?(?<!\\){closing}(?![A-Za-z0-9]|{closing}\w)" for opening, closing in _QUOTES
)
WIDE_MARKS = "，。、；：！？（）＝「」『』【】،؛؟।"
BARE = rf"[^\s{UNSPACED}{WIDE_MARKS}]++"

_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<", "”": "“", "»": "«"}
_SYMBOL = re.compile(r"[!@#$%^&*+=?~|<>\\]")
_NOT_CHOSEN = re.compile(
    r"""(?x)
      \d{4}-\d\d(?:-\d\d(?:T[\d:.+Z-]+)?)? | \d\d?[./-]\d\d?[./-]\d{2,4} | \d\d?:\d\d\w{0,2}   # a date or a time
    | v?\d+(?:\.\d+){1,3}(?::\d+)? | v\d+(?:alpha|beta)\d*                     # a version or an address
    | \d{1,4}\+?(?:-\d{1,3})?(?:-?(?:[a-z]|st|nd|rd|th|[ap]m|min|(?:char|digit|bit|byte|day|word|month)\w*))?
    | \d{1,3}-[^\W\d]+ | [<>≥≤~]=?\d{1,3} | \d+% | [$€£#]\d{1,5}                # a measure
    | [A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+                                       # a variable
    | [\w.-]*\.(?:env|txt|md|json|ya?ml|toml|ini|conf|cfg|kdbx|gpg|pem|key|py|js|ts|sh|go|rb|php|tf)
    | [\w.-]*\.(?:pdf|docx?|xlsx?|csv|zip|7z|png|jpe?g|html|log|sql)
    | [\w./-]*/[\w.-]+\.[a-z]{2,4}
    | [a-z0-9.-]+\.(?:com|org|net|io|dev|de|fr|internal|local|lan|example)(?:[:/]\S*)?
    | --?[a-z][a-z-]* | /[a-z][\w/.-]* | [a-z_-]+(?:/[a-z_.-]+){2,} | \$\d\w?\$.* | \$argon2.* | \w+\(\)
    | !(?:vault|secret|env|ref|Ref|Sub) | [a-z]+(?:[A-Z][a-z]+)*(?:Password|Secret|Token)
    | (?:self|this|config|env|var|local|settings|process)\.[\w.]+ | [a-z_.]+[._](?:password|secret|token)
    """
)
_NAME_AND_NUMBER = re.compile(r"[A-Z]{2,10}-\d+(?:-\d+)?|[a-z][a-z0-9]*(?:[-_.][a-z0-9]+)+")
_HANDLE = re.compile(r"@[a-z][a-z0-9_.-]+")
_CHOSEN = re.compile(
    r"(?![a-z0-9._-]+@[a-z0-9.-]+\Z|\w+#\d\Z|[\w.-]{4,}=|(?i:issue|bug|ticket|pr)#)(?=.*\d)(?=.*[^\W\dA-Z_])(?=.*[!#$%^&*@])"
    r"[\w!#$%^&*@?+~.=-]{8,64}"
)
_JOINED_WORDS = re.compile(
    r"(?:[^\W\d_]{2,}(?:[-_.+][^\W\d_]{2,}){2,}|(?:[A-Z][a-z]{2,}){3,}"
    r"|[A-Z][a-z]{2,}[_.][A-Za-z][a-z]{2,})(?:[-_.]?\d+)?!?"
)
_IDENTIFIER = re.compile(r"[0-9a-f]{7,64}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class Shape(IntEnum):
    NONE = 0  # a placeholder, a place, a date, a measure
    WORD = 1  # sunshine
    NUMBER = 2  # 482913
    NAME = 3  # db01, prod-db-2, OPS-142: as likely to name something
    MIXED = 4  # Tiger42, sunshine123
    STRONG = 5  # Summer2024!, Tr0ub4dor, or random


def is_identifier(value: str) -> bool:
    """A commit, a digest or a UUID."""
    return _IDENTIFIER.fullmatch(value) is not None


def shape_of(value: str) -> Shape:
    core = value.rstrip("!?")
    if len(value) < 3 or BLANK in value or not any(map(str.isalnum, core)):
        return Shape.NONE
    if core.isdigit():
        return Shape.NUMBER if len(core) > 3 else Shape.NONE
    if judging.points_elsewhere(core) or (core == value and _NOT_CHOSEN.fullmatch(core)):
        return Shape.NONE
    digits, symbols = sum(map(str.isdigit, core)), _SYMBOL.search(core) is not None
    if not digits and not symbols:
        return Shape.STRONG if _is_random_letters(core) else Shape.WORD
    if not any(map(str.isalpha, core)):
        return Shape.NUMBER
    if (
        len(value) < 6
        or _HANDLE.fullmatch(value)
        or is_identifier(value)
        or (_NAME_AND_NUMBER.fullmatch(value) and not _is_leet(value))
    ):
        return Shape.NAME
    if len(value) > 7 and (symbols or core != value or _is_leet(core) or judging.looks_random(core)):
        return Shape.STRONG
    return Shape.MIXED


def is_chosen(value: str) -> bool:
    """With the letters, digits and symbols that a password policy asks for, as no name or id has them."""
    return _CHOSEN.fullmatch(value) is not None and shape_of(value) == Shape.STRONG


def is_joined_words(value: str) -> bool:
    """Such as `quiet-copper-moth` or `CorrectMooseStapler`."""
    return _JOINED_WORDS.fullmatch(value[:100]) is not None


def _is_leet(value: str) -> bool:
    inner_digits = len(re.findall(r"[^\W\d_]\d+(?=[^\W\d_])", value))
    return inner_digits > 1 or (not value.islower() and len(re.findall(r"[a-z]\d", value)) > 2)


def _is_random_letters(value: str) -> bool:
    changes = len(re.findall("[a-z][A-Z]", value))
    mixed_case = changes > (1 if len(value) >= judging.MIN_RANDOM else 2)
    return len(value) > 7 and value.isascii() and mixed_case and judging.looks_random(value)


def without_punctuation(value: str) -> str:
    """Without what ends the sentence, or closes a bracket or a quote that opened before it."""
    unopened = "".join(closer for closer, opener in _CLOSERS.items() if opener not in value)
    unopened += "".join(quote for quote in "\"'`" if value.count(quote) == 1)
    return value.rstrip(".,;:…(" + unopened)


def unquoted(start: int, written: str) -> tuple[int, str, bool]:
    """A value as a config or a command has it at `start`: where it begins, what it is, and whether it had quotes."""
    for escape in ("", "\\"):
        for opening, closing in _QUOTES:
            size = len(escape) + 1
            if len(written) >= 2 * size and written.startswith(escape + opening) and written.endswith(escape + closing):
                return start + size, written[size:-size], True
    value = written.lstrip("\\\"'`")
    return start + len(written) - len(value), without_punctuation(value), False
