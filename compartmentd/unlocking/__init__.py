"""Where a passphrase and a keyfile come from when nobody types them. The daemon itself resolves no passphrase."""
