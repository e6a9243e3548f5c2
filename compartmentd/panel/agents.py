"""The tab that connects and disconnects agents."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable
from tkinter import font, ttk

from compartmentd.agents.connecting import Change, Standing, connect, disconnect, standings
from compartmentd.agents.known import Agent
from compartmentd.panel import look
from compartmentd.panel.actions import Actions
from compartmentd.panel.background import Background
from compartmentd.panel.look import GAP

OURS = ("connected", "switched off", "stale")


class AgentsTab(ttk.Frame):
    def __init__(self, parent: tk.Misc, actions: Actions, background: Background) -> None:
        super().__init__(parent, padding=GAP)
        self._background, self._options = background, actions.options
        self._found: dict[str, Standing] = {}
        self._busy = False
        buttons = ttk.Frame(self)
        buttons.pack(side="bottom", fill="x")
        self._connect = ttk.Button(
            buttons, text="Connect", command=lambda: self._change(lambda agent: connect(agent, self._options))
        )
        self._disconnect = ttk.Button(buttons, text="Disconnect", command=lambda: self._change(disconnect))
        for button in (self._connect, self._disconnect):
            button.pack(side="right", padx=(GAP, 0))
        self._note = look.paragraph(self, "Choose a client to connect.")
        self._note.pack(side="bottom", fill="x", pady=GAP)
        self._rows = look.listing(self, "state")
        self._rows.column("state", width=font.nametofont("TkDefaultFont").measure("another program  "), stretch=False)
        self._rows.bind("<<TreeviewSelect>>", lambda _: self._offer())
        self.bind("<Map>", lambda _: self._look())
        self._offer()

    def _look(self) -> None:
        self._background.run(self, lambda: standings(self._options.vault), self._list)

    def _list(self, found_all: list[Standing]) -> None:
        chosen = self._rows.selection()
        self._found = {each.agent.name: each for each in found_all if each.state != "not found"}
        self._rows.delete(*self._rows.get_children())
        for name, found in self._found.items():
            self._rows.insert("", "end", name, text=found.agent.title, values=(found.state,))
        self._rows.selection_set([name for name in chosen if name in self._found])
        if not self._found:
            self._note.configure(text="No MCP client was found. Install one and start it once, then look here again.")
        self._offer()

    def _offer(self) -> None:
        states = [] if self._busy else [self._found[name].state for name in self._rows.selection()]
        look.enable(self._connect, states)
        look.enable(self._disconnect, any(state in OURS for state in states))

    def _change(self, action: Callable[[Agent], Change]) -> None:
        agent = self._found[self._rows.selection()[0]].agent
        self._busy = True
        self._offer()
        self._note.configure(text=f"Setting up {agent.title}…")
        self._background.report("")
        self._background.run(self, lambda: action(agent), self._changed, self._settle)

    def _changed(self, change: Change) -> None:
        if change.error:
            self._background.report("; ".join(filter(None, map(change.error.get, ("message", "hint")))))
        outcome = {"failed": [], "unchanged": ["There was nothing to change."]}
        self._settle(*outcome.get(change.action, ["Done. Restart the client if it is running."]), *change.notes)

    def _settle(self, *notes: str) -> None:
        self._busy = False
        self._note.configure(text=" ".join(notes))
        self._look()
