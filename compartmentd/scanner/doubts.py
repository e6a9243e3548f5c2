"""What may be a credential, and is too doubtful to take out of a text."""

import re

from compartmentd.scanner import judging, references, sentences, values, vocabulary, weighing
from compartmentd.scanner.findings import BLANK
from compartmentd.scanner.sentences import Sentence, Tie
from compartmentd.scanner.values import Shape

_LONG_WORD = re.compile(r"(?<![!-~])[!-~]{16,}")
_CODE = re.compile(
    r"[#*]?\d{3,12}[#*]?|[#*]?\d+(?:[-*# ]\d+)+[#*]?|(?=(?:\D*\d){2})[A-Z\d#*]{4,12}|(?=.*\d)\w{4,6}(?:-\w{4,6})+"
)
_CAMEL_CASE = re.compile(r"[a-z]{3}(?:[A-Z][a-z]{3,}){2}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{4}")
_PUBLIC_ID = re.compile(
    r"[a-z]{1,8}[_-][A-Za-z0-9]+|[0-9A-HJKMNP-TV-Z]{26}|[A-Z0-9-]+|(?:0x)?[0-9a-fA-F]+|bc1\w+|Qm\w{44}"
)
_ABOUT_ID = re.compile(
    r"(?i)(?:id\b|hash|commit|digest|checksum|fingerprint|public|address|serial|tracking|ssh-\w+|sha\d+)[^\n.]{0,30}\Z"
)
_NOT_A_LOCK = re.compile(
    r"(?i)(?:zip|postal|post|area|error|exit|status|country|dial\w*|source|discount|promo|colou?r|sort|tax|http|return"
    r"|erreur|postale?|retour|errore|erro|salida|estado|descuento|área)\b"
)


def may_hold_credential(text: str) -> bool:
    """For a text whose sure credentials were already replaced by references."""
    text = references.ANY.sub(BLANK, text)
    if _has_random_word(text) or any(gives for _, gives in sentences.read(text, vocabulary.DOUBTFUL, _gives_value)):
        return True
    return vocabulary.has_label(text) and any(weighing.credentials(text, weighing.DOUBTFUL))


def _has_random_word(text: str) -> bool:
    for match in _LONG_WORD.finditer(text):
        word = values.without_punctuation(match[0]).strip("\"'`(*")
        is_opaque = re.fullmatch(r"[\w!@#$%^&*+-]+=*", word) and not _PUBLIC_ID.fullmatch(word)
        is_random = (
            is_opaque
            and not _CAMEL_CASE.search(word)
            and judging.is_key(word, "", 16)
            and values.shape_of(word) == Shape.STRONG
        )
        if is_random and not _ABOUT_ID.search(text[max(match.start() - 40, 0) : match.start()]):
            return True
    return False


def _gives_value(sentence: Sentence) -> bool:
    return _gives_code(sentence) if sentence.label.column == "codes" else _gives_answer(sentence)


def _gives_answer(sentence: Sentence) -> bool:
    for position, token, tie, shape in sentence.candidates():
        is_given = tie > Tie.NEAR or token.quoted or sentence.has(position - 2, "links")
        if is_given and position > 0 and shape > Shape.NONE and sentence.is_word(position):
            return True
    return False


def _gives_code(sentence: Sentence) -> bool:
    label = sentence.label
    if _NOT_A_LOCK.search(sentence.text[max(label.start - 12, 0) : label.end + 12]):
        return False
    for position, token, tie, _ in sentence.candidates():
        if not _is_code(token.text) or sentence.has(position + 1, "states") or sentence.names_another(position):
            continue
        if tie == Tie.GIVEN:
            return True
        is_last = tie == Tie.BESIDE or (sentence.ends_clause(position) and not sentence.is_place(position))
        if is_last and len(token.text) > 3 and not re.fullmatch(r"20[0-3]\d", token.text):
            return True
    subject = sentence.subject()
    return subject is not None and _is_code(subject.token.text)


def _is_code(value: str) -> bool:
    value = value.rstrip("!")
    return _CODE.fullmatch(value) is not None and not _DATE.fullmatch(value)
