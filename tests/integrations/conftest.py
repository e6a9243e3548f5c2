import pytest

MANAGER = """#!/bin/sh
echo "$*" >> "$HOME/asked"
for word in $REFUSED; do case " $* " in *" $word "*) echo "refused" >&2; exit 1;; esac; done
"""


@pytest.fixture
def managed_home(empty_home):
    """A home whose systemctl and launchctl are stand-ins, so that no test reaches this machine's service manager."""
    folder = empty_home.path / "bin"
    folder.mkdir()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(MANAGER)
        (folder / name).chmod(0o755)
    empty_home.env["PATH"] = f"{folder}:{empty_home.env['PATH']}"
    return empty_home


@pytest.fixture
def user(managed_home, monkeypatch):
    """Such a home, which this process lives in too."""
    for name, value in managed_home.env.items():
        monkeypatch.setenv(name, value)
    return managed_home
