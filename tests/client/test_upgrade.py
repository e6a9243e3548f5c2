"""The package is replaced while its daemon runs."""

import shutil
from pathlib import Path

import pytest

import compartmentd

PACKAGE = Path(compartmentd.__file__).parent


@pytest.fixture
def upgrade(empty_home):
    """Starts a daemon of an earlier version, which has one handler's file under another name. Call it to upgrade."""
    installed = empty_home.path / "site/compartmentd"
    empty_home.env["PYTHONPATH"] = str(installed.parent)

    def install():
        shutil.copytree(PACKAGE, installed, ignore=shutil.ignore_patterns("bundled", "static"))
        (installed / "bundled").symlink_to(PACKAGE / "bundled")

    install()
    (installed / "version.py").write_text('__version__ = "0.0.1"')
    (installed / "handlers/control.py").rename(installed / "handlers/earlier.py")
    loader = installed / "handlers/request.py"
    loader.write_text(loader.read_text().replace("{declared.area}", "{declared.area.replace('control', 'earlier')}"))
    empty_home.init().shim().store("The gate is green")
    return lambda: (shutil.rmtree(installed), install())


def test_an_unlocked_daemon_serves_on_and_is_the_new_one_after_a_lock(empty_home, upgrade):
    upgrade()
    before = empty_home.json("status")
    assert (before["version"], before["locked"]) == ("0.0.1", False)
    empty_home.run("lock")
    empty_home.unlock()
    after = empty_home.json("status")
    assert (after["version"], after["pid"]) == (compartmentd.__version__, before["pid"])
    assert empty_home.shim().recent() == ["The gate is green"]


def test_a_locked_daemon_that_has_lost_its_code_gives_way(empty_home, upgrade):
    empty_home.run("lock")
    upgrade()
    empty_home.unlock()
    assert empty_home.json("status")["version"] == compartmentd.__version__
    assert (empty_home.shim().recent(), len(empty_home.daemons())) == (["The gate is green"], 1)
