"""The tab of switches."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

from compartmentd.install import login_item
from compartmentd.panel import look
from compartmentd.panel.actions import Actions
from compartmentd.panel.background import Background
from compartmentd.panel.look import GAP


class OptionsTab(ttk.Frame):
    def __init__(self, parent: tk.Misc, actions: Actions, background: Background) -> None:
        super().__init__(parent, padding=GAP)
        self._options, self._background = actions.options, background
        self._switch(
            "Search the starter facts",
            "General facts about computing that come with Compartment. Your own memories rank above them.",
            actions.starter_facts,
            actions.switch_starter_facts,
        )
        self._switch(
            "Open this panel at login",
            "So that you can unlock the vault after a restart without a terminal.",
            login_item.enabled,
            self._start_at_login,
        )
        ttk.Button(self, text="Quit the panel", command=background.root.quit).pack(side="bottom", anchor="e")
        look.paragraph(self, look.shown(f"Vault: {actions.options.vault}")).pack(side="bottom", fill="x", pady=GAP)

    def _start_at_login(self, on: bool) -> None:
        if on:
            login_item.enable(self._options)
        else:
            login_item.disable()

    def _switch(self, text: str, about: str, read: Callable[[], bool], write: Callable[[bool], None]) -> None:
        """It shows what is on disk, which the command line may change too."""
        background = self._background

        def show(on: bool) -> None:
            box.state(["!alternate", "!disabled", "selected" if on else "!selected"])

        def load(_: object = None) -> None:
            background.run(self, read, show)

        def save() -> None:
            on = box.instate(["selected"])
            look.enable(box, False)
            background.run(self, lambda: write(on), load, load)

        box = ttk.Checkbutton(self, text=text, command=save, state="disabled")
        box.pack(anchor="w", pady=(GAP, 0))
        look.paragraph(self, about).pack(fill="x", padx=(20, 0), pady=(0, GAP))
        self.bind("<Map>", load, add=True)
        load()
