"""The tab of switches."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk
from typing import TYPE_CHECKING

from compartmentd.install import login_item
from compartmentd.panel import look
from compartmentd.panel.look import GAP

if TYPE_CHECKING:
    from compartmentd.panel.window import Panel


class OptionsTab(ttk.Frame):
    def __init__(self, parent: tk.Misc, panel: Panel) -> None:
        super().__init__(parent, padding=GAP)
        self._panel, actions = panel, panel.actions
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
        ttk.Button(self, text="Quit the panel", command=panel.root.quit).pack(side="bottom", anchor="e")
        look.paragraph(self, look.shown(f"Vault: {actions.context.vault}")).pack(side="bottom", fill="x", pady=GAP)

    def _start_at_login(self, on: bool) -> None:
        context = self._panel.actions.context
        if on:
            login_item.enable(context.vault, keyfile=context.keyfile, assert_offline=context.assert_offline)
        else:
            login_item.disable()

    def _switch(self, text: str, about: str, read: Callable[[], bool], write: Callable[[bool], None]) -> None:
        """It shows what is on disk, which the command line may change too."""
        background = self._panel.background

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
