"""This installation as a whole: checking it, starting it at login, and removing it."""
