"""The desktop panel: a small window, and an icon in the menu bar or notification area."""
