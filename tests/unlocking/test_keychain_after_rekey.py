import sys

import pytest

from harness import PASSPHRASE
from tests.unlocking.test_keychain import keyring  # noqa: F401 (a fixture)


@pytest.mark.skipif(sys.platform != "linux", reason="it would use this machine's own keychain")
@pytest.mark.usefixtures("keyring")
def test_the_keychain_still_unlocks_after_a_new_keyfile_and_passphrase(empty_home):
    home = empty_home.init("--keychain")
    home.confirmed("2fa", "enable", "--keyfile", "usb.key")
    home.run("rekey", "--passphrase-stdin", "--new-passphrase-stdin", stdin=f"{PASSPHRASE}\nanother\n")
    home.kill()
    home.confirmed("2fa", "disable", passphrase="another")
    (home.path / "usb.key").unlink()
    home.kill()
    assert home.shim().store("The ferry leaves at nine")
