"""Writes a model folder: the graph, the embedding tables, the vocabulary and a manifest."""

import hashlib
import json
from pathlib import Path

import numpy as np

from models.checkpoint import Checkpoint
from models.graph import Head, build_graph

# The word table is most of the wheel. A value still takes a byte, but fewer levels deflate better.
WORD_PEAK = 24


def convert_encoder(source: Path, target: Path, name: str, head: Head, tuning: Path | None = None) -> None:
    _convert(Checkpoint(source, tuning), target, name, head, "sentencepiece.bpe.model")


def convert_reranker(source: Path, target: Path, name: str) -> None:
    _convert(Checkpoint(source), target, name, "score", "vocab.txt")


def _convert(checkpoint: Checkpoint, target: Path, name: str, head: Head, vocabulary: str) -> None:
    graph = build_graph(checkpoint, head)
    pieces = (checkpoint.folder / vocabulary).read_bytes()
    target.mkdir(parents=True, exist_ok=True)
    (target / vocabulary).write_bytes(pieces)
    (target / "model.onnx").write_bytes(graph.SerializeToString())

    words = checkpoint["embeddings.word_embeddings.weight"]
    scales = np.maximum(np.abs(words).max(axis=1, keepdims=True), 1e-12) / WORD_PEAK
    words /= scales
    np.save(target / "words.npy", np.rint(words, out=words).astype(np.int8))
    np.save(target / "scales.npy", scales.astype(np.float16))
    np.save(target / "positions.npy", checkpoint.positions.astype(np.float16))
    np.save(target / "segments.npy", checkpoint["embeddings.token_type_embeddings.weight"])

    digest = hashlib.sha256()
    for file in (vocabulary, "model.onnx", "words.npy"):
        digest.update((target / file).read_bytes())
    (target / "model.json").write_text(json.dumps({"name": name, "digest": digest.hexdigest()}, indent=2) + "\n")
