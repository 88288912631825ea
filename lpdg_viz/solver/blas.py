"""SciPy's linear algebra on one thread.

On a narrow band, OpenBLAS's threads mostly wait for one another, several times longer when a core is busy.
One thread also rounds in the same way whatever the number of cores.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock = threading.RLock()  # the limit is the whole process's, so two users could restore it out of order


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS and LAPACK to one thread within this block or decorated function."""
    with _lock, _controller().limit(limits=1, user_api="blas"):
        yield
