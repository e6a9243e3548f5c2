"""One daemon, many clients, and every way that either can end."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from compartmentd.errors import CompartmentError, ProtocolMismatch
from compartmentd.protocol import frames
from harness import BIN, PASSPHRASE, dial, eventually, has_ended

STATUS = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"memory_status"}}\n'


def test_eight_shims_pipeline_their_stores_and_all_survive_a_restart(home):
    shims = [home.shim() for _ in range(8)]
    for number in range(50):
        for agent, shim in enumerate(shims):
            shim.send_call("memory_store", text=f"Agent {agent} saw crate {number}", source="test")
    stored = {shim.read_call()["id"] for shim in shims for _ in range(50)}
    home.restart()
    assert {memory["id"] for memory in home.json("recent", "--limit", 1000)["results"]} == stored
    assert len(stored) == 400


def test_sigkill_during_concurrent_writes_loses_nothing_acknowledged(home):
    acknowledged = []

    def write(agent):
        with home.client(owner=False) as client, pytest.raises(CompartmentError):
            for number in range(10**6):
                acknowledged.append(client.call("store", text=f"{agent} wrote {number}", source="test")["id"])

    writers = [threading.Thread(target=write, args=(agent,)) for agent in range(4)]
    for writer in writers:
        writer.start()
    eventually(lambda: len(acknowledged) > 100)
    home.kill()
    for writer in writers:
        writer.join()
    home.unlock()
    assert {memory["id"] for memory in home.json("recent", "--limit", 10_000)["results"]} >= set(acknowledged)
    assert home.json("status")["audit"]["ok"]


def test_a_write_that_is_sent_again_is_applied_once_even_across_a_restart(home):
    def send(operation, token, resent, **arguments):
        connection, reader, _ = dial(home)
        with connection:
            connection.sendall(frames.encode([operation, arguments, token, resent]))
            return frames.receive(reader.read)

    first = send("store", b"a" * 16, False, text="Said once", source="test")
    home.restart()
    assert send("store", b"a" * 16, True, text="Said once", source="test") == first
    forgotten = send("forget", b"b" * 16, False, record_id=first[1]["id"])
    assert send("forget", b"b" * 16, True, record_id=first[1]["id"]) == forgotten
    assert send("store", b"a" * 16, True, text="Said once", source="test") == first
    assert home.json("recent")["results"] == []


def test_twelve_shims_start_one_daemon_by_any_path_and_session_dir(home):
    home.kill()
    (home.path / "alias").symlink_to(home.vault)
    elsewhere = {"COMPARTMENT_SESSION_DIR": str(home.path / ("long-" * 30))}
    shims = [home.shim() if n % 2 else home.shim("--vault", "alias", env=elsewhere) for n in range(12)]
    for shim in shims:
        shim.send_call("memory_status")
    assert all(shim.read_call()["locked"] for shim in shims)
    assert len(home.daemons()) == 1


def test_a_session_dir_longer_than_a_socket_path_works(empty_home):
    empty_home.env["COMPARTMENT_SESSION_DIR"] = str(empty_home.path / ("long-" * 30))
    shim = empty_home.init().shim()
    assert shim.get(shim.store("It still works"))["text"] == "It still works"
    assert os.stat(empty_home.env["COMPARTMENT_SESSION_DIR"]).st_mode & 0o777 == 0o700


def test_a_copied_folder_does_not_reach_the_originals_daemon(home):
    subprocess.run(["cp", "-r", home.vault.parent, home.path / "copy"], check=True)
    home.run("--vault", "copy/memory.vault", "recent", status=3)
    assert len(home.daemons()) == 2


def test_the_daemon_holds_none_of_its_starters_output_environment_or_group(home):
    home.kill()
    environment = home.env | {"COMPARTMENT_PASSPHRASE": PASSPHRASE, "SOME_API_KEY": "not for the daemon"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    shim = subprocess.Popen([BIN / "compartment", "serve"], env=environment, start_new_session=True, **pipes)
    answer, _ = shim.communicate(STATUS, timeout=60)
    assert b'\\"locked\\":false' in answer
    (daemon,) = home.daemons()
    assert os.getpgid(daemon.pid) != shim.pid
    if os.geteuid() == 0:  # nobody else may look into a process that is not dumpable
        assert not {"COMPARTMENT_PASSPHRASE", "SOME_API_KEY"} & set(daemon.environ())
        assert daemon.cwd() == "/"


def test_after_sigkill_the_next_call_recovers_and_says_locked(home):
    shim = home.shim()
    shim.store("Before the crash")
    home.kill()
    refusal = shim.failure("memory_recent")
    assert (refusal.code, "compartment unlock" in refusal.hint) == ("locked", True)
    home.unlock()
    assert shim.recent() == ["Before the crash"]


def test_only_another_protocol_is_refused_and_it_can_still_stop_the_daemon(home):
    assert dial(home, version="99.0")[2][0] == frames.OK
    _, _, (kind, error) = dial(home, protocol=frames.PROTOCOL + 1)
    assert (kind, error["code"], "compartmentctl stop" in error["hint"]) == (frames.FAILED, ProtocolMismatch.code, True)
    assert home.json("status")["locked"] is False
    connection, reader, _ = dial(home, protocol=frames.PROTOCOL + 1, stopping=True, agent=False)
    connection.sendall(frames.encode(["stop", {}, bytes(16)]))
    assert frames.receive(reader.read) == [frames.OK, {"running": False}]


def test_short_clients_leave_no_shim_descriptor_or_memory_behind(home):
    (daemon,) = home.daemons()

    def come_and_go(count):
        for number in range(count):
            shim = home.shim()
            shim.search(f"anything {number}")
            shim.process.terminate() if number % 2 else shim.process.stdin.close()
            shim.process.wait(30)

    come_and_go(10)
    threads, resident = daemon.num_threads(), daemon.memory_info().rss
    come_and_go(90)
    eventually(lambda: daemon.num_threads() <= threads + 1)
    assert daemon.memory_info().rss < resident + (8 << 20)
    assert "FDSize:\t64\n" in Path(f"/proc/{daemon.pid}/status").read_text()  # the table never had to grow


def test_a_shim_exits_when_its_parent_dies_though_its_input_stays_open(empty_home):
    reader, writer = os.pipe()
    script = "import subprocess, time; print(subprocess.Popen(['compartment', 'serve']).pid); time.sleep(60)"
    parent = subprocess.Popen([sys.executable, "-uc", script], stdin=reader, stdout=subprocess.PIPE, env=empty_home.env)
    shim = psutil.Process(int(parent.stdout.readline()))
    os.write(writer, STATUS)
    assert b"locked" in parent.stdout.readline()
    parent.kill()
    parent.wait()
    eventually(lambda: has_ended(shim))
    os.close(reader)
    os.close(writer)


def test_an_unread_socket_or_half_a_frame_stalls_nobody_and_no_lock(home):
    deaf, _, _ = dial(home, agent=False)
    deaf.sendall(frames.encode(["recent", {"limit": 5000, "include_seeded": True}, bytes(16)]) * 20)
    silent, _, _ = dial(home)
    silent.sendall(b"\0\0\1\0half")
    shim = home.shim()
    shim.store("Others go on")
    assert shim.search("Others go on")[0] == "Others go on"
    assert shim.call("memory_lock") == {"locked": True}


def test_an_oversized_or_malformed_frame_is_refused_before_it_is_read(shared_home):
    for frame, cause in (
        ((3 << 20).to_bytes(4), "limit"),
        (b"\0\0\0\1\xc1", "msgpack"),
        (frames.encode(7), "malformed"),
    ):
        connection, reader, _ = dial(shared_home)
        with connection:
            connection.sendall(frame)
            kind, error = frames.receive(reader.read)
        assert (kind, cause in error["message"]) == (frames.FAILED, True)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root to be another user")
def test_another_user_is_turned_away(shared_home):
    path = Path(f"{shared_home.vault}.lock").read_text().partition("\0")[0]
    hello = frames.encode({"protocol": frames.PROTOCOL, "vault": bytes(shared_home.vault)})
    # Its file-system uid stays root's, so only the daemon's own check stands in the way.
    script = f"""
import ctypes, os, socket
os.seteuid(65534); ctypes.CDLL(None).setfsuid(0)
folder = socket.socket(socket.AF_UNIX); folder.connect({path!r})
try:
    folder.sendall({hello!r}); print(len(folder.recv(100)))
except ConnectionError:
    print(0)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b"0\n"


def test_the_foreground_daemon_is_alone_and_stops_cleanly_on_sigterm(home):
    home.run(program="compartmentd", status=12)
    home.run("stop", program="compartmentctl")
    daemon = subprocess.Popen([BIN / "compartmentd"], env=home.env | {"COMPARTMENT_PASSPHRASE": PASSPHRASE})
    eventually(lambda: home.json("status", program="compartmentctl")["running"])
    home.run("store", "Kept through a stop", "--source", "test")
    daemon.send_signal(signal.SIGTERM)
    assert daemon.wait(30) == 0
    assert list(home.path.rglob("*.sock")) == []
    assert home.json("status")["running"] is False
    assert "wrong passphrase" in home.run(program="compartmentd", env={"COMPARTMENT_PASSPHRASE": "x"}, status=5).stderr
