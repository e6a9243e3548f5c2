"""A module for each command, with `configure(parser)` and `run(context, args)`."""
