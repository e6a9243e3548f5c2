import plistlib
import subprocess
import sys

import pytest

from compartmentd.client.options import Options
from compartmentd.install import service
from compartmentd.system import desktop, programs


@pytest.mark.parametrize("name", ["panel", "tray", "menubar"])
def test_without_a_display_it_says_so(empty_home, name):
    pytest.importorskip("tkinter", reason="Tk is not installed")
    assert "needs a display" in empty_home.run(name, status=1).stderr


def test_without_tk_it_says_so_and_the_login_item_can_still_be_removed(empty_home):
    (empty_home.path / "_tkinter.py").write_text("raise ImportError('this Python has no Tk')")
    without_tk = {"PYTHONPATH": str(empty_home.path)}
    assert "python3-tk" in empty_home.run("panel", status=1, env=without_tk).stderr
    script = "from compartmentd.install import service; service.remove_login_item()"
    subprocess.run([sys.executable, "-c", script], env=empty_home.env | without_tk, check=True)


def test_the_login_item_comes_and_goes(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert (service.has_login_item(), service.remove_login_item()) == (False, False)
    service.add_login_item(Options("/vaults/work.vault"))
    assert desktop.login_item_path().is_relative_to(tmp_path)
    assert all(word in desktop.login_item_path().read_text() for word in (programs.executable(), "/vaults/work.vault"))
    assert (service.has_login_item(), service.remove_login_item(), service.has_login_item()) == (True, True, False)


def test_a_path_stays_one_word_in_either_kind_of_item():
    command = ["/opt/my apps/compartment", '/a "b" $HOME `id` 100%\\\nName=x']
    lines = desktop.desktop_entry(command, {"A": "b c"}).decode().splitlines()
    assert r'Exec="env" "A=b c" "/opt/my apps/compartment" "/a \\"b\\" \\$HOME \\`id\\` 100%%\\\\\nName=x"' in lines
    assert plistlib.loads(desktop.launch_agent(command, {}))["ProgramArguments"] == command
