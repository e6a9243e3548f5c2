"""The panel's window, which follows the vault's state."""

import sys
import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk
from typing import TYPE_CHECKING

from compartmentd.client.options import Options
from compartmentd.panel import look
from compartmentd.panel.actions import Actions
from compartmentd.panel.background import Background
from compartmentd.panel.look import GAP
from compartmentd.panel.tabs import AgentsTab, MemoriesTab, OptionsTab
from compartmentd.panel.unlock_form import UnlockForm
from compartmentd.protocol.operations.control import Lock, LockStatus, Status

if TYPE_CHECKING:
    from compartmentd.panel.tray import Tray

POLL_MILLISECONDS = 1000
NO_VAULT, LOCKED, UNLOCKED = "Welcome", "Locked", "Unlocked"


class Panel:
    def __init__(self, root: tk.Tk, options: Options, *, hidden: bool, rings: Callable[[], int]) -> None:
        """`rings` counts the times that the user has asked for the panel again."""
        self.root, self.actions, self.background = root, Actions(options), Background(root, self.report)
        self._rings, self._rung = rings, 0
        self._state = self._revision = self._trouble = ""
        self._asked = self._answered = 0
        self._memories: MemoriesTab | None = None
        root.title("Compartment")
        look.dress(root)
        root.geometry(f"{root.winfo_pixels('125m')}x{root.winfo_pixels('150m')}")
        root.minsize(root.winfo_pixels("95m"), root.winfo_pixels("115m"))

        page = ttk.Frame(root, padding=2 * GAP)
        page.pack(fill="both", expand=True)
        header = ttk.Frame(page)
        header.pack(fill="x")
        self._title = ttk.Label(header, text="Starting…", style="Title.TLabel")
        self._title.pack(side="left")
        self._buttons = ttk.Frame(header)
        self._dashboard = ttk.Button(self._buttons, text="Dashboard", command=self._open_dashboard)
        self._dashboard.pack(side="left", padx=GAP)
        ttk.Button(self._buttons, text="Lock", command=self._lock).pack(side="left")
        self._counts = look.paragraph(page)
        self._counts.pack(fill="x", pady=(0, GAP))
        self._message = look.paragraph(page, style="Danger.TLabel")
        self.body = ttk.Frame(page)
        self.body.pack(fill="both", expand=True)

        self._tray = self._make_tray()
        root.protocol("WM_DELETE_WINDOW", root.withdraw if self._tray else root.quit)
        if not (hidden and self._tray):
            self.reveal()

    def run(self) -> None:
        self._watch()
        self.root.mainloop()

    def reveal(self) -> None:
        self.root.deiconify()
        self.root.lift()

    def report(self, problem: str) -> None:
        """Say what went wrong; nothing takes the last message away."""
        self._message.configure(text=look.shown(problem[:1].upper() + problem[1:]))
        if problem:
            self._message.pack(fill="x", pady=(0, GAP), before=self.body)
        else:
            self._message.pack_forget()

    def check(self, then: Callable[[], object] = tuple) -> None:
        """Only the first look starts a daemon, for a vault that unlocks at start: a later one would undo `stop`."""
        self._asked += 1
        number = self._asked

        def answered(status: Status) -> None:
            if number > self._answered:  # an answer from before a lock must not open the window again
                self._answered = number
                self._follow(status)
            then()

        self.background.run(self.root, lambda: self.actions.status(start=number == 1), answered, then)

    def _watch(self) -> None:
        if (rung := self._rings()) != self._rung:
            self._rung = rung
            self.reveal()
        self.check(lambda: self.root.after(POLL_MILLISECONDS, self._watch))

    def _follow(self, status: Status) -> None:
        state = UNLOCKED if not status.locked else LOCKED if status.exists else NO_VAULT
        if state != self._state:
            self._enter(state)
        trouble = status.warning or status.settings_error or ""
        if trouble != self._trouble:
            self._trouble = trouble
            self.report(trouble)
        self._counts.configure(text=_summary(status))
        if self._memories and status.audit and status.audit.head != self._revision:
            self._revision = status.audit.head or ""
            self._memories.refresh()

    def _enter(self, state: str) -> None:
        if not self._state and state != UNLOCKED:
            self.reveal()
        self._state, self._revision, self._memories = state, "", None
        for old in self.body.winfo_children():  # and with it every memory that was shown
            old.destroy()
        self._title.configure(text=state, foreground=look.WARNING if state == LOCKED else look.ACCENT)
        if self._tray:
            self._tray.show(locked=state != UNLOCKED)
        if state != UNLOCKED:
            self._buttons.pack_forget()
            UnlockForm(self.body, self.actions, self.background, self.check, create=state == NO_VAULT).pack(fill="x")
            return
        self._buttons.pack(side="right")
        tabs = ttk.Notebook(self.body)
        self._memories = MemoriesTab(tabs, self.actions, self.background)
        tabs.add(self._memories, text="Memories")
        tabs.add(AgentsTab(tabs, self.actions, self.background), text="Clients")
        tabs.add(OptionsTab(tabs, self.actions, self.background), text="Options")
        tabs.enable_traversal()
        tabs.pack(fill="both", expand=True)

    def _lock(self) -> None:
        def locked(reply: LockStatus) -> None:
            remains = reply.keychain_item_remains
            self.report("the keychain's item is no longer used, but could not be deleted" if remains else "")
            self.check()

        self.background.run(self.root, lambda: self.actions.call(Lock()), locked)

    def _open_dashboard(self) -> None:
        if self._dashboard.instate(["!disabled"]):
            look.enable(self._dashboard, False)
            ready = partial(look.enable, self._dashboard, True)
            self.background.run(self.root, self.actions.open_dashboard, lambda _: ready(), ready)

    def _make_tray(self) -> Tray | None:
        try:
            from compartmentd.panel.tray import Tray
        except ImportError as error:
            print(
                f"No icon in the menu bar or notification area: that needs the `tray` extra ({error}).", file=sys.stderr
            )
            return None
        menu = {"Show": self.reveal, "Dashboard": self._open_dashboard, "Lock": self._lock, "Quit": self.root.quit}
        return Tray({text: self._posting(action) for text, action in menu.items()})

    def _posting(self, action: Callable[[], None]) -> Callable[[], None]:
        return lambda: self.background.post(action)


def _summary(status: Status) -> str:
    if status.locked:
        return f"Because {status.reason}." if status.reason else "Private long-term memory for your agents"
    counts = (
        (status.organic_records, "memory", "memories"),
        (status.relations, "relation", "relations"),
        (status.seeded_records, "fact in packs", "facts in packs"),
    )
    return " · ".join(f"{count:,} {one if count == 1 else many}" for count, one, many in counts)
