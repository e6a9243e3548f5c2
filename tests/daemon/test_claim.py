"""A vault has one daemon, whatever happens to its lock file and its socket, and by whatever name it is reached."""

import shutil
import signal
from pathlib import Path

import pytest

from harness import eventually, has_ended


def delete(lock):
    lock.unlink()


def replace(lock):
    lock.with_name("new").write_text("")
    lock.with_name("new").replace(lock)


def overwrite(lock):
    lock.write_text("/nowhere/else.sock\0")


def delete_with_the_socket(lock):
    shutil.rmtree(lock.parents[1] / "session")
    lock.unlink()


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize("mishap", [delete, replace, overwrite, delete_with_the_socket])
def test_a_lock_reaches_the_daemon_whose_lock_file_is_lost(home, mishap, elsewhere):
    shim = home.shim()
    shim.store("The gate is green")
    mishap(Path(f"{home.vault}.lock"))
    home.run("lock", env={"COMPARTMENT_SESSION_DIR": str(home.path / "other")} if elsewhere else {})
    assert len(home.daemons()) == 1
    assert shim.failure("memory_recent").code == "locked"


@pytest.mark.parametrize("mishap", [delete, delete_with_the_socket])
def test_stop_ends_the_daemon_whose_lock_file_is_lost(home, mishap):
    (daemon,) = home.daemons()
    mishap(Path(f"{home.vault}.lock"))
    assert "Stopped" in home.run("stop").stdout
    eventually(lambda: has_ended(daemon))


def test_a_daemon_takes_its_lock_file_again_at_the_next_read(home):
    shim, lock = home.shim(), Path(f"{home.vault}.lock")
    shim.store("The gate is green")
    named = lock.read_bytes()
    for mishap in (delete, replace, overwrite):
        mishap(lock)
        assert shim.recent() == ["The gate is green"]
        assert lock.read_bytes().startswith(named)
    home.run("lock")
    home.run(program="compartmentd", status=12)


def test_a_daemon_that_nobody_can_reach_answers_no_further_read(home):
    shim = home.shim()
    shim.store("The gate is green")
    next(home.path.glob("session/*.sock")).unlink()
    assert shim.failure("memory_recent").code == "locked"


def test_a_hard_link_leads_to_the_same_daemon(home):
    shim = home.shim()
    shim.store("The gate is green")
    (home.path / "link.vault").hardlink_to(home.vault)
    assert home.json("--vault", "link.vault", "status")["locked"] is False
    assert home.shim("--vault", "link.vault").recent() == ["The gate is green"]
    home.run("--vault", "link.vault", program="compartmentd", status=12)
    home.run("--vault", "link.vault", "lock")
    assert (shim.failure("memory_recent").code, len(home.daemons())) == ("locked", 1)


def test_two_names_that_share_the_lock_file_too_lead_to_the_same_daemon(home):
    """As two spellings do where the file system ignores letter case."""
    for suffix in ("", ".lock"):
        home.vault.with_name(f"MEMORY.vault{suffix}").hardlink_to(f"{home.vault}{suffix}")
    home.run("--vault", home.vault.with_name("MEMORY.vault"), "lock")
    assert (home.json("status")["locked"], len(home.daemons())) == (True, 1)


def test_clients_that_start_together_by_several_hard_links_start_one_daemon(home):
    home.kill()
    for number in range(4):
        (home.path / f"{number}.vault").hardlink_to(home.vault)
    shims = [home.shim("--vault", f"{number}.vault") for number in range(4)]
    for shim in shims:
        shim.send_call("memory_status")
    assert all(shim.read_call()["locked"] for shim in shims)
    assert len(home.daemons()) == 1


def test_a_suspended_daemon_is_reported_and_stop_ends_it(home):
    shim, (daemon,) = home.shim(), home.daemons()
    shim.store("The gate is green")
    daemon.send_signal(signal.SIGSTOP)
    refusal = home.run("status", status=10).stderr
    assert "suspended" in refusal and "compartmentctl stop" in refusal
    assert "suspended" in shim.failure("memory_recent").message
    home.run("stop", env={"COMPARTMENT_CHAT_TYPE": "group"}, status=7)
    assert "Stopped" in home.run("stop").stdout
    assert has_ended(daemon)
    home.unlock()
    assert shim.recent() == ["The gate is green"]
