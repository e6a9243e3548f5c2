"""The archive through imports, merges and recoveries, in this process."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chats import NOON, uid
from compartmentd.memory import rescan
from compartmentd.memory.conversations import turns
from compartmentd.memory.conversations.passages import passages_of
from compartmentd.memory.conversations.turns import Turn, turns_of
from compartmentd.memory.types import Conversation, Secret
from compartmentd.recall.model.features import PASSAGE_CHARS
from invented import key

ID = uid("chat").replace("-", "")


def item(*numbers, name="chat", text="Turn {}", **more):
    said = [{"id": uid(n), "speaker": "User", "text": text.format(n), "created": NOON + n} for n in numbers]
    return {"id": uid(name), "turns": said} | more


def load(vault, *items, **options):
    counts = vault.call("import_records", items=list(items), source="test", **options)
    return {name: count for name, count in counts.items() if count}


def texts(vault):
    return {each.id: [turn.text for turn in turns_of(each)] for each in vault.values(Conversation).values()}


def test_a_second_import_adds_only_new_turns_and_a_fork_brings_back_nothing_forgotten(vault):
    assert load(vault, item(1, more=True), item(2)) == {"conversations": 1, "turns": 2}
    before = vault.content()
    assert load(vault, item(1, 2)) == {"duplicates": 1}
    assert load(vault, item(1, 2, 3), dry_run=True) == {"conversations": 1, "turns": 1}
    assert vault.content() == before
    assert load(vault, item(1, 2, 3)) == {"conversations": 1, "turns": 1}
    assert vault.call("forget", record_id=ID[:8])["turns"] == 3
    assert load(vault, item(1, 2, 3, 4, name="fork")) == {"conversations": 1, "turns": 1}
    assert load(vault, item(1, 2, 3, 5)) == {"forgotten": 1}
    assert list(texts(vault).values()) == [["Turn 4"]]


def test_turns_without_ids_or_times_keep_their_order_and_a_bad_one_is_named(vault):
    said = [{"Speaker": "Ana", "Text": text} for text in "cab"]
    reply = load(vault, {"id": 7, "turns": said}, {"id": 8, "turns": [{"text": "x"}]})
    assert reply["rejected"] == [[1, "turns[0].speaker: it is required"]]
    assert load(vault, {"id": 7, "turns": [*said, *said[:1]]})["turns"] == 1
    assert list(texts(vault).values()) == [list("cabc")]


@settings(max_examples=8)
@given(st.lists(st.sets(st.integers(0, 4), min_size=1), min_size=3, max_size=3), st.booleans())
def test_copies_agree_on_every_turn_or_on_the_forget_in_any_order(blank, parts, forgets):
    copies = [blank.copy() for _ in parts]
    for number, (copy, part) in enumerate(zip(copies, parts, strict=True)):
        load(copy, item(*sorted(part), text=f"Turn {{}} uses {key('npm')}", title=f"Title {number}"))
    if forgets:
        copies[1].call("forget", record_id=ID)
    one, other = copies[0].copy(), copies[2].copy()
    for target, order in ((one, (1, 2)), (other, (1, 0))):
        for number in order:
            target.merge(copies[number])
    assert one.values(Conversation) == other.values(Conversation)
    expected = [] if forgets else [[f"Turn {n}" for n in sorted(set().union(*parts))]]
    assert [[text[:6] for text in each] for each in texts(one).values()] == expected
    assert len(one.values(Secret)) == len(other.values(Secret)) == (not forgets)


def test_a_recovery_keeps_the_archive_and_says_that_the_vault_requires_it(vault):
    assert vault.store.vault.head.requires == ()
    load(vault, item(1, 2))
    recovered, _ = vault.recover()
    assert (texts(recovered), recovered.store.vault.head.requires) == (texts(vault), ("conversations",))


@pytest.mark.parametrize("by", ["merge", "upgrade"])
def test_a_credential_that_an_earlier_release_missed_is_taken_out(vault, monkeypatch, by):
    other = vault.copy()
    with monkeypatch.context() as earlier:
        earlier.setattr(turns.scanner, "find", lambda _: [])
        load(other, item(1, text=f"Use {key('npm')}"))
    if by == "merge":
        vault.merge(other)
    else:
        monkeypatch.setattr(rescan, "__version__", "later")
        rescan.Rescan(other.store.vault).run(other.store.catalog, other.store.write)
        vault = other
    (secret,) = vault.values(Secret).values()
    assert (secret.value, texts(vault)) == (key("npm"), {ID: [f"Use secret://{secret.name}"]})


@given(st.lists(st.sampled_from(["word ", "End. ", "\n\n", "字" * 90, "x" * 300]), min_size=1).map("".join))
def test_passages_hold_all_of_a_turn_and_each_is_embedded_whole(text):
    passages = list(passages_of([Turn(b"", 0, "", "N" * 99, text)]))
    assert "".join("".join(text[each.start : each.end] for each in passages).split()) == "".join(text.split())
    assert all(len(each.text) <= PASSAGE_CHARS for each in passages)
