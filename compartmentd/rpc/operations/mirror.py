"""Operations on memory files that agents keep, and hooks."""

from compartmentd.rpc.declare import Operation

MIRROR: tuple[Operation, ...] = ()
