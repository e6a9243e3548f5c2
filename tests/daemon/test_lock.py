"""What a lock shuts out, and what never leaves the daemon."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from compartmentd.errors import CompartmentError, WrongPassphrase
from compartmentd.memory.lock_state import delay_after
from compartmentd.vault.keyslots import Factors
from compartmentd.vault.vault import Vault
from harness import PASSPHRASE, eventually

SECRET = "The spare key is under the zygopetalum"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root to read a process that is not dumpable")


def test_a_lock_reaches_connected_clients_and_outlasts_the_passphrase_variable(home):
    variable = {"COMPARTMENT_PASSPHRASE": PASSPHRASE}
    home.kill()
    writer, reader = home.shim(env=variable), home.shim(env=variable)
    writer.store(SECRET)
    assert reader.search("spare key")[0] == SECRET
    writer.call("memory_lock")
    assert reader.failure("memory_search", query="spare key").code == "locked"
    assert writer.failure("memory_store", text="More", source="test").code == "locked"
    home.kill()
    assert reader.failure("memory_search", query="spare key").code == "locked"
    home.unlock()
    home.kill()
    assert reader.search("spare key")[0] == SECRET


def test_a_wrong_passphrase_or_a_mere_check_leaves_the_vault_locked(home):
    home.run("lock")
    home.unlock(passphrase="not it", status=5)
    home.unlock("--once")
    assert home.json("status")["locked"]
    refusal = home.shim().failure("memory_unlock", passphrase=PASSPHRASE)
    assert (refusal.code, "compartment unlock" in refusal.hint) == ("denied", True)


def test_a_passphrase_is_the_same_in_any_unicode_form_and_line_ending(empty_home):
    empty_home.confirmed("init", "--no-app", passphrase="m\u1eadt kh\u1ea9u \ufb01")
    empty_home.run("lock")
    empty_home.unlock(passphrase="\ufeffma\u0323\u0302t kha\u0302\u0309u fi\r")
    assert empty_home.json("status")["locked"] is False


def delays(home):
    """The waits that the daemon has imposed, as its log gives them."""
    (log,) = home.path.glob("session/*.log")
    return [int(seconds) for seconds in re.findall(r"is tried in (\d+) s", log.read_text())]


def test_repeated_wrong_passphrases_are_slowed_even_across_a_lock(home):
    assert [delay_after(wrong) for wrong in range(10)] == [0, 0, 0, 1, 2, 4, 8, 16, 30, 30]
    for _ in range(3):
        home.unlock(passphrase="not it", status=5)
    assert delays(home) == []
    home.run("lock")
    home.unlock(passphrase="not it", status=5)
    home.unlock()
    home.unlock(passphrase="not it", status=5)
    assert delays(home) == [1, 2]


def test_a_burst_of_guesses_is_slowed_and_holds_up_nobody_else(home):
    def guess():
        with home.client() as client, suppress(CompartmentError):
            client.call("verify", passphrase="not it")

    home.run("lock")
    with home.client() as client:
        for _ in range(3):
            with pytest.raises(WrongPassphrase):
                client.call("unlock", passphrase="not it")
    with ThreadPoolExecutor(7) as pool:
        guesses = [pool.submit(guess) for _ in range(7)]
        eventually(lambda: max(delays(home), default=0) >= 30)
        assert home.json("2fa", "status") == {"enabled": False}  # which needs the lock that `verify` takes
        assert not all(each.done() for each in guesses)
        home.kill()


def test_an_idle_vault_really_locks(home):
    shim = home.shim()
    shim.store(SECRET)
    home.configure(auto_lock_minutes=0.005)
    eventually(lambda: shim.call("memory_status")["locked"])
    assert "auto_lock_minutes" in shim.failure("memory_recent").message


def memory_of(pid):
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for start, end in re.findall(r"^(\w+)-(\w+) rw", Path(f"/proc/{pid}/maps").read_text(), re.MULTILINE):
            yield os.pread(memory.fileno(), int(end, 16) - int(start, 16), int(start, 16))


@needs_root
def test_after_a_lock_the_daemons_memory_holds_no_key_passphrase_or_text(home):
    home.kill()
    shim = home.shim(env={"COMPARTMENT_PASSPHRASE": PASSPHRASE})
    shim.store(SECRET)
    home.unlock()
    vault = Vault.open(home.vault, Factors(PASSPHRASE))
    master = vault.header.keyslots[0].unwrap(Factors(PASSPHRASE), vault.header.vault_id)
    needles = [b"zygopetalum", vault.keys.record_keys, vault.keys.audit, vault.keys.head, PASSPHRASE.encode(), master]
    vault.close()
    (daemon,) = home.daemons()

    def found():
        return {needle for region in memory_of(daemon.pid) for needle in needles if needle in region}

    assert found() >= set(needles[:4])
    shim.call("memory_lock")
    assert found() == set()
    home.unlock("--once")
    assert found() == set()


def test_no_file_holds_a_text_tag_namespace_or_query_in_the_clear(home):
    shim = home.shim()
    shim.store(SECRET, tags=["orchidaceae"], namespace="greenhouse", source="quiet-neighbour")
    shim.call("memory_link", subject="Ottoline", predicate="waters", object="plants")
    shim.search("where is the xylophone")
    shim.failure("memory_store", text="zygopetalum", source="test", expires="xylophone")
    needles = ("zygopetalum", "orchidaceae", "greenhouse", "quiet-neighbour", "Ottoline", "xylophone", PASSPHRASE)
    assert home.files_holding(*needles) == []
    home.run("lock")
    assert home.files_holding(*needles) == []
    assert [path for path in home.path.rglob("*") if path.stat().st_mode & 0o077] == []


def test_a_vault_replaced_under_the_daemon_is_locked_not_written(home):
    shim, older = home.shim(), home.vault.read_bytes()
    shim.store(SECRET)
    home.vault.write_bytes(older)
    assert shim.failure("memory_store", text="Into the wrong file", source="test").code == "replaced"
    assert shim.failure("memory_recent").code == "locked"
    assert home.vault.read_bytes() == older
    assert "restore --accept" in home.unlock().stderr
    assert shim.failure("memory_store", text="Still not", source="test").code == "read_only"


@pytest.mark.parametrize(("guard", "outcome"), [("refuse", 13), ("abort", -signal.SIGSYS)])
@pytest.mark.parametrize("attempt", ["socket(2, 1, 0)", "socket(10, 2, 0)", "syscall(425, 1, None)"])
def test_native_code_in_any_thread_cannot_make_an_internet_socket(guard, outcome, attempt):
    """The socket is only created; nothing is connected to."""
    script = f"""
import ctypes, os, socket, threading
from compartmentd.system import sandbox
libc, go = ctypes.CDLL(None, use_errno=True), threading.Event()
def attempt():
    go.wait()
    socket.socket(socket.AF_UNIX).close()
    os._exit(ctypes.get_errno() if libc.{attempt} < 0 else 0)
threading.Thread(target=attempt).start()
sandbox.keep_memory_private()
sandbox.shut_network({guard!r})
go.set()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == outcome


def test_a_whole_session_runs_under_assert_offline_and_it_tightens_a_running_daemon(home):
    (daemon,) = home.daemons()

    def filters():
        return int(re.search(r"Seccomp_filters:\s+(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[1])

    before = filters()
    assert home.json("status")["network_guard"] == "refuse"
    assert home.json("status", "--assert-offline")["network_guard"] == "abort"
    home.run("lock")
    home.unlock()
    (home.path / "in.jsonl").write_text('{"text": "Offline all along"}\n{"text": "And so is this"}\n')
    home.run("import", "in.jsonl")
    assert home.json("search", "offline all along", "--thorough")["results"][0]["text"] == "Offline all along"
    home.run("lock")
    assert (home.json("status")["network_guard"], filters()) == ("abort", before + 1)
    assert home.daemons() == [daemon]
