"""The command line. A client of the RPC: it never holds the vault's keys."""
