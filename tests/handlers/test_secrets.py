import json
import os

import pytest

from compartmentd.errors import Denied
from invented import draw, key


def put(home, name, value, **options):
    return home.run("secrets", "set", name, stdin=value, **options)


def ask(home, request, **options):
    return home.run("secrets", "provider", stdin=json.dumps(request), **options)


def test_a_secret_is_kept_replaced_audited_and_erased(home):
    first, second = draw("{a20}"), "pässwörd 密码\n" + draw("{a20}")
    put(home, "shop/db", first + "\r\n")
    assert home.run("secrets", "get", "shop/db").stdout == first + "\n"
    assert "Replaced" in put(home, "shop/db", second).stdout
    assert home.json("secrets", "get", "secret://shop/db")["value"] == second
    home.restart()  # by SIGKILL: the reveals were on disk before their replies
    (listed,) = home.json("secrets", "list")["secrets"]
    assert (listed["name"], "value" in listed) == ("shop/db", False)
    assert home.run("audit", "log").stdout.count("secret-reveal") == 2
    assert home.shim().search(second) == []
    assert home.json("status")["organic_records"] == 0
    assert home.files_holding(first, second) == []
    home.run("secrets", "rm", "shop/db")
    home.run("secrets", "get", "shop/db", status=6)
    home.run("secrets", "rm", "shop/db", status=6)

    put(home, "kept", first)
    home.confirmed("grant", "cursor", "main", "rw")
    for arguments in (("get", "kept"), ("list",), ("rm", "kept"), ("run", "--env", "A=kept", "--", "env")):
        assert first not in home.run("--caller", "cursor", "secrets", *arguments, status=7).stdout
    home.run("lock")
    assert ask(home, {"protocolVersion": 1, "ids": ["kept"]}, status=3).stdout == ""


@pytest.mark.parametrize("who", [{"owner": False}, {"chat_type": "group"}, {"chat_type": "channel"}, {"peer": "ana"}])
def test_no_agent_or_chat_reaches_the_store(shared_home, who):
    calls = {"list": {}, "reveal": {"names": ["a"]}, "remove": {"name": "a"}, "set": {"name": "a", "value": "b"}}
    with shared_home.client(**who) as client:
        for verb, arguments in calls.items():
            with pytest.raises(Denied):
                client.call(f"secret_{verb}", **arguments)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("a b", "x", "name:"),
        ("a/../b", "x", "name:"),
        ("token-0123456789ab", "x", "12 hex digits"),
        (key("github"), "x", "looks like a credential"),
        ("empty", "\n", "value:"),
        ("huge", "x" * 140_000, "limit"),
    ],
    ids=range(6),
)
def test_a_bad_name_or_value_is_refused(shared_home, name, value, cause):
    assert cause in put(shared_home, name, value, status=2).stderr


def test_run_becomes_the_program_with_its_secrets(shared_home, namespace):
    value = "it's $(not) a shell; " + draw("{a12}")
    put(shared_home, namespace, value)
    reference = f"secret://{namespace}"
    file = shared_home.path / f"{namespace}.env"
    file.write_text(f"\ufeff#vault: B={reference}\r\n# OLD={reference}\r\n")
    script = 'printf "%s\\n" "$A" "$B" "$C" "$0" "$1" "$OLD$COMPARTMENT_PASSPHRASE"; cat; exit 42'
    flags = ("--env", f"A={namespace}", "--env-file", file, "--expand")
    environment = {"C": reference, "COMPARTMENT_PASSPHRASE": "x"}
    command = ("sh", "-c", script, reference, "--json")
    done = shared_home.run("secrets", "run", *flags, "--", *command, stdin="piped", env=environment, status=42)
    assert done.stdout.splitlines() == [value] * 4 + ["--json", "", "piped"]
    shared_home.run("secrets", "run", "--env", "A=absent", "--", "touch", namespace, status=6)
    assert not os.path.exists(shared_home.path / namespace)
    shared_home.run("secrets", "run", "--", "no-such-program", status=127)


def test_the_provider_speaks_the_exec_protocol(shared_home, namespace):
    put(shared_home, namespace, "値")
    reply = ask(shared_home, {"protocolVersion": 1, "provider": "vault", "ids": [namespace, "absent"]})
    assert json.loads(reply.stdout) == {
        "protocolVersion": 1,
        "values": {namespace: "値"},
        "errors": {"absent": {"code": "NOT_FOUND"}},
    }
    for bad in ({"protocolVersion": 2, "ids": []}, {"protocolVersion": 1, "ids": "a"}, []):
        assert "protocolVersion" in ask(shared_home, bad, status=2).stderr
