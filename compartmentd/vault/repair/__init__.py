"""Checking a vault, reading a damaged one, and writing what is authentic to a new file."""
