import base64
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from compartmentd.recall.model.features import label_of
from compartmentd.recall.model.reranker import reranker
from models.build import fetch
from models.graph import quantise_columns

FROZEN = json.loads(Path(__file__).with_name("frozen.json").read_bytes())


@pytest.mark.parametrize("case", FROZEN["encoder"], ids=range(4))
def test_the_encoder_agrees_with_the_reference_implementation(featurizer, case):
    tokens = featurizer.encoder.tokens(case["text"])
    assert tokens == case["tokens"][1:-1]
    ours = featurizer.encoder.encode([tokens])[0].vector.astype(float)
    theirs = np.frombuffer(base64.b64decode(case["vector"]), np.int8).astype(float)
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.99


@pytest.mark.parametrize("case", FROZEN["reranker"], ids=range(3))
def test_the_reranker_agrees_with_the_reference_implementation(case):
    pair = reranker().pair(*case["pair"])
    assert pair[0] == case["tokens"]
    assert reranker().logit(pair) == pytest.approx(case["logit"], abs=0.6)


def test_features_do_not_depend_on_the_batch(featurizer):
    texts = ["The kettle is in the left cupboard", "", "周五把发票寄给林会计", "word " * 300]
    assert featurizer.describe_many(texts) == [featurizer.describe(text) for text in texts]
    assert featurizer.describe_many([]) == []


def test_a_short_memory_has_small_features(featurizer):
    text = "Caroline attended a support group recently and found the stories that she heard inspiring."
    assert len(featurizer.describe(text)) <= 700


def test_features_of_another_shape_are_refused(featurizer):
    with pytest.raises(ValueError, match="not made by"):
        featurizer.unpack([featurizer.describe("cut short")[:-1]])


def test_the_label_needs_no_runtime(featurizer):
    code = "from compartmentd.recall.model.features import label_of; import sys\n"
    code += "print(label_of(None), 'onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [featurizer.label, "False"]
    assert len(featurizer.label) <= 12


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(ValueError, match=tmp_path.name):
        label_of(tmp_path)


def test_quantised_neighbours_cannot_saturate_16_bits():
    weights, _ = quantise_columns(np.random.default_rng(1).uniform(0.5, 1, (64, 8)).astype(np.float32))
    assert 255 * np.abs(weights[0::2].astype(int) + weights[1::2]).max() < 2**15


def test_a_checkpoint_with_the_wrong_digest_is_refused(tmp_path, monkeypatch):
    (tmp_path / "encoder").mkdir()
    (tmp_path / "encoder/config.json").write_text("{}")
    monkeypatch.setenv("COMPARTMENT_MODEL_DIR", str(tmp_path))
    with pytest.raises(ValueError, match="wrong SHA-256"):
        fetch("encoder")


def test_converting_an_unsuitable_model_says_why(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "t5"}')
    command = [sys.executable, "-m", "models", tmp_path, tmp_path / "out", "--pooling", "mean"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert (done.returncode, "t5 model" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert not (tmp_path / "out").exists()
