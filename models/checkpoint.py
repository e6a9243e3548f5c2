"""Reads a BERT-shaped checkpoint in the Hugging Face layout, without PyTorch."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

FLOATS = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}


class Checkpoint:
    def __init__(self, folder: Path, tuning: Path | None = None) -> None:
        """`tuning` holds what `fitting.tune_encoder` adds to the weights, and its heads."""
        self.folder = folder
        self.tuning = {name: each.astype(np.float32) for name, each in np.load(tuning).items()} if tuning else {}
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        kind = (self.config.get("model_type"), self.config.get("hidden_act"))
        if kind not in {("bert", "gelu"), ("xlm-roberta", "gelu")}:
            raise ValueError(f"it is a {kind[0]} model with {kind[1]}; only bert and xlm-roberta with gelu fit")
        content = np.memmap(folder / "model.safetensors", mode="r")
        body = 8 + int.from_bytes(content[:8].tobytes(), "little")
        self._body = content[body:]
        self._tensors = {
            name.removeprefix("bert.").removeprefix("roberta."): tensor
            for name, tensor in json.loads(content[8:body].tobytes()).items()
        }

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self._tensors:
            raise ValueError(f"{self.folder}/model.safetensors has no tensor {name}")
        tensor = self._tensors[name]
        raw = self._body[slice(*tensor["data_offsets"])]
        values = np.array(raw.view(FLOATS[tensor["dtype"]]), dtype=np.float32).reshape(tensor["shape"])
        if (up := self.tuning.get(name.replace(".weight", ".up"))) is not None:
            # A float32 product would differ with the processor, and so would the model's digest.
            values += (up.astype(np.float64) @ self.tuning[name.replace(".weight", ".down")]).astype(np.float32)
        return values

    @property
    def positions(self) -> NDArray[np.float32]:
        """Position vectors from the first token on: RoBERTa starts counting after its padding id."""
        offset = self.config["pad_token_id"] + 1 if self.config["model_type"] == "xlm-roberta" else 0
        return self["embeddings.position_embeddings.weight"][offset:]
