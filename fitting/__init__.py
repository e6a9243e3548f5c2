"""Fits recall's models to invented lives. README.md says how to run it."""
