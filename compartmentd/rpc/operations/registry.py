"""All operations by name."""

from compartmentd.rpc.operations.control import CONTROL
from compartmentd.rpc.operations.custody import CUSTODY
from compartmentd.rpc.operations.mirror import MIRROR
from compartmentd.rpc.operations.overview import OVERVIEW
from compartmentd.rpc.operations.secrets import SECRETS
from compartmentd.rpc.operations.tools import TOOLS
from compartmentd.rpc.operations.upkeep import UPKEEP

OPERATIONS = {op.name: op for op in (*TOOLS, *CONTROL, *UPKEEP, *CUSTODY, *SECRETS, *MIRROR, *OVERVIEW)}
