"""Fetches the bundled models, checks their digests and converts them, once per version of this package's code."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from huggingface_hub import hf_hub_download

from models.convert import convert_encoder, convert_reranker

HERE = Path(__file__).parent
TUNING = HERE / "tuning.npz"


@dataclass(frozen=True)
class Source:
    repository: str
    revision: str
    author: str
    digests: dict[str, str]
    convert: Callable[[Path, Path, str], None]


SOURCES = {
    "encoder": Source(
        "ibm-granite/granite-embedding-107m-multilingual",
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        "IBM",
        {
            "config.json": "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
            "model.safetensors": "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
            "sentencepiece.bpe.model": "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
        },
        partial(convert_encoder, head="first", tuning=TUNING),
    ),
    "reranker": Source(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        "the Sentence Transformers project",
        {
            "config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
            "vocab.txt": "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
        },
        convert_reranker,
    ),
}


def build_models(target: Path) -> None:
    """Write `target/encoder` and `target/reranker`."""
    recipe = hashlib.sha256(b"".join(file.read_bytes() for file in (*sorted(HERE.glob("*.py")), TUNING))).hexdigest()[
        :16
    ]
    cache = _cache_folder() / recipe
    cache.mkdir(parents=True, exist_ok=True)
    for role, source in SOURCES.items():
        if not (cache / role).exists():
            # Renamed in when whole, so that an interrupted build leaves nothing that looks finished.
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                source.convert(fetch(role), Path(scratch, role), source.repository)
                _write_notice(source, Path(scratch, role))
                Path(scratch, role).rename(cache / role)
        # Unlinked, not overwritten: a running daemon has the old files mapped.
        shutil.rmtree(target / role, ignore_errors=True)
        shutil.copytree(cache / role, target / role)


def fetch(role: str) -> Path:
    """The checked checkpoint folder: `$COMPARTMENT_MODEL_DIR/<role>` if that is set, else from Hugging Face."""
    source = SOURCES[role]
    local = os.environ.get("COMPARTMENT_MODEL_DIR")
    for name, expected in source.digests.items():
        path = (
            Path(local, role, name)
            if local
            else Path(hf_hub_download(source.repository, name, revision=source.revision))
        )
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                raise ValueError(f"{path} is not the {name} of {source.repository} at {source.revision}: wrong SHA-256")
    return path.parent


def _cache_folder() -> Path:
    default = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or default) / "compartment/models"


def _write_notice(source: Source, folder: Path) -> None:
    shutil.copyfile(HERE.parent / "LICENSE", folder / "LICENSE")
    (folder / "NOTICE").write_text(
        f"{source.repository}, revision {source.revision}, by {source.author}.\n"
        "Licensed under the Apache License 2.0 (see LICENSE).\n"
        "Changed for Compartment: converted to ONNX with its weights quantised, and the encoder tuned further.\n"
    )
