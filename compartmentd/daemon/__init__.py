"""The daemon: its start, its socket, its hardening and its lock."""
