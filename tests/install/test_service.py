"""`service`, against a stand-in for systemctl and launchctl that records what it is asked."""

import plistlib
import sys

import pytest

from compartmentd.client.options import Options
from compartmentd.install import service
from compartmentd.system import services
from harness import BIN

UNIT = ".config/systemd/user/compartmentd.service"


@pytest.fixture
def user(user, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    return user.init()


def asked(user):
    return (user.path / "asked").read_text()


def test_installing_leaves_an_unlocked_daemon_alone(user):
    assert not service.install(Options(str(user.vault)))
    assert f'ExecStart="{BIN}/compartmentd" "--vault" "{user.vault}"' in (user.path / UNIT).read_text()
    assert "--user enable compartmentd.service" in asked(user)
    assert "start" not in asked(user)
    assert not user.json("status")["locked"]

    user.kill()
    assert service.install(Options(str(user.vault)))
    assert "--user start compartmentd.service" in asked(user)
    assert service.uninstall(str(user.vault))
    assert "--user disable --now compartmentd.service" in asked(user)
    assert not (user.path / UNIT).exists()
    assert not service.uninstall(str(user.vault))


@pytest.mark.parametrize("refused", ["show-environment print", "enable"])
def test_an_install_that_fails_leaves_no_unit(user, refused):
    user.run("service", "install", env={"REFUSED": refused}, status=1)
    assert not user.json("service", "status")["installed"]


def test_a_password_manager_is_not_cut_off_from_the_network(user):
    service.install(Options(str(user.vault), assert_offline=True))
    assert "RestrictAddressFamilies=AF_UNIX" in (user.path / UNIT).read_text()
    user.configure(passphrase={"source": "exec", "provider": "op", "id": "vault"})
    assert not service.status(str(user.vault)).current
    service.install(Options(str(user.vault)))
    unit = (user.path / UNIT).read_text()
    assert "RestrictAddressFamilies" not in unit
    assert "LimitCORE=0" in unit
    assert "WantedBy" in unit


def test_the_launchd_agent_is_loaded_and_unloaded(user, monkeypatch):
    user.kill()
    monkeypatch.setattr(sys, "platform", "darwin")
    service.install(Options(str(user.vault), keyfile="~/key"))
    path = user.path / "Library/LaunchAgents/compartmentd.plist"
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [
        f"{BIN}/compartmentd",
        "--vault",
        str(user.vault),
        "--keyfile",
        f"{user.path}/key",
    ]
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    assert asked(user).endswith(f" {path}\n")
    assert service.status(str(user.vault)).current
    service.uninstall(str(user.vault))
    assert asked(user).splitlines()[-1].startswith("bootout gui/")
    assert not path.exists()


def test_a_path_stays_one_word_in_the_unit():
    unit = services.systemd_unit(["/d", "--vault", '/a b/100%/$HOME/"x"\nUser=root'], {}, confined=True).decode()
    assert r'"--vault" "/a b/100%%/$$HOME/\"x\"\nUser=root"' in unit


def test_installing_again_keeps_the_keyfile_and_the_offline_flag(user):
    service.install(Options(str(user.vault), keyfile="/media/key", assert_offline=True))
    service.install(Options(str(user.vault)))
    assert '"--keyfile" "/media/key" "--assert-offline"' in (user.path / UNIT).read_text()


def test_a_units_command_is_read_back_as_it_was_written():
    flags = ["--keyfile", '/media/100% "$my" <clé> \\ $$']
    assert (
        services.systemd_command(services.systemd_unit(["/d", "--vault", "/v", *flags], {}, confined=True))[3:] == flags
    )
    assert services.launchd_command(services.launchd_agent("/v", ["/d", "--vault", "/v", *flags], {}))[3:] == flags
    assert services.systemd_command(b"\xff") == services.launchd_command(b"<?xml broken") == []
