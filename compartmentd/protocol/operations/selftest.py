"""The daemon's test of itself."""

from compartmentd.protocol.declare import Operation
from compartmentd.protocol.messages import Reply


class FailedCheck(Reply):
    check: str
    error: str


class TestResults(Reply):
    passed: int
    failed: int
    failures: list[FailedCheck]


class SelfTest(Operation[TestResults], name="selftest", title="Self-test", doc="Check cipher, model, index and vault."):
    pass
