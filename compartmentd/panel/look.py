"""The panel's fonts, colours and small shared pieces."""

import tkinter as tk
from tkinter import font, ttk

from compartmentd.display import inert
from compartmentd.system.desktop import has_native_tk

ACCENT, WARNING, DANGER = "#0f766e", "#b45309", "#b42335"
PAPER, FIELD, LINE, INK, QUIET = "#f6f6f3", "#ffffff", "#d5d9d4", "#17211f", "#5f6b68"
GAP = 8
LONGEST = 400


def dress(root: tk.Tk) -> None:
    style, body = ttk.Style(root), font.nametofont("TkDefaultFont")
    family, size = body.actual("family"), body.actual("size")
    if not has_native_tk():
        _flatten(style)
    style.configure("Title.TLabel", font=(family, round(size * 1.5), "bold"))
    style.configure("Danger.TLabel", foreground=DANGER)
    style.configure("Treeview", rowheight=round(body.metrics("linespace") * 1.6))


def _flatten(style: ttk.Style) -> None:
    style.theme_use("clam")
    edges = {"bordercolor": LINE, "lightcolor": FIELD, "darkcolor": FIELD}
    style.configure(".", background=PAPER, foreground=INK, troughcolor=PAPER, selectbackground=ACCENT, **edges)
    style.configure("Quiet.TLabel", foreground=QUIET)
    style.configure("TButton", background=FIELD, padding=(12, 5), width=-6, **edges)
    style.configure("Accent.TButton", background=ACCENT, foreground=FIELD, **dict.fromkeys(edges, ACCENT))
    style.map("Accent.TButton", background=[("disabled", LINE), ("active", "#0b5f59")])
    style.configure("TEntry", padding=5, **edges)
    style.map("TEntry", bordercolor=[("focus", ACCENT)], lightcolor=[("focus", ACCENT)])
    style.map("TCheckbutton", background=[("active", PAPER)])
    style.configure("TNotebook", lightcolor=PAPER, darkcolor=PAPER)
    style.configure("TNotebook.Tab", padding=(14, 5), bordercolor=LINE)
    style.map("TNotebook.Tab", background=[("selected", PAPER), ("", "#e9ebe7")], padding=[], lightcolor=[("", PAPER)])
    style.layout("Treeview.Item", [("Treeitem.padding", {"children": [("Treeitem.text", {"sticky": "nswe"})]})])
    style.configure("Treeview.Item", padding=(GAP, 0))
    style.map("Treeview", background=[("selected", ACCENT)])
    style.configure("Vertical.TScrollbar", background=FIELD, gripcount=0, arrowcolor=QUIET)


def paragraph(parent: tk.Misc, text: str = "", style: str = "Quiet.TLabel") -> ttk.Label:
    """A label that wraps at the width that it is given."""
    label = ttk.Label(parent, text=text, style=style, wraplength=360)
    label.bind("<Configure>", lambda event: label.configure(wraplength=event.width - 4))
    return label


def listing(parent: tk.Misc, *columns: str) -> ttk.Treeview:
    """A scrolling list, packed into all the room that is left."""
    frame = ttk.Frame(parent)
    frame.pack(fill="both", expand=True)
    rows = ttk.Treeview(frame, columns=columns, show="tree", selectmode="browse", height=4)
    bar = ttk.Scrollbar(frame, command=rows.yview)
    rows.configure(yscrollcommand=bar.set)
    bar.pack(side="right", fill="y")
    rows.pack(fill="both", expand=True)
    return rows


def shown(text: str) -> str:
    """Stored text, short enough to lay out, and with no control character."""
    return inert(" ".join(text[:LONGEST].split())) + "…" * (len(text) > LONGEST)


def enable(widget: ttk.Widget, on: object) -> None:
    widget.state(["!disabled" if on else "disabled"])
