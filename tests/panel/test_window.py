"""The panel under Xvfb, against a real daemon."""

import json
import signal
from urllib.request import ProxyHandler, build_opener

from harness import PASSPHRASE, eventually


def test_it_creates_locks_and_unlocks_a_vault_with_a_keyfile(empty_home, open_panel):
    keyfile = empty_home.path / "second factor"
    keyfile.write_bytes(b"k" * 32)
    screen = open_panel()
    screen.find("Welcome")
    screen.enter(0, PASSPHRASE)
    screen.enter(1, "something else")
    screen.click("Create the vault")
    screen.find("The two passphrases differ")
    assert not empty_home.vault.exists()
    screen.enter(1, PASSPHRASE)
    screen.enter(2, keyfile)
    screen.click("Create the vault")
    screen.find("Nothing is remembered yet")

    empty_home.run("store", "The spare key is under the fern", "--source", "test")
    screen.find("The spare key")
    screen.click("Lock")
    screen.find("Locked")
    assert empty_home.json("status", status=None)["locked"]
    assert "fern" not in str(screen.texts())

    screen.enter(0, PASSPHRASE)
    screen.xdotool("key", "Return")
    screen.find("This vault needs its keyfile")
    screen.enter(1, keyfile)
    screen.enter(0, "wrong")
    screen.click("Unlock", 1)
    screen.find("Wrong passphrase")
    screen.enter(0, PASSPHRASE)
    screen.xdotool("key", "Return")
    screen.find("The spare key")


def test_it_lists_searches_and_forgets_and_never_waits_for_the_daemon(home, open_panel):
    client = home.client()
    for text in ("Chị Hạnh chuyển đến Đà Nẵng", "周五把发票寄给林会计", "{ [exit] $x \\ \x1b[31m \0 🙂"):
        client.call("store", text=text, source="test", raw=True)
    screen = open_panel()
    screen.find("3 memories · 0 relations")
    screen.find("{ [exit] $x \\ \\x1b[31m \\x00 🙂")

    (daemon,) = home.daemons()
    daemon.send_signal(signal.SIGSTOP)
    screen.enter(0, "da nang")
    screen.click("Options")
    screen.click("Memories")
    screen.find("Recent")
    daemon.send_signal(signal.SIGCONT)
    eventually(lambda: "Matches" in (texts := screen.texts()) and "发票" not in str(texts) and "Hạnh" in str(texts))

    screen.click("Chị Hạnh")
    screen.click("Forget…")
    screen.click("Keep it")
    screen.click("Forget…")
    assert client.call("status")["organic_records"] == 3
    screen.click("Erase it for good")
    screen.find("2 memories")
    assert "Hạnh" not in str(client.call("recent"))
    eventually(lambda: "Hạnh" not in str(screen.texts()))

    home.configure(auto_lock_minutes=0.03)
    screen.find("Because it was not used")


def test_it_connects_clients_sets_options_and_opens_the_dashboard(home, open_panel):
    (home.path / ".cursor").mkdir()
    browser, opened = home.path / "browser", home.path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o700)
    screen = open_panel(BROWSER=str(browser))
    screen.click("Clients")
    screen.click("Cursor | not connected")
    screen.click("Connect")
    screen.find("Cursor | connected")
    assert "compartment" in json.loads((home.path / ".cursor/mcp.json").read_text())["mcpServers"]
    screen.click("Disconnect")
    screen.find("Cursor | not connected")

    assert home.json("search", "HTTP status 404")["results"]
    screen.click("Options")
    screen.click("Search the starter facts")
    eventually(lambda: home.json("search", "HTTP status 404")["results"] == [])
    item = home.path / ".config/autostart/compartment-panel.desktop"
    for wanted in (True, False):
        screen.click("Open this panel at login")
        eventually(lambda wanted=wanted: item.exists() == wanted)

    for visits in (1, 2):
        screen.click("Dashboard")
        eventually(lambda visits=visits: opened.exists() and len(opened.read_text().split()) == visits)
        with build_opener(ProxyHandler({})).open(opened.read_text().split()[-1]) as page:
            assert b"<title>Compartment" in page.read()


# On a busy machine, pystray's thread may be held up just after it says that it is ready.
HELD_UP = """
import time, pystray
ready = pystray.Icon._mark_ready
pystray.Icon._mark_ready = lambda icon: (ready(icon), time.sleep(0.2))
"""


def test_in_the_background_it_waits_for_a_click_on_its_icon(notification_area, home, open_panel):
    (home.path / "sitecustomize.py").write_text(HELD_UP)
    screen = open_panel("--background", PYTHONPATH=str(home.path))
    assert screen.texts() == []
    eventually(lambda: screen.xdotool("mousemove", *notification_area, "click", 1) or "Unlocked" in screen.texts())


def test_without_the_tray_extra_the_window_always_shows(home, open_panel):
    (home.path / "pystray.py").write_text("raise ImportError('not installed')")
    open_panel("--background", PYTHONPATH=str(home.path)).find("Unlocked")


def test_a_second_panel_shows_the_first(tray_extra, home, open_panel):
    screen = open_panel("--background")
    assert screen.texts() == []
    assert "already running" in home.run("tray", env=screen.env).stdout
    screen.find("Unlocked")
