import json
import sys

import msgspec
import pytest

from agent_homes import write
from compartmentd import settings
from compartmentd.errors import BadSettings
from compartmentd.protocol.secret_ref import Provider, SecretRef
from compartmentd.unlocking import providers
from harness import PASSPHRASE


def resolve(ref_id, **provider):
    ref = SecretRef(source=provider["source"], id=ref_id)
    return providers.resolve(ref, msgspec.convert(provider, Provider))


def failure(ref_id, **provider):
    with pytest.raises(providers.Unresolved) as caught:
        resolve(ref_id, **provider)
    assert "hidden" not in caught.value.message
    return caught.value.message


def program(folder, code):
    return {"source": "exec", "command": str(write(folder, "program", f"#!{sys.executable}\n{code}", 0o700))}


def test_env(monkeypatch):
    monkeypatch.setenv("WORDS", "hidden")
    assert resolve("WORDS", source="env") == "hidden"
    assert "allowlist" in failure("WORDS", source="env", allowlist=[])
    assert "ABSENT is not set" in failure("ABSENT", source="env")


def test_file(tmp_path, monkeypatch):
    path = write(tmp_path, "one", "\ufeff hidden \r\n", 0o600)
    single = {"source": "file", "path": str(path), "mode": "singleValue"}
    assert resolve("value", **single) == " hidden "
    assert "maxBytes" in failure("value", **single, maxBytes=4)
    path.chmod(0o444)
    assert "chmod 600" in failure("value", **single)
    (tmp_path / "link").symlink_to(path)
    assert "link" in failure("value", **single | {"path": str(tmp_path / "link")})
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert resolve("value", **single) == " hidden "
    many = {"source": "file", "path": str(write(tmp_path, "many", json.dumps({"a/b": [{"~": "hidden"}]}), 0o600))}
    assert resolve("/a~1b/0/~0", **many) == "hidden"
    assert "/a~1b/1" in failure("/a~1b/1", **many)
    assert "not text" in failure("/a~1b", **many)


def test_exec_gets_the_request_its_arguments_and_only_the_named_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSED", "1")
    monkeypatch.setenv("WITHHELD", "1")
    code = """import json, os, sys
seen = [*sys.argv[1:], *sorted({"PASSED", "WITHHELD", "SET"} & os.environ.keys())]
print(json.dumps({"protocolVersion": 1, "values": {json.load(sys.stdin)["ids"][0]: " ".join(seen)}}))"""
    provider = program(tmp_path, code) | {"args": ["$(id)"], "passEnv": ["PASSED"], "env": {"SET": "1"}}
    assert resolve("a/b", **provider, timeoutMs=60_000) == "$(id) PASSED SET"
    assert resolve("a", **program(tmp_path, "print(12345)"), jsonOnly=False, timeoutMs=60_000) == "12345"


@pytest.mark.parametrize(
    ("code", "options", "cause"),
    [
        ("print('hidden')", {}, "jsonOnly"),
        ("import sys; sys.exit('hidden')", {}, "status 1"),
        ("import time; time.sleep(600)", {"timeoutMs": 200}, "in time"),
        ("import time; time.sleep(600)", {"noOutputTimeoutMs": 200}, "in time"),
        ("while True: print('hidden')", {}, "maxOutputBytes"),
        ("""print('{"protocolVersion":1,"values":{},"errors":{"a":{"code":"hidden"}}}')""", {}, "no value for a"),
        ("", {"command": "pass"}, "absolute"),
        ("", {"command": "/no/such/program"}, "No such file"),
        ("", {"trustedDirs": ["/usr/bin"]}, "trustedDirs"),
    ],
)
def test_exec_fails_by_cause(tmp_path, code, options, cause):
    assert cause in failure("a", **program(tmp_path, code) | {"timeoutMs": 60_000} | options)


def test_a_command_that_others_can_write_is_not_run(tmp_path):
    provider = program(tmp_path, "print('hidden')")
    (tmp_path / "program").chmod(0o775)
    assert "writable by nobody else" in failure("a", **provider, jsonOnly=False)


@pytest.mark.parametrize(
    ("passphrase", "cause"),
    [
        ("hidden words", "must be a SecretRef"),
        ({"source": "env", "id": "hidden words"}, "capitals"),
        ({"source": "exec", "provider": "op", "id": "a"}, "no `exec` provider named `op`"),
    ],
)
def test_a_setting_that_is_no_reference_is_refused(tmp_path, passphrase, cause):
    with pytest.raises(BadSettings, match=cause) as caught:
        settings.parse({"settings": {"passphrase": passphrase}}, str(tmp_path))
    assert "hidden" not in caught.value.message


def test_the_vault_is_created_and_started_from_a_reference(empty_home):
    home = empty_home
    secret = write(home.path, "mounted", PASSPHRASE + "\n", 0o600)
    write(home.path, ".compartment/second-factor", "random bytes", 0o600)
    home.configure(
        passphrase={"source": "file", "provider": "docker", "id": "value"},
        keyfile="second-factor",
        secrets={"providers": {"docker": {"source": "file", "path": str(secret), "mode": "singleValue"}}},
    )
    home.run("init", "--no-app")
    home.kill()
    assert home.shim().call("memory_list_namespaces")

    secret.rename(home.path / "away")
    assert "file:docker:value" in home.run("reload", status=1).stderr
    assert home.json("status")["locked"] is False
    home.kill()
    assert "file:docker:value" in home.run(program="compartmentd", status=1).stderr
    assert "file:docker:value" in home.shim().failure("memory_recent").message
    assert home.daemons() == []

    (home.path / "away").rename(secret)
    home.run("lock")
    home.kill()
    assert home.shim().failure("memory_recent").code == "locked"
    home.run("unlock")
    home.configure(passphrase=PASSPHRASE)
    assert "last good settings" in home.run("reload", status=2).stderr
    assert home.json("status")["locked"] is False
