"""Files that other memory programs write."""
