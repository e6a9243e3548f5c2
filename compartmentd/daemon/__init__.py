"""The daemon's process: its start, its socket, its one gate and its lock."""
