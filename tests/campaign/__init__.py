"""The durability campaign: kills, damage, failing disks and fuzzing. docs/durability.md gives its method."""
