"""What the daemon does for each operation: a file for each file of `protocol/operations`."""
