"""Merging two copies of a vault: the `vaults`, their `records`, and two `versions` of one value."""
