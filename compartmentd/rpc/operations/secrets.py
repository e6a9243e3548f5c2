"""Operations on the secret store."""

from compartmentd.rpc.declare import Operation

SECRETS: tuple[Operation, ...] = ()
