import json
import shutil
from contextlib import closing

import pytest

from compartmentd.recall.model.features import load_model
from compartmentd.recall.model.runtime import BUNDLED
from compartmentd.vault import progress
from compartmentd.vault.keyslots import Factors
from compartmentd.vault.vault import Vault
from harness import PASSPHRASE
from replicas import featurizer


@pytest.fixture(scope="module")
def other_model(tmp_path_factory):
    """The bundled weights under another name and digest."""
    folder = tmp_path_factory.mktemp("model")
    for file in (BUNDLED / "encoder").iterdir():
        if file.name != "model.json":
            (folder / file.name).symlink_to(file)
    (folder / "model.json").write_text(json.dumps({"name": "other", "digest": "f" * 64}))
    return str(folder), load_model(str(folder))


def labels(replica):
    return {record.features.partition(b"\0")[0].decode() for record in replica.store.vault.records() if record.features}


def test_a_new_model_covers_what_is_stored_meanwhile_and_stays_with_the_vault(vault, other_model, monkeypatch):
    folder, model = other_model
    vault.remember("Her dog is called Biscuit")
    late = ["The plane departs on Monday morning"]
    monkeypatch.setattr(progress, "STEP", 1)
    watching = progress.Progress(lambda *_: late and vault.remember(late.pop()))
    assert vault.store.reindex("user", model, folder, watching, re_embed=False) == 2
    vault.remember("He has a severe peanut allergy")
    assert (labels(vault), vault.store.vault.head.model, vault.problems()) == ({model.label}, folder, [])
    assert "plane" in vault.call("search", query="When do we fly?", top_k=1)["results"][0]["text"]


def test_a_vault_whose_model_has_gone_opens_with_the_bundled_one(home, other_model):
    folder = shutil.copytree(other_model[0], home.path / "model", symlinks=True)
    home.shim().store("The plane departs on Monday morning")
    bundled = home.json("status")["model"]
    home.run("reindex", "--model", folder)
    home.restart()
    assert home.json("status")["model"] == "other"
    shutil.rmtree(folder)
    home.restart()
    assert home.json("status")["model"] == bundled != "other"
    assert home.shim().search("When do we fly?", top_k=1) == ["The plane departs on Monday morning"]
    home.run("stop")
    with closing(Vault.open(home.vault, Factors(PASSPHRASE))) as vault:
        assert {record.features.partition(b"\0")[0].decode() for record in vault.records()} == {featurizer().label}


@pytest.mark.parametrize("reports", range(6))
def test_an_interrupted_reindex_changes_nothing(vault, other_model, monkeypatch, reports):
    for text in ("Her dog is called Biscuit", "The gate is green", "The door is blue"):
        vault.remember(text)
    before, allowed = vault.path.read_bytes(), iter(range(reports))
    monkeypatch.setattr(progress, "STEP", 1)

    def report(*_):
        if next(allowed, None) is None:
            raise ConnectionError

    with pytest.raises(ConnectionError):
        vault.store.reindex("user", other_model[1], other_model[0], progress.Progress(report), re_embed=True)
    assert vault.path.read_bytes() == before
    vault.remember("The roof is red")
    assert (labels(vault), len(vault.content())) == ({featurizer().label}, 4)


def test_a_folder_that_is_no_model_is_refused(shared_home, tmp_path):
    assert "model" in shared_home.run("reindex", "--model", tmp_path, status=2).stderr
    for file in (BUNDLED / "encoder").iterdir():
        if file.name != "model.onnx":
            (tmp_path / file.name).symlink_to(file)
    (tmp_path / "model.onnx").write_text("not a graph")
    assert "model" in shared_home.run("reindex", "--model", tmp_path, status=2).stderr
