"""What clients and the daemon say to each other. A hook loads this on every prompt, so it imports little."""
