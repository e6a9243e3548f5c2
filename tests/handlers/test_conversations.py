"""The archive's promises, through the real daemon."""

import os
import pty
import subprocess

import pytest

from chats import code_entry, gpt_chat, gpt_message, save
from harness import BIN, PASSPHRASE, Home, volunteered
from invented import key
from replicas import flip, sql

QUESTION, ANSWER = "Which mortar should I use for the garden wall?", "Use lime mortar for the garden wall."
WALL = gpt_chat("Garden wall", QUESTION, ANSWER, f"Lime it is. My npm token is {key('npm')}")
FILLER = "".join(f"Step {number} is to stir the batter once more. " for number in range(60))
CAKE = gpt_chat(
    "Cake",
    "How do I bake it?",
    f"{FILLER}Saffron goes in with the cardamom. {FILLER}",
    gpt_message("assistant", "Mira is allergic to peanuts.", recipient="bio"),
    start=90_000,
)


def counts(report):
    return {name: count for name, count in report.items() if count}


@pytest.fixture(scope="module")
def archive():
    with Home() as home:
        report = home.init().json("import", save(home.path / "export.zip", {"conversations.json": [WALL, CAKE]}))
        assert counts(report) == {"imported": 1, "conversations": 2, "turns": 5, "secrets": 1}
        yield home


def turns(shim, query, **options):
    hits = shim.call("memory_search", query=query, conversations=True, **options)["results"]
    return [hit for hit in hits if "speaker" in hit]


def test_a_turn_is_found_only_on_request_and_comes_with_those_around_it(archive):
    shim = archive.shim()
    unasked = shim.call("memory_search", query=QUESTION)
    assert (unasked["results"], "`conversations`" in unasked["hint"]) == ([], True)
    assert "mortar" not in volunteered(archive, QUESTION) + str(shim.call("memory_context")) + str(shim.recent())
    assert shim.search("What is Mira allergic to?") == ["Mira is allergic to peanuts."]

    hit = next(hit for hit in turns(shim, "lime mortar for the garden wall") if hit["text"] == ANSWER)
    about = hit["speaker"], hit["title"], hit["source"], hit["before"]
    assert about == ("ChatGPT", "Garden wall", "ChatGPT", [{"speaker": "User", "text": QUESTION}])
    assert "npm token is secret://" in hit["after"][0]["text"]
    assert turns(shim, "lime mortar", since="2026-03-20", top_k=5) == []
    assert f"ChatGPT: {ANSWER}" in archive.run("search", "--conversations", "lime mortar for the wall").stdout
    assert archive.files_holding("mortar", key("npm")) == []


def test_a_long_turn_is_shown_around_the_match_and_can_be_read_on(archive):
    shim = archive.shim()
    hits = turns(shim, "saffron and cardamom", namespace="@conversations", top_k=5)
    assert len(hits) == len({(hit["id"], hit["speaker"], len(hit.get("before", []))) for hit in hits})
    hit = hits[0]
    assert "Saffron" in hit["text"] and len(hit["text"]) < len(FILLER)
    rest = shim.call("memory_get", record_id=hit["id"], offset=hit["offset"])
    assert rest["text"].startswith(hit["text"].strip("…"))


def test_a_restricted_caller_needs_a_rule_that_names_the_archive(archive):
    (wall,) = archive.json("conversations", "garden")["results"]
    archive.confirmed("grant", "*", "*", "rw")
    archive.confirmed("grant", "reader", "*", "ro")
    reader, group = archive.shim("--caller", "reader"), archive.shim("--chat-type", "group")
    for shim in (reader, group):
        assert shim.failure("memory_search", query=QUESTION, conversations=True).code == "denied"
        assert shim.failure("memory_get", record_id=wall["id"]).code == "not_found"
        assert "hint" not in shim.call("memory_search", query=QUESTION)
        assert "conversations" not in shim.call("memory_status")
    archive.confirmed("grant", "reader", "@conversations", "ro")
    assert turns(reader, QUESTION)
    assert reader.failure("memory_forget", record_id=wall["id"]).code == "denied"


def test_the_archive_is_whole_in_every_copy_and_what_is_forgotten_stays_so(archive, home):
    archive.confirmed("export", sealed := archive.path / "sealed")
    assert counts(home.json("import", sealed, "--passphrase-stdin", stdin=PASSPHRASE))["secrets"] == 1
    archive.confirmed("export", plain := archive.path / "plain.jsonl", "--plaintext")
    assert counts(home.json("import", plain)) == {"duplicates": 3}
    with archive.client() as source, home.client() as client:
        assert client.call("conversations") == source.call("conversations")
        home.run("rekey", "--passphrase-stdin", "--new-passphrase-stdin", stdin=f"{PASSPHRASE}\n{PASSPHRASE}\n")
        assert home.json("backup", home.path / "backup.vault")["conversations"] == 2

        shim = home.shim()
        wall, (memory,) = turns(shim, QUESTION)[0], client.call("recent")["results"]
        assert "a conversation of 3 turns" in home.run("forget", wall["id"][:8]).stdout
        client.call("forget", record_id=memory["id"])
        assert {hit["title"] for hit in turns(shim, QUESTION, top_k=9, namespace="@conversations")} == {"Cake"}
        assert home.json("secrets", "list")["secrets"] == []
        home.run("merge", home.path / "backup.vault")
        assert counts(home.json("import", archive.path / "export.zip")) == {"duplicates": 1, "forgotten": 2}
        assert home.json("verify")["conversations"] == 1


def test_damaged_search_data_loses_no_turn_and_reindex_mends_it(home):
    home.run("import", save(home.path / "conversations.json", [WALL]))
    home.run("lock")
    ((row,),) = sql(home.vault, "SELECT row FROM records WHERE derived IS NOT NULL")
    flip(home.vault, "records", row, "derived")
    home.unlock()
    with home.client() as client:
        assert [problem["part"] for problem in client.call("verify")["problems"]] == ["derived"]
        assert client.call("reindex")["embedded"] == 1
        assert client.call("verify")["ok"]
    assert turns(home.shim(), QUESTION)


def test_init_lists_what_it_finds_and_imports_only_what_is_agreed_to(managed_home):
    home = managed_home
    save(home.path / ".claude/projects/-gone-lantern/a.jsonl", [code_entry("a", None, "user", QUESTION)])
    (home.path / ".hermes/memories").mkdir(parents=True)
    (home.path / ".hermes/memories/MEMORY.md").write_text("Mira likes tea")
    typed, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": subprocess.PIPE}
    env = home.env | {"COMPARTMENT_PASSPHRASE": PASSPHRASE}
    with subprocess.Popen([BIN / "compartment", "init"], env=env, cwd=home.path, **streams) as init:
        asked = b""
        while more := os.read(init.stderr.fileno(), 4096):
            if (asked := asked + more).endswith(b"] "):
                os.write(typed, b"y\n" if b"transcripts" in asked.rpartition(b"] ")[0].rpartition(b"] ")[2] else b"n\n")
    listed = os.read(typed, 1 << 16).decode()
    os.close(typed)
    os.close(terminal)
    assert "Hermes Agent's notes (1 file)" in listed and "Claude Code's transcripts (1 file)" in listed
    status = home.json("status")
    assert (init.returncode, status["conversations"], status["organic_records"]) == (0, 1, 0)
