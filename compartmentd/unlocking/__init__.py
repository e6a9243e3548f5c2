"""Credentials that unlock a vault when its daemon starts. Resolved by the launcher, never by the daemon."""
