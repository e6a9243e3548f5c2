"""Every operation of the daemon, declared once, in a module for each area."""
