"""Every declared operation, by its name on the wire."""

from importlib import import_module
from pkgutil import iter_modules

from compartmentd.protocol import operations
from compartmentd.protocol.declare import Operation

for _file in iter_modules(operations.__path__):
    import_module(f"{operations.__name__}.{_file.name}")


OPERATIONS = {operation.declared.name: operation.declared for operation in Operation.__subclasses__()}
