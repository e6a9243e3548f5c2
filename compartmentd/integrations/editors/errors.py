"""Config files hold credentials, so these errors name a file, a line or a key, and never quote a value."""

from compartmentd.rpc.errors import CompartmentError


class ConfigError(CompartmentError):
    """Another program's file was not changed."""

    code = "config_not_changed"


class BrokenConfig(ConfigError):
    code = "broken_config"
    hint = "it was left as it is: mend it, then try again"
