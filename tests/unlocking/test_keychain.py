"""With a real Secret Service, on a bus of the test's own."""

import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from harness import PASSPHRASE, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it would use this machine's own keychain")
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={}/bus</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


@pytest.fixture
def keyring(empty_home):
    if not all(map(shutil.which, ("dbus-daemon", "gnome-keyring-daemon", "secret-tool"))):
        pytest.skip("it needs Debian's dbus, gnome-keyring and libsecret-tools")
    home = empty_home
    (home.path / "bus.conf").write_text(BUS_CONFIG.format(home.path))
    home.env |= {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={home.path}/bus", "XDG_RUNTIME_DIR": str(home.path)}
    with ExitStack() as started:

        def start(*command):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = started.enter_context(subprocess.Popen(command, env=home.env, stdin=subprocess.PIPE, **quiet))
            started.callback(process.kill)
            return process

        start("dbus-daemon", "--nofork", f"--config-file={home.path}/bus.conf")
        eventually((home.path / "bus").exists)
        service = start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
        service.stdin.write(b"the login password")
        service.stdin.close()
        service.env = dict(home.env)
        eventually(lambda: look_up(service).stderr == "")
        yield service


def look_up(service):
    command = ["secret-tool", "lookup", "service", "compartmentd"]
    return subprocess.run(command, env=service.env, capture_output=True, text=True)


def test_the_keychain_unlocks_at_start_until_an_explicit_lock(empty_home, keyring):
    home = empty_home.init("--keychain")
    assert PASSPHRASE in look_up(keyring).stdout
    assert home.files_holding(PASSPHRASE) == []
    home.kill()
    del home.env["DBUS_SESSION_BUS_ADDRESS"], home.env["XDG_RUNTIME_DIR"]  # as an MCP client does
    shim = home.shim()
    shim.store("The ferry leaves at nine")
    assert shim.call("memory_lock") == {"locked": True}
    assert look_up(keyring).stdout == ""
    home.unlock()
    home.kill()
    assert shim.failure("memory_recent").code == "locked"


def test_a_keychain_that_hangs_does_not_hold_up_a_lock(empty_home, keyring):
    home = empty_home.init()
    home.confirmed("unlock", "--keychain", passphrase="wrong", status=5)
    assert look_up(keyring).stdout == ""
    home.unlock("--keychain")
    keyring.send_signal(signal.SIGSTOP)
    assert "could not be deleted" in home.run("lock").stderr
    keyring.send_signal(signal.SIGCONT)
    home.unlock()
    home.kill()
    assert home.shim().failure("memory_recent").code == "locked"
    home.run("lock")
    assert look_up(keyring).stdout == ""


def test_without_a_keychain_no_other_back_end_stands_in(empty_home):
    elsewhere = {"PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
    refusal = empty_home.confirmed("init", "--keychain", "--no-app", env=elsewhere, status=1)
    assert "keychain cannot be used" in refusal.stderr
    assert not empty_home.vault.exists()
