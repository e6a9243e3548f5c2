import json

import pytest

from compartmentd.memory import reindexing
from compartmentd.memory.store import Store
from compartmentd.recall.model.runtime import BUNDLED
from compartmentd.vault import progress
from custody.replicas import featurizer


@pytest.fixture(scope="module")
def other_model(tmp_path_factory):
    """The bundled weights under another name and digest."""
    folder = tmp_path_factory.mktemp("model")
    for file in (BUNDLED / "encoder").iterdir():
        if file.name != "model.json":
            (folder / file.name).symlink_to(file)
    (folder / "model.json").write_text(json.dumps({"name": "other", "digest": "f" * 64}))
    return str(folder), reindexing.load_model(str(folder))


def labels(replica):
    return {record.features.partition(b"\0")[0].decode() for record in replica.store.vault.records() if record.features}


def test_a_new_model_covers_what_is_stored_meanwhile_and_stays_with_the_vault(vault, other_model, monkeypatch):
    folder, model = other_model
    vault.remember("Her dog is called Biscuit")
    late = ["The plane departs on Monday morning"]
    monkeypatch.setattr(progress, "STEP", 1)
    watching = progress.Progress(lambda *_: late and vault.remember(late.pop()))
    assert reindexing.reindex(vault.store, "user", model, folder, watching, re_embed=False) == 2
    vault.remember("He has a severe peanut allergy")
    assert (labels(vault), vault.store.vault.head.model, vault.problems()) == ({model.label}, folder, [])
    assert "plane" in vault.call("search", query="When do we fly?", top_k=1)["results"][0]["text"]

    Store(vault.store.vault, featurizer(), None)  # as on a machine that lacks the folder
    assert labels(vault) == {featurizer().label}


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
        reindexing.reindex(
            vault.store, "user", other_model[1], other_model[0], progress.Progress(report), re_embed=True
        )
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
