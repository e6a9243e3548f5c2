"""Daemons that are forked from a process with the model already loaded, which is most of the cost of a start.

They skip the execs of a real start, and run the same code from then on. Only the fork server imports this module.
"""

import os
from argparse import Namespace
from pathlib import Path

import tests.campaign.rig  # noqa: F401 (or each fork would)
from compartmentd.daemon import handover, launcher, server
from compartmentd.handlers.request import load_handlers
from compartmentd.recall.model.features import load_model
from compartmentd.system.process import DAEMON_TUNING

os.environ.update(handover.FIXED | DAEMON_TUNING)
load_model(None).encoder.tokens("")  # waits for the thread that loads the tokeniser, which no fork has
load_handlers(unlocked=True)


def serve(vault: Path, environment: dict[str, str], log: Path) -> None:
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    launcher.become_daemon = server.run
    launcher.launch(Namespace(vault=str(vault), keyfile=None, assert_offline=False, stay_locked=True, detach=False))
