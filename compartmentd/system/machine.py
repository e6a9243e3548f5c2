"""Memory, reading and load, as the model and the index need them."""

import mmap
import os

read_at = os.pread  # (descriptor, size, offset). Threads may share the descriptor


def blank_pages(size: int) -> mmap.mmap:
    """Zeros that take no memory until they are written, and that go back to the system when dropped."""
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE)


def load_average() -> float:
    """How many processes have lately been running, or waiting to."""
    return os.getloadavg()[0]
