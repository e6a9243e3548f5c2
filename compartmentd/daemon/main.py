"""One image of the daemon's process. It starts locked; the launcher, or a lock, put it here by exec."""

import logging
import sys

from compartmentd.daemon.handover import take_over
from compartmentd.system import sandbox


def main() -> None:
    sandbox.keep_memory_private()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # A search gives up the interpreter at each array operation, and would wait 5 ms each time behind an import.
    sys.setswitchinterval(0.0005)
    from compartmentd.daemon import server

    server.run(sys.argv[1], take_over())


if __name__ == "__main__":
    main()
