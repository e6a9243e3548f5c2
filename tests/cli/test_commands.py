"""The command line as a person meets it."""

import json
import os
import pty
import subprocess

import pytest

from compartmentd.cli.main import COMMANDS, build_parser
from compartmentd.errors import CompartmentError, from_wire
from compartmentd.handlers.request import handler_of
from compartmentd.protocol.registry import OPERATIONS
from harness import BIN, PASSPHRASE


def at_terminal(home, arguments, *dialogue):
    """Run a command on a terminal, answering each prompt. Returns its exit status and all that was shown."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([BIN / "compartment", *arguments], env=home.env, start_new_session=True, **streams)
    os.close(theirs)
    shown, pending = b"", list(dialogue)
    with open(ours, "r+b", buffering=0) as terminal, pytest.raises(OSError, match="Input/output"):
        while True:
            shown += terminal.read(4096)
            if pending and pending[0][0].encode() in shown:
                terminal.write(pending.pop(0)[1].encode() + b"\n")
    return process.wait(), shown.decode()


def test_init_asks_twice_warns_and_never_overwrites(empty_home):
    init = ["init", "--no-app"]
    status, shown = at_terminal(empty_home, init, ("New passphrase", PASSPHRASE), ("again", "a slip"))
    assert (status, "differ" in shown, empty_home.vault.exists()) == (2, True, False)
    status, shown = at_terminal(empty_home, init, ("New passphrase", PASSPHRASE), ("again", PASSPHRASE))
    assert (status, "cannot be recovered" in shown, PASSPHRASE in shown) == (0, True, False)
    created = empty_home.vault.read_bytes()
    assert len(created) < 40_000
    empty_home.confirmed(*init, passphrase="another", status=12)
    assert empty_home.vault.read_bytes() == created


def test_each_situation_has_its_own_exit_status(empty_home):
    home = empty_home
    assert "compartment init" in home.run("search", "x", status=4).stderr
    assert home.json("status")["exists"] is False
    assert "--passphrase-stdin" in home.run("init", status=2).stderr
    home.init()
    home.run("get", "abcdef12", status=6)
    home.run("import", "missing.jsonl", status=2)
    assert "init" not in home.run("restore", "missing", status=4).stderr.splitlines()[-1]
    home.run("backup", "copy")
    assert "--force" in home.run("backup", "copy", status=12).stderr
    home.run("lock")
    assert home.json("recent", status=3)["error"]["code"] == "locked"
    home.unlock(passphrase="wrong", status=5)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("serach dogs", "did you mean `compartment search`?"),
        ("frobnicate", "`compartment --help`"),
        ("store Unsourced", "required: --source"),
        ("store Two words --source me", "needs quotes"),
        ("unlock --passphrase=hunter2", "no flag --passphrase"),
        ("secrets get", "`compartment secrets get --help`"),
    ],
)
def test_a_slip_on_the_command_line_is_an_error_like_any_other(empty_home, line, told):
    done = empty_home.run(*line.split(), "--json", status=2)
    assert json.loads(done.stdout)["error"]["code"] == "invalid"
    assert told in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_the_incumbents_vault_is_never_touched(empty_home):
    empty_home.vault.parent.mkdir()
    empty_home.vault.write_bytes(b"NUCV and so on")
    for command in (("init", "--passphrase-stdin"), ("unlock", "--passphrase-stdin"), ("search", "x"), ("status",)):
        assert "export" in empty_home.run(*command, stdin=PASSPHRASE, status=9).stderr
    assert empty_home.shim().failure("memory_recent").code == "foreign_vault"
    assert [(path.name, path.read_bytes()) for path in empty_home.vault.parent.iterdir()] == [
        ("memory.vault", b"NUCV and so on")
    ]


def test_a_file_that_is_no_vault_is_named_and_left_alone(empty_home):
    (empty_home.path / "notes.txt").write_text("Only some notes\n" * 100)
    assert "damaged" in empty_home.unlock("--vault", "notes.txt", status=8).stderr
    assert (empty_home.path / "notes.txt").read_text() == "Only some notes\n" * 100


def test_a_memorys_life_through_the_commands(shared_home, namespace):
    home, scoped = shared_home, ("--namespace", namespace)
    stored = home.json("--caller", "me", "store", "Otto plays the cello", "--source", "chat", "--tag", "music", *scoped)
    printed = home.run("search", "which", "instrument", "does", "Otto", "play", *scoped).stdout.split()[0]
    assert stored["id"].startswith(printed)
    assert {"author": "me", "tags": ["music"]}.items() <= home.json("get", printed).items()
    assert home.json("search", "cello", "--explain", *scoped)["results"][0]["explain"]
    assert "Otto plays the cello" in at_terminal(home, ["recent", *scoped])[1]
    assert home.json("forget", printed, "--shred") == {"id": stored["id"], "shredded": True}
    assert home.json("recent", *scoped)["results"] == []


def test_import_keeps_the_good_lines_and_names_the_bad(shared_home, namespace):
    good = {"text": "Otto moved to Graz", "source": "diary", "tags": ["move"], "discovered": "3 May 2024"}
    lines = [
        json.dumps(good | {"namespace": namespace}),
        "",
        "{broken",
        '{"text": ""}',
        '{"text":"x","expires":"2001-01-01"}',
    ]
    file = shared_home.path / f"{namespace}.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
    result = shared_home.json("import", file, status=2)
    assert (result["imported"], result["expired"], [fault["line"] for fault in result["errors"]]) == (1, 1, [3, 4])
    assert shared_home.json("import", file, status=2)["duplicates"] == 1
    (memory,) = shared_home.json("recent", "--namespace", namespace)["results"]
    assert (good | {"discovered": "2024-05-03"}).items() <= memory.items()
    assert "Importing" in at_terminal(shared_home, ["import", str(file)])[1]


def test_selftest_passes_and_leaves_no_trace(home):
    before = home.vault.read_bytes(), home.json("status")
    assert home.json("selftest") == {"passed": 5, "failed": 0, "failures": []}
    assert (home.vault.read_bytes(), home.json("status")) == before
    home.run("store", "The gate is green", "--source", "t")
    home.vault.write_bytes(before[0])  # the file is no longer the one that the daemon wrote
    assert home.json("selftest", status=8)["error"]["code"] == "replaced"
    home.unlock()
    assert [each["check"] for each in home.json("selftest", status=1)["failures"]] == ["vault"]


def test_every_command_has_help_and_every_operation_a_handler():
    assert all(name in build_parser("compartment").format_help() for name in COMMANDS)
    assert all(callable(handler_of(declared)) for declared in OPERATIONS.values())


def test_every_error_crosses_the_socket_as_itself():
    kinds = [CompartmentError]
    for kind in kinds:
        kinds += [each for each in kind.__subclasses__() if each.__module__ == kind.__module__]
        assert type(from_wire(kind("why").to_wire())) is kind
