"""Derived data as the vault keeps it: labelled with the model and analyser that made it."""


def labelled(label: str, data: bytes) -> bytes:
    return label.encode() + b"\0" + data


def unlabelled(label: str, derived: bytes | None) -> bytes | None:
    """The data, or None if it is missing or was made by another model."""
    made_by, _, data = (derived or b"").partition(b"\0")
    return data if made_by == label.encode() else None
