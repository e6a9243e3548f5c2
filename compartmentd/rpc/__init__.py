"""How clients reach the daemon. Imports only the standard library and msgpack, so that clients start quickly."""
