"""The key or token that a sentence gives. A machine made it, so it must look random."""

from collections.abc import Iterator

from compartmentd.scanner import judging, values
from compartmentd.scanner.findings import BLANK, Found
from compartmentd.scanner.sentences import COLONS, Candidate, Sentence, Tie

_LONG, _VERY_LONG = 16, 20


def given_by(sentence: Sentence) -> Iterator[Found]:
    name = sentence.text[max(sentence.label.start - 40, 0) : sentence.label.end]
    if judging.names_public(name) or sentence.is_topic or judging.names_public(f"{sentence[0].word} key"):
        return
    is_named = judging.names_credential(name) or "api" in (sentence[0].word, sentence[1].word) or "api" in name.lower()
    subject = sentence.subject()
    for each in (*sentence.candidates(), *([subject] if subject else ())):
        is_about_id = each.token.word in ("id", "fingerprint", "commit", "hash", "arn")
        if is_about_id or (BLANK in each.token.text and each.tie > Tie.NEAR):
            return
        if _is_key(sentence, each, name, is_named):
            yield Found(each.token.start, each.token.end, judging.kind_of(name[-12:]))
            return


def _is_key(sentence: Sentence, each: Candidate, name: str, is_named: bool) -> bool:
    value = each.token.text
    if not value.isascii() or " " in value or (":" in value and not is_named) or each.shape == values.Shape.NONE:
        return False
    if is_named and each.tie == Tie.GIVEN and each.position >= 0:
        is_chosen = each.shape == values.Shape.STRONG and values.is_chosen(value)
        return is_chosen or judging.is_key(value, name, judging.MIN_RANDOM)
    if sentence.names_another(each.position) or (not is_named and each.tie == Tie.NEAR):
        return False
    is_colon = each.position == 1 and sentence[0].word in COLONS
    if values.is_identifier(value) and not (len(value) in (32, 64) if is_named else len(value) == 32 and is_colon):
        return False
    return judging.is_key(value, name, _LONG if is_named else _VERY_LONG)
