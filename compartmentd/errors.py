"""Every failure that a user can meet, named by their situation, with a stable code and exit status."""


class CompartmentError(Exception):
    code, exit_status = "failed", 1
    hint = ""
    message = "the operation failed"

    def __init__(self, message: str | None = None, hint: str | None = None) -> None:
        if message is not None:
            self.message = message
        if hint is not None:
            self.hint = hint
        super().__init__(self.message)

    def to_wire(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message} | ({"hint": self.hint} if self.hint else {})


class InvalidInput(CompartmentError):
    code, exit_status = "invalid", 2


class NotOneClaim(InvalidInput):
    code = "not_one_claim"
    hint = "split it into separate memories of one self-contained claim each (memory_store_many takes several)"


class BadSettings(InvalidInput):
    code = "bad_settings"
    hint = "mend the file, or use `compartment config`"


class VaultLocked(CompartmentError):
    code, exit_status = "locked", 3
    message = "the vault is locked"
    hint = "the user must run `compartment unlock` in a terminal"


class NoVault(CompartmentError):
    code, exit_status = "no_vault", 4
    message = "there is no vault yet"
    hint = "the user must run `compartment init` in a terminal"


class WrongPassphrase(CompartmentError):
    code, exit_status = "wrong_passphrase", 5
    message = "wrong passphrase"


class KeyfileNeeded(WrongPassphrase):
    code = "keyfile_needed"
    message = "this vault needs its keyfile as well as its passphrase"
    hint = "add `--keyfile FILE`"


class PassphraseNeeded(WrongPassphrase):
    code = "passphrase_needed"
    message = "this needs the passphrase"
    hint = "pass it with --passphrase-stdin"


class NotFound(CompartmentError):
    code, exit_status = "not_found", 6


class Denied(CompartmentError):
    code, exit_status = "denied", 7
    hint = "the owner can change this with `compartment grant`"


class VaultDamaged(CompartmentError):
    code, exit_status = "damaged", 8
    hint = "run `compartment verify`; `compartment recover NEW.vault` saves all that is still authentic"


class ReadOnly(VaultDamaged):
    code = "read_only"


class VaultReplaced(VaultDamaged):
    code = "replaced"
    message = "another program changed or replaced the vault's file, so nothing was written and the vault is now locked"
    hint = "the user must run `compartment unlock` in a terminal"


class ForeignVault(CompartmentError):
    """A file that this release must not touch: another product's vault, or a later format."""

    code, exit_status = "foreign_vault", 9


class DaemonUnavailable(CompartmentError):
    code, exit_status = "unavailable", 10


class NotRunning(DaemonUnavailable):
    code = "not_running"
    message = "the daemon is not running"
    hint = VaultLocked.hint


class NotAnswering(DaemonUnavailable):
    code = "not_answering"
    message = "the daemon did not answer in time"
    hint = "if that lasts, the user must run `compartmentctl stop`, which ends it, and then `compartment unlock`"


class ProtocolMismatch(DaemonUnavailable):
    code = "protocol_mismatch"
    hint = "run `compartmentctl stop` and `compartment unlock`, then restart this client"


class StorageFailed(CompartmentError):
    code, exit_status = "storage", 11
    hint = "check the free space and the permissions of the vault's folder, then try again"


class AlreadyExists(CompartmentError):
    code, exit_status = "exists", 12


class BadPack(CompartmentError):
    code, exit_status = "bad_pack", 13


def from_wire(failure: dict[str, str]) -> CompartmentError:
    kinds = [CompartmentError]
    for kind in kinds:
        kinds += kind.__subclasses__()
    kind = next((each for each in kinds if each.code == failure["code"]), CompartmentError)
    error = kind(failure["message"], failure.get("hint", ""))
    error.code = failure["code"]  # this process may not have loaded its class
    return error


def from_os_error(error: OSError) -> CompartmentError:
    message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    mistaken = isinstance(error, FileNotFoundError | IsADirectoryError | NotADirectoryError)
    return InvalidInput(message) if mistaken else StorageFailed(message, "")


def printable(message: str) -> str:
    """A path in a message need not be valid Unicode."""
    return message.encode(errors="replace").decode()
