import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from harness import eventually


@pytest.fixture
def tray_extra():
    if not find_spec("pystray"):
        pytest.skip("pystray, of the `tray` extra, is not installed")


def require_program(name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def display():
    pytest.importorskip("tkinter", reason="Tk is not installed")
    require_program("Xvfb")
    require_program("xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def notification_area(tray_extra, display, empty_home):
    """Gives the point where its first icon is."""
    require_program("trayer")
    command = ["trayer", "--edge", "bottom", "--align", "left", "--widthtype", "pixel", "--width", "100"]
    with subprocess.Popen(command, env=empty_home.env | {"DISPLAY": display}, stderr=subprocess.DEVNULL) as area:
        yield 12, 788
        area.terminate()


class Screen:
    """The real panel, worked with a real pointer and keyboard."""

    def __init__(self, process, env):
        self.process, self.env = process, env

    def look(self):
        self.process.stdin.write("\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def texts(self):
        return [each[0] for each in self.look()]

    def find(self, text, nth=0):
        """Wait for a text that starts so and is not disabled."""
        found = []

        def appears():
            found[:] = [each for each in self.look() if each[0].startswith(text) and "disabled" not in each[3]]
            return len(found) > nth

        with suppress(AssertionError):
            eventually(appears)
        assert len(found) > nth, f"no {text!r} in {self.texts()}"
        return found[nth]

    def click(self, text, nth=0):
        self.xdotool("mousemove", *self.find(text, nth)[1:3], "click", 1)

    def enter(self, nth, text):
        self.click("[entry]", nth)
        self.xdotool("key", "ctrl+slash", "BackSpace", "type", "--delay", 2, text)

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.env, check=True)


@pytest.fixture
def open_panel(display, empty_home):
    def close(process):
        errors = process.communicate(timeout=30)[1]
        assert (process.returncode, "Traceback" in errors) == (0, False), errors

    def opening(*flags, **variables):
        env = empty_home.env | {"DISPLAY": display} | variables
        command = [sys.executable, Path(__file__).with_name("observed.py"), *flags]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(command, env=env, cwd=empty_home.path, text=True, **pipes)
        stack.callback(process.kill)
        stack.callback(close, process)
        return Screen(process, env)

    with ExitStack() as stack:
        yield opening
