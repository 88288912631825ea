"""Writing a file without losing the one that it replaces."""

import errno
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import FilePath, naming


def check_writable(path: FilePath) -> None:
    """Refuse a path that `replacing` would refuse. A pipe is not opened, since that would end its reader."""
    with naming(path):
        old = _existing(path)
        if old is None or stat.S_ISREG(old.st_mode):
            target = Path(os.path.realpath(path))
            if not target.parent.is_dir():
                raise InputError("there is no such folder")
            with _temporary_beside(target, old):
                pass


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces a file in one step, so that a failure leaves the old file whole.

    A link is followed, and the old file's permissions are kept. A pipe or a device is written to directly.
    """
    with naming(path):
        old = _existing(path)
        if old and not stat.S_ISREG(old.st_mode):
            with open(path, "wb") as direct:
                yield direct
            return
        target = Path(os.path.realpath(path))
        with _temporary_beside(target, old) as (name, stream):
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            stream.close()  # Windows cannot rename an open file
            name.replace(target)


def write_atomically(path: FilePath, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def _existing(path: FilePath) -> os.stat_result | None:
    try:
        old = os.stat(path)
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(old.st_mode):
        raise InputError("is a folder")
    if not os.access(path, os.W_OK):
        raise InputError(os.strerror(errno.EACCES))
    return old


@contextmanager
def _temporary_beside(target: Path, old: os.stat_result | None) -> Iterator[tuple[Path, BinaryIO]]:
    """Yield the path and stream of a temporary file, which is never more widely readable than the old file."""
    name = target.with_name(f".lpdg-{secrets.token_hex(8)}.part")
    try:
        name.touch(0o600 if old else 0o666, exist_ok=False)
        with name.open("wb") as stream:
            if old and sys.platform != "win32":
                # Only root may give a file away, and some file systems have neither owners nor modes.
                with suppress(OSError):
                    os.fchown(stream.fileno(), old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                with suppress(OSError):
                    os.fchmod(stream.fileno(), stat.S_IMODE(old.st_mode))
            yield name, stream
    finally:
        with suppress(OSError):  # it has been renamed, or could not be made
            name.unlink()
