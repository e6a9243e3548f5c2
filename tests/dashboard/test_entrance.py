"""Who the dashboard's server lets in, over plain HTTP."""

import json
import signal
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from compartmentd.dashboard.server import READS
from compartmentd.protocol.registry import OPERATIONS


def ask(url, path=None, method="GET", **headers):
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=30)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path or parts.path, headers=named)
        response = connection.getresponse()
        response.body = response.read()
        return response


@pytest.fixture(scope="module")
def session(dashboard, shared_home):
    with dashboard(shared_home) as (url, _):
        yield url, ask(url).headers["location"]


def test_the_token_works_once_and_no_refusal_spends_it(dashboard, shared_home):
    with dashboard(shared_home) as (url, process):
        port, token = urlsplit(url).port, urlsplit(url).path
        refused = [
            *(ask(url, path) for path in ("/", "/api/status", token[:-1], token + "/", "/%ff%00", "/main.js")),
            *(ask(url, method=method) for method in ("HEAD", "POST", "OPTIONS")),
            *(ask(url, Host=host) for host in (f"other.example:{port}", f"localhost:{port}", "127.0.0.1")),
            *(ask(url, Origin=origin) for origin in ("https://other.example", f"http://127.0.0.1:{port + 1}", "null")),
            *(ask(url, Sec_Fetch_Site=site) for site in ("cross-site", "same-site")),
            ask(url, Sec_Purpose="prefetch"),
        ]
        assert {(each.status, each.headers["location"]) for each in refused} == {(403, None)}

        entered = ask(url)
        path = entered.headers["location"]
        assert entered.status == 303
        assert token not in path
        assert b"<title>Compartment" in ask(url, path).body
        assert ask(url).status == 403

        listening = [each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"]
        assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", port)]
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_a_session_refuses_other_hosts_origins_and_methods(session):
    url, path = session
    status = path + "api/status"
    assert json.loads(ask(url, status).body)["result"]["locked"] is False
    assert ask(url, status, Host="other.example").status == 403
    assert ask(url, status, Origin="http://127.0.0.1:1").status == 403
    assert ask(url, status, "POST").status == 403
    assert ask(url, path + "../server.py").status == 404


def test_every_answer_has_a_strict_policy_no_caching_and_no_cookie(session):
    url, path = session
    for each in ("/", path, path + "main.js", path + "api/status", path + "missing"):
        headers = ask(url, each).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
        assert headers["set-cookie"] is None


def test_only_reading_operations_pass(session):
    url, path = session
    assert [name for name in READS if OPERATIONS[name].writes or "secret" in name] == []
    assert {ask(url, f"{path}api/{name}").status for name in OPERATIONS.keys() - READS} == {403}
    assert ask(url, path + "api/audit_log?passphrase=guess").status == 403


def test_a_bad_argument_is_named(session):
    url, path = session
    assert json.loads(ask(url, path + "api/browse?limit=many").body)["error"]["message"].startswith("limit:")


def test_a_port_is_used_or_its_refusal_named(dashboard, empty_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert "in use" in empty_home.run("dash", "--no-browser", "--port", port, status=2).stderr
    assert "65535" in empty_home.run("dash", "--no-browser", "--port", 70_000, status=2).stderr
    with dashboard(empty_home, "--port", port) as (url, _):
        assert url.startswith(f"http://127.0.0.1:{port}/")
