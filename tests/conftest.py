import os
import tempfile
import uuid

import pytest
from hypothesis import HealthCheck, settings

from harness import Home

KEPT = ("PATH", "LANG", "TMPDIR", "CI", "PYTEST_")
FAIL_ON_SKIP = bool(os.environ.get("FAIL_ON_SKIP"))

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def scratch_environment():
    """Code that runs in this process must not find the real home, or a client's overrides, either."""
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if not name.startswith(KEPT)]:
            patch.delenv(name)
        patch.setenv("HOME", scratch)
        patch.setenv("COMPARTMENT_SESSION_DIR", f"{scratch}/session")
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        yield


@pytest.fixture
def empty_home():
    """No vault yet."""
    with Home() as home:
        yield home


@pytest.fixture
def home(empty_home):
    """A new, unlocked vault."""
    return empty_home.init()


@pytest.fixture(scope="session")
def shared_home():
    """One unlocked vault for the tests that neither lock nor configure it, and keep to their own `namespace`."""
    with Home() as home:
        yield home.init()


@pytest.fixture
def shim(shared_home):
    opened = shared_home.shim()
    yield opened
    opened.close()


@pytest.fixture
def namespace():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return unskipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return unskipped((yield))


def unskipped(report):
    """CI installs every program that a test needs, so a skip there is a failure."""
    if report.skipped and FAIL_ON_SKIP and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    """An empty vault to copy. Adding the starter facts to each copy would be most of these tests' time."""
    from compartmentd.memory import packs
    from replicas import Replica

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packs, "add_starter", lambda _: None)
        yield Replica.new(tmp_path_factory.mktemp("replicas") / "blank.vault")


@pytest.fixture
def vault(blank):
    return blank.copy()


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
