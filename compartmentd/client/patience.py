"""How long a client waits for a silent daemon: for as long as it may be at work, but not for one that is stuck."""

from compartmentd.errors import NotAnswering

IDLE_SECONDS = 6


class Patience:
    """A stream calls it after each spell of silence, with the seconds that it has waited so far."""

    def __init__(self, vault: str) -> None:
        self._vault = vault
        self.greeted = False
        self._worked, self._worked_at = 0.0, 0.0

    def __call__(self, waited: float) -> None:
        from compartmentd.system import daemons

        found = daemons.of(self._vault)
        if any(daemon.is_suspended for daemon in found):
            raise NotAnswering("the daemon is suspended, and does not answer")
        # A request may rightly wait its turn, but a hello waits only while the daemon opens or closes the vault.
        worked = sum(daemon.seconds_worked for daemon in found)
        if worked != self._worked:
            self._worked, self._worked_at = worked, waited
        elif not self.greeted and waited - self._worked_at >= IDLE_SECONDS:
            raise NotAnswering
