"""Merging two copies of a vault: the `vaults`, their `records`, two `versions` of one, and `verdicts` on duplicates."""
