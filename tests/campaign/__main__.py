"""python -m tests.campaign PART [options]"""

import argparse
import json
import os
import tempfile
from importlib import import_module
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description="The durability campaign.")
    parts = parser.add_subparsers(dest="part", required=True)

    def part(name: str, summary: str) -> argparse.ArgumentParser:
        added = parts.add_parser(name, help=summary)
        added.add_argument("--seed", type=int, default=1)
        return added

    kills = part("kills", "SIGKILL the daemon in the middle of its work")
    kills.add_argument("--count", type=int, default=500)
    kills.add_argument("--only", nargs="+", metavar="OPERATION")
    kills.add_argument("--warm", action="store_true", help="fork each daemon from a process that has the model loaded")
    damage = part("damage", "flip bits, cut the file, swap and delete rows")
    damage.add_argument("--count", type=int, default=5000)
    damage.add_argument("--through-commands", action="store_true", help="use the real commands and daemon")
    faults = part("faults", "fail each write and sync in turn; needs a C compiler")
    faults.add_argument("--only", nargs="+", metavar="OPERATION")
    part("full_disk", "work on a small tmpfs until it is full; needs root")
    fuzz = part("fuzz", "fuzz one parser; needs atheris")
    fuzz.add_argument("name", choices=("frames", "shim", "header", "packs", "imports"))
    fuzz.add_argument("folder", type=Path, help="for the corpus, and any input that fails")
    fuzz.add_argument("--seconds", type=int, default=600)

    options = vars(parser.parse_args())
    # libFuzzer exits without cleaning up, so its scratch home goes into its folder.
    if folder := options.get("folder"):
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as home:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=home, COMPARTMENT_SESSION_DIR=f"{home}/session", ORT_DISABLE_TELEMETRY="1")
        outcomes = import_module(f"tests.campaign.{options.pop('part')}").run(**options)
    print(json.dumps(dict(sorted(outcomes.items())), indent=2))


if __name__ == "__main__":
    main()
