"""The icon in the menu bar or notification area. Importing this needs the `tray` extra, and a display."""

import logging
import threading
from collections.abc import Callable, Mapping
from functools import cache

import pystray
from PIL import Image, ImageDraw

from compartmentd.panel.look import ACCENT, WARNING
from compartmentd.system.desktop import has_native_tk

ON_TKS_THREAD = has_native_tk()
REDOCK_SECONDS = 2


class Tray:
    def __init__(self, menu: Mapping[str, Callable[[], None]]) -> None:
        """The first of the menu's actions is also what a click does. Each may be called from any thread."""
        # It logs a traceback while the desktop has no notification area.
        logging.getLogger("pystray").setLevel(logging.CRITICAL)
        items = [pystray.MenuItem(text, act, default=not at) for at, (text, act) in enumerate(menu.items())]
        self._locked = True
        self._changed = threading.Event()
        self._icon = pystray.Icon("compartment", _padlock(True), "Compartment", pystray.Menu(*items))
        if not self._icon.HAS_MENU:  # plain X11, where pystray handles clicks but does not ask the server for them
            from Xlib import X

            self._icon._window.change_attributes(event_mask=X.ExposureMask | X.StructureNotifyMask | X.ButtonPressMask)
        if ON_TKS_THREAD:
            self._icon.run_detached(lambda _: None)
            self._icon.visible = True
        else:
            thread = threading.Thread(target=self._icon.run, args=(self._keep_drawn,), daemon=True)
            # On X11 pystray sets this only after it lets `_keep_drawn` start, which would fail and show no icon.
            self._icon._thread = thread
            thread.start()

    def show(self, *, locked: bool) -> None:
        self._locked = locked
        self._changed.set()
        if ON_TKS_THREAD:
            self._icon.icon = _padlock(locked)

    def _keep_drawn(self, _: object) -> None:
        """At login the notification area may come after us, and on plain X11 only a redraw docks the icon."""
        self._icon.visible = True
        while True:
            if self._changed.wait(REDOCK_SECONDS) or not (self._icon.HAS_MENU or self._icon._systray_manager):
                self._changed.clear()
                self._icon.icon = _padlock(self._locked)


@cache
def _padlock(shut: bool) -> Image.Image:
    # It fills its square, since X11's notification area shows no transparency.
    image = Image.new("RGBA", (128, 128), WARNING if shut else ACCENT)
    pen = ImageDraw.Draw(image)
    left = 42 if shut else 66
    pen.rounded_rectangle((left, 20, left + 44, 84), 22, outline="white", width=11)
    if not shut:
        pen.rectangle((96, 52, 128, 128), ACCENT)
    pen.rounded_rectangle((30 if shut else 20, 58, 98 if shut else 88, 108), 9, "white")
    return image
