"""Drive the installed commands in a scratch home, as a user and an MCP client would."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from compartmentd.client.compartment import Compartment
from compartmentd.protocol import frames
from compartmentd.system import sockets

BIN = Path(sys.executable).parent
PASSPHRASE = "correct horse battery staple"


class ToolError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code, self.message, self.hint = error["code"], error["message"], error.get("hint", "")


class Shim:
    """One `compartment serve`, spoken to in raw JSON-RPC."""

    def __init__(self, home, *flags, env=None, cwd=None):
        self.process = subprocess.Popen(
            [BIN / "compartment", "serve", *map(str, flags)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=home.env | (env or {}),
            cwd=cwd or home.path,
        )
        self._last_id = 0

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def send(self, method, params=None):
        self._last_id += 1
        self.write(json.dumps({"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}).encode())

    def request(self, method, params=None):
        self.send(method, params)
        return self.read()

    def send_call(self, tool, /, **arguments):
        self.send("tools/call", {"name": tool, "arguments": arguments})

    def read_call(self):
        result = self.read()["result"]
        value = json.loads(result["content"][0]["text"])
        if result.get("isError"):
            raise ToolError(value["error"])
        return value

    def call(self, tool, /, **arguments):
        self.send_call(tool, **arguments)
        return self.read_call()

    def failure(self, tool, /, **arguments):
        try:
            reply = self.call(tool, **arguments)
        except ToolError as error:
            return error
        raise AssertionError(f"{tool} succeeded: {reply}")

    def store(self, text, **options):
        return self.call("memory_store", text=text, **({"source": "test"} | options))["id"]

    def get(self, record_id):
        return self.call("memory_get", record_id=record_id)

    def search(self, query, **options):
        return [hit["text"] for hit in self.call("memory_search", query=query, **options)["results"]]

    def recent(self, **options):
        return [hit["text"] for hit in self.call("memory_recent", **options)["results"]]

    def close(self):
        if self.process.returncode is None:
            self.process.communicate(timeout=30)


class PlainClient(Compartment):
    """Names each operation as the wire does, and gives its reply as plain data."""

    def call(self, operation, /, **arguments):
        return self.request(operation, arguments)


class Home:
    """A scratch HOME with a session dir of its own. Closing it ends the daemon of every vault in it."""

    def __init__(self):
        self.path = Path(tempfile.mkdtemp(prefix="cm")).resolve()
        self.vault = self.path / ".compartment/memory.vault"
        self.env = {
            "HOME": str(self.path),
            "PATH": f"{BIN}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "ORT_DISABLE_TELEMETRY": "1",
            "COMPARTMENT_SESSION_DIR": str(self.path / "session"),
        }
        self._shims = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for shim in self._shims:
            shim.process.kill()
            shim.process.wait()
            for pipe in (shim.process.stdin, shim.process.stdout):
                with suppress(OSError):
                    pipe.close()
        self.kill()
        shutil.rmtree(self.path)

    def run(self, *arguments, stdin="", status=0, env=None, cwd=None, program="compartment"):
        """Run a command and check its exit status, unless `status` is None."""
        done = subprocess.run(
            [BIN / program, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=self.env | (env or {}),
            cwd=cwd or self.path,
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stdout}{done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def confirmed(self, *arguments, passphrase=PASSPHRASE, **options):
        """Run a command that asks for the passphrase."""
        return self.run(*arguments, "--passphrase-stdin", stdin=passphrase + "\n", **options)

    def init(self, *flags):
        self.confirmed("init", "--no-app", *flags)
        return self

    def unlock(self, *flags, **options):
        return self.confirmed("unlock", *flags, **options)

    def restart(self):
        self.kill()
        self.unlock()

    def configure(self, **settings):
        Path(f"{self.vault}.config.json").write_text(json.dumps({"settings": settings}))

    def shim(self, *flags, **options):
        self._shims.append(Shim(self, *flags, **options))
        return self._shims[-1]

    def client(self, **options):
        """A client in this process. It starts no daemon, which would not have this home's environment."""
        return PlainClient(self.vault, start=False, **({"owner": True, "projects": "all"} | options))

    def daemons(self):
        """The daemons that were started in this home."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            command = process.info["cmdline"] or []
            if "compartmentd.daemon.main" in command and Path(command[-1]).is_relative_to(self.path):
                found.append(process)
        return found

    def kill(self, signal_number=signal.SIGKILL):
        for daemon in self.daemons():
            with suppress(psutil.NoSuchProcess):
                daemon.send_signal(signal_number)
            eventually(lambda daemon=daemon: has_ended(daemon))

    def files_holding(self, *needles):
        files = [path for path in self.path.rglob("*") if path.is_file()]
        return [(path, needle) for path in files for needle in needles if needle.encode() in path.read_bytes()]


def git(folder, *words):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *words]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def new_repository(folder, *flags):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", *flags)
    return folder


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return outcome


def dial(home, **hello):
    """A bare connection to the daemon, and its answer to the hello."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(Path(f"{home.vault}.lock").read_text().partition("\0")[0])
    connection.sendall(frames.encode({"protocol": frames.PROTOCOL, "vault": bytes(home.vault), **hello}))
    reader = sockets.Stream(connection)
    return connection, reader, frames.receive(reader.read)


SHIFTED_TIME = """
import pathlib, time
real, shift = time.time, pathlib.Path(__file__).with_name("shift")
time.time = lambda: real() + float(shift.read_text())
"""


class Clock:
    """The wall clock of the programs that a home starts from now on."""

    def __init__(self, home):
        self._folder = home.path / "clock"
        self._folder.mkdir()
        self.shift(days=0)
        (self._folder / "sitecustomize.py").write_text(SHIFTED_TIME)
        home.env["PYTHONPATH"] = str(self._folder)

    def shift(self, days):
        (self._folder / "next").write_text(str(days * 86_400))
        (self._folder / "next").replace(self._folder / "shift")


def volunteered(home, prompt):
    """What the prompt hook puts before a model, in a new session."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(8).hex(), "prompt": prompt}
    return home.run("hook", "recall", stdin=json.dumps(event)).stdout
