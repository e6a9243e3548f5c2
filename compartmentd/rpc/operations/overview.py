"""Operations on the whole vault at a glance, for the dashboard."""

from compartmentd.rpc.declare import Operation

OVERVIEW: tuple[Operation, ...] = ()
