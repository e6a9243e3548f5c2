"""Convert another sentence encoder, for `compartment reindex --model OUT`."""

import argparse
import json
from pathlib import Path

import numpy as np

from compartmentd.recall.model.encoder import Encoder
from compartmentd.recall.model.runtime import BUNDLED
from models.convert import convert_encoder
from models.graph import Head

POOLING: dict[str, Head] = {"pooling_mode_cls_token": "first", "pooling_mode_mean_tokens": "mean"}
UNRELATED = (
    "The ferry leaves at noon",
    "Tomatoes need full sun",
    "The build fails on old compilers",
    "Her grandfather was a carpenter",
    "Interest rates rose last quarter",
    "The choir rehearses in the basement",
    "Owls hunt at night",
    "This jacket is waterproof",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models", description=__doc__)
    parser.add_argument("source", type=Path, help="holds config.json, model.safetensors and sentencepiece.bpe.model")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--pooling", choices=POOLING.values(), help="default: as 1_Pooling/config.json says")
    parser.add_argument("--name", help="shown by `compartment status`; default: the source folder's name")
    options = parser.parse_args()
    if options.out.exists() and not (options.out.is_dir() and not any(options.out.iterdir())):
        parser.error(f"{options.out} exists already")
    try:
        head = options.pooling or _declared_pooling(options.source)
        convert_encoder(options.source, options.out, options.name or options.source.resolve().name, head)
        manifest = json.loads((options.out / "model.json").read_bytes())
        manifest["distance_scale"] = _usual_distance(BUNDLED / "encoder") / _usual_distance(options.out)
    except (OSError, ValueError) as error:
        parser.exit(1, f"cannot convert {options.source}: {error}\n")
    (options.out / "model.json").write_text(json.dumps(manifest, indent=2) + "\n")
    print(f"Converted. To use it: compartment reindex --model {options.out}")


def _declared_pooling(source: Path) -> Head:
    file = source / "1_Pooling/config.json"
    declared = json.loads(file.read_bytes()) if file.exists() else {}
    for key, head in POOLING.items():
        if declared.get(key):
            return head
    raise ValueError(f"{file} names neither first-token nor mean pooling; pass --pooling")


def _usual_distance(folder: Path) -> float:
    """The mean cosine distance between sentences that have nothing in common."""
    encoder = Encoder(folder)
    vectors = np.array([each.vector for each in encoder.encode([*map(encoder.tokens, UNRELATED)])], np.float64)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return float(1 - (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())


if __name__ == "__main__":
    main()
