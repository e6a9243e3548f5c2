"""Use a vault on a small tmpfs that is full, as a user would."""

import subprocess
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

from compartmentd.errors import StorageFailed
from tests.campaign.rig import Rig

PAGE = 4096
FREE_PAGES = (0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 128)


class CannotMount(Exception):
    pass


def run(seed: int, free_pages: tuple[int, ...] = FREE_PAGES) -> Counter[str]:
    """The vault, this machine's notes of it and the session dir are all on the full disk."""
    outcomes = Counter()
    with Rig(Random(seed)) as rig, _small_disk(rig):
        rig.create(20)
        for free in free_pages:
            with _filled(rig.vault.with_name("ballast"), leaving=free * PAGE):
                for name, succeeded in _use(rig).items():
                    outcomes[f"{name}: {'done' if succeeded else 'refused'}"] += 1
                rig.run("lock")
                rig.kill()
                rig.start()
                rig.unlock(passphrase=rig.state.passphrase)
                assert set(rig.served()) == rig.state.texts
                text = min(rig.state.texts)
                assert rig.json("search", text)["results"][0]["text"] == text
            rig.settle()
            rig.check_daemon()
    return outcomes


def _use(rig: Rig) -> dict[str, bool]:
    """Each command either does all that it was asked, or exits as a storage failure and prints no result."""
    done = {}

    def attempt(*command: object, stdin: str = "") -> bool:
        ran = rig.run(*command, stdin=stdin, status=None)
        done[command[0]] = ran.returncode == 0
        assert ran.returncode == 0 or (ran.returncode, ran.stdout) == (StorageFailed.exit_status, ""), ran
        return done[command[0]]

    step = rig.storing(rig.state)
    if attempt("store", step.arguments["text"], "--source", "campaign"):
        rig.state = step.after
    step, lines = rig.importing(rig.state, 10), rig.path / "lines.jsonl"
    lines.write_text("".join(f'{{"text": "{item["text"]}"}}\n' for item in step.arguments["items"]))
    if attempt("import", lines):
        rig.state = step.after
    step = rig.shredding(rig.state)
    if attempt("forget", step.arguments["record_id"], "--shred"):
        rig.state = step.after
    step = rig.rekeying(rig.state)
    typed = f"{rig.state.passphrase}\n{step.after.passphrase}\n"
    if attempt("rekey", "--passphrase-stdin", "--new-passphrase-stdin", stdin=typed):
        rig.state = step.after
    for command in (["backup"], ["export", "--passphrase-stdin"]):
        out = rig.vault.with_name("out")
        assert attempt(*command, out, stdin=rig.state.passphrase + "\n") == out.exists()
        out.unlink(missing_ok=True)
    rig.run("backup", rig.path / "on-another-disk.vault")
    (rig.path / "on-another-disk.vault").unlink()
    return done


@contextmanager
def _small_disk(rig: Rig):
    folder = rig.vault.parent
    folder.mkdir()
    rig.env["COMPARTMENT_SESSION_DIR"] = str(folder / "session")
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m,mode=700", "tmpfs", folder], capture_output=True)
    if mounted.returncode:
        raise CannotMount(mounted.stderr.decode())
    try:
        yield
    finally:
        rig.kill()
        subprocess.run(["umount", folder], check=True)


@contextmanager
def _filled(ballast: Path, leaving: int):
    with ballast.open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(PAGE))
        file.truncate(file.tell() - leaving)
    yield
    ballast.unlink()
