"""Fill `compartmentd/bundled` with what the package carries and git does not. Also runs as a script."""

import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent
BUNDLED = ROOT / "compartmentd" / "bundled"
COPIED = ("systemd", "launchd", "plugins")


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        bundle()


def bundle() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.path.insert(0, str(ROOT))
    from models.build import build_models

    build_models(BUNDLED)
    _build_starter_pack(BUNDLED / "starter.pack")
    for name in COPIED:
        shutil.rmtree(BUNDLED / name, ignore_errors=True)
        if (ROOT / name).exists():
            shutil.copytree(ROOT / name, BUNDLED / name, ignore=shutil.ignore_patterns("__pycache__"))


def _build_starter_pack(target: Path) -> None:
    from compartmentd.memory import packs
    from compartmentd.recall.model.features import Featurizer, label_of
    from compartmentd.system.files import write_file
    from compartmentd.system.permissions import PUBLIC
    from packs.starter import facts

    rows = [(fact.text, fact.source, fact.tags) for fact in facts()]
    version = sha256(repr(rows).encode()).hexdigest()[:12]
    if target.exists():
        built = packs.decode_pack(target.read_bytes())
        if (built.version, built.label) == (version, label_of(None)):
            return
    write_file(target, packs.build_pack(packs.STARTER, version, rows, Featurizer()), mode=PUBLIC)


if __name__ == "__main__":
    bundle()
