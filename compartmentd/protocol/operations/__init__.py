"""Every operation, with its arguments and its reply. `handlers` has a file of the same name for each file here."""
