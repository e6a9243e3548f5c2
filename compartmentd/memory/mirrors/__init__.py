"""Keeping memories in step with the files that they came from."""
