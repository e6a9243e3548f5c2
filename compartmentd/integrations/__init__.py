"""Other programs: their config files, hooks and services. A client of the RPC."""
