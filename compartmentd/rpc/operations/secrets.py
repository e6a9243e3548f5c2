"""Operations on the secret store. None is an agent's."""

from compartmentd.protocol.declare import Operation, Param

MAX_NAME = 256
MAX_VALUE = 1 << 17
MAX_AT_ONCE = 1000

_NAME = Param("name", required=True, low=1, high=MAX_NAME)

SECRETS = (
    Operation(
        "secret_set",
        "Keep a value under a name.",
        _NAME,
        Param("value", required=True, low=1, high=MAX_VALUE),
        Param("overwrite", "boolean", "If false, a name that has another value gives way to NAME-2", default=True),
        writes=True,
    ),
    Operation(
        "secret_reveal",
        "The values of those names that exist. The audit entry is durable before they are sent.",
        Param("names", "strings", required=True, high=MAX_AT_ONCE, item_high=MAX_NAME),
    ),
    Operation("secret_list", "Every secret's name and origin, without its value."),
    Operation("secret_remove", "Erase a secret.", _NAME, destroys=True),
)
