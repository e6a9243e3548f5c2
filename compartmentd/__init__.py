"""Private long-term memory for AI agents.

    from compartmentd import Compartment

The errors that it raises are in `compartmentd.errors`.
"""

from compartmentd.version import __version__

__all__ = ["Compartment", "CompartmentError", "Fact", "__version__"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compartmentd.client.compartment import Compartment
    from compartmentd.errors import CompartmentError
    from compartmentd.protocol.operations.memories import Fact
else:
    _HOMES = {"Compartment": "client.compartment", "CompartmentError": "errors", "Fact": "protocol.operations.memories"}

    def __getattr__(name):
        """On first use: every hook and shim imports this package, and none of them needs these."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_HOMES[name]}", fromlist=[name]), name)
