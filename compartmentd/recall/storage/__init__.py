"""The columns and the keyword index, in RAM."""
