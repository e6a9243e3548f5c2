"""Turns published checkpoints into the int8 folders that `compartmentd.recall` runs. Used only at build time."""
