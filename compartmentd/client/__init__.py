"""All that a caller needs to reach the daemon. It never holds the vault's keys."""
