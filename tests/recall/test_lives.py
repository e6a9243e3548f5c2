"""Recall's figures on a few lives that nothing was fitted to, through MCP and the hook, so that they cannot slip."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from compartmentd.recall.ranking.models import fitted
from fitting.lives import FOLDER, lives
from harness import BIN


@pytest.mark.parametrize(
    ("names", "search", "hook"),
    [
        (
            ["first-es-en", "first-mobile", "first-platform", "s8-forester"],
            {"first": 0.75, "found": 0.90, "sure": 0.83, "current": 0.80, "silent": 0.75, "extra": 3},
            {"found": 0.82, "current": 0.75, "silent": 0.85, "extra": 1.5},
        ),
        (["t14-tastes"], {"first": 0.65, "found": 0.90}, {"found": 0.80, "silent": 0.92, "extra": 1.8}),
    ],
    ids=["lives", "preferences"],
)
def test_the_figures_hold(names, search, hook):
    command = [
        sys.executable,
        "-m",
        "fitting.judge",
        BIN / "compartment",
        *(FOLDER / f"judging/{name}.txt" for name in names),
    ]
    printed = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2])
    measured = {line.split()[0]: json.loads(line.split(maxsplit=1)[1]) for line in printed.splitlines()}
    for way, bounds in (("search", search), ("hook", hook)):
        for name, bound in bounds.items():
            assert measured[way][name] <= bound if name == "extra" else measured[way][name] >= bound, measured


def test_no_life_is_in_two_groups():
    names = [life.name for life in lives("encoder", "ranking", "judging")]
    assert len(names) == len(set(names))


def test_the_weights_were_fitted_to_todays_signals(shelf):
    shelf.add("The kettle is in the left cupboard")
    assert list(shelf.index.searching(shelf.filter()).weigh("kettle").signals) == fitted().order.signals
