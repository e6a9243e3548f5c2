"""Operations on keys, checks, copies and merging."""

from compartmentd.rpc.declare import Operation

CUSTODY: tuple[Operation, ...] = ()
