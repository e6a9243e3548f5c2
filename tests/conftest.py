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
    if report.skipped and FAIL_ON_SKIP:
        report.outcome = "failed"
    return report
