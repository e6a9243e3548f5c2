"""MCP on stdio, relayed to the daemon."""
