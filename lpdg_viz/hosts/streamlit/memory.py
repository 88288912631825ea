"""Whether the server has room to keep the work of absent visitors."""

from contextlib import suppress
from pathlib import Path

import psutil

# Where a container states its limit, in versions 2 and 1 of Linux's control groups. psutil reports the whole machine.
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def is_memory_short() -> bool:
    """Whether this process holds over half of the memory. The other half is for the next model and other programs."""
    total = psutil.virtual_memory().total
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # the file is missing, or says "max"
            total = min(total, int(path.read_text(encoding="ascii")))
    return psutil.Process().memory_info().rss > total / 2
