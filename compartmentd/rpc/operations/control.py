"""Operations on the daemon itself, and on its settings."""

from compartmentd.protocol.declare import KEYFILE, PASSPHRASE, Operation

CONTROL = (
    Operation("init", "Create the vault and leave it unlocked.", PASSPHRASE, KEYFILE, writes=True, needs_key=False),
    Operation("stop", "Stop the daemon, which locks the vault.", needs_key=False),
    Operation("reload", "Read the settings file again.", needs_key=False),
)
