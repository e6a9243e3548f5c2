"""Operations on the daemon itself, and on its settings."""

from compartmentd.rpc.declare import KEYFILE, PASSPHRASE, Operation, Param

CONTROL = (
    Operation("init", "Create the vault and leave it unlocked.", PASSPHRASE, KEYFILE, writes=True, needs_key=False),
    Operation("stop", "Stop the daemon, which locks the vault.", needs_key=False),
    Operation("reload", "Read the settings file again, and give the settings in force.", needs_key=False),
    Operation(
        "configure",
        "Change one setting in the file; without a value, put it back to its default.",
        Param("name", required=True, low=1, high=100),
        Param("value", doc="JSON", high=100_000),
        writes=True,
        needs_key=False,
    ),
)
