import pytest

from compartmentd.memory import packs
from custody.replicas import Replica


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    """An empty vault to copy. Mounting the starter facts into each copy would be most of these tests' time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packs, "mount_starter", lambda _: None)
        yield Replica.new(tmp_path_factory.mktemp("replicas") / "blank.vault")


@pytest.fixture
def vault(blank):
    return blank.copy()
