"""Read files from disk and uploaded files through one type, `File`."""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from lpdg_viz.errors import InputError

MAX_UNPACKED_BYTES = 256 * 2**20
COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class File:
    """A file's name and content. The name picks the format and is never opened as a path."""

    name: str
    content: bytes = field(repr=False)

    @property
    def format(self) -> str:
        """The lower-case suffix, once any suffix of compression is taken off."""
        return format_of(self.name)

    def text(self) -> str:
        """Return the content as text, decompressed first if the name ends in .gz or .xz."""
        content = self.content
        if opener := COMPRESSORS.get(Path(self.name).suffix.lower()):
            try:
                with opener(io.BytesIO(content)) as stream:
                    content = stream.read(MAX_UNPACKED_BYTES + 1)
            except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                raise InputError(f"cannot be unpacked ({error})") from None
        check_size(len(content))
        try:
            return content.decode("utf-8-sig").removesuffix("\x1a")  # Windows' `copy` ends a file with Ctrl-Z
        except UnicodeDecodeError as error:
            if content.startswith((b"\x1f\x8b", b"\xfd7zXZ", b"PK", b"BZh", b"MATLAB")):
                raise InputError("packed or binary, not text; only a name that ends in .gz or .xz unpacks") from None
            raise InputError(f"not UTF-8 text (see byte {error.start}); save it as UTF-8") from None


def format_of(name: FilePath) -> str:
    """The lower-case suffix of a name, once any suffix of compression is taken off."""
    path = Path(str(name).lower())
    return Path(path.stem).suffix if path.suffix in COMPRESSORS else path.suffix


def without_comments(text: str) -> str:
    """Drop from each # to the end of its line. Windows' 1.#INF and a spreadsheet's #N/A or #NUM! are no comments."""
    return re.sub(r"#(?<!\.#)(?!N/A|[A-Z/0]+[!?])[^\r\n]*", "", text)


@contextmanager
def naming(name: FilePath) -> Iterator[None]:
    """Put a file's name before any `InputError` or `OSError` of the block, and raise it as an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None


def load(source: File | FilePath) -> File:
    """Read a path into a `File`. A `File` is returned as it is."""
    if isinstance(source, File):
        return source
    path = Path(source)
    with naming(path):
        check_size(path.stat().st_size)
        return File(path.name, path.read_bytes())


def check_size(size: int) -> None:
    """Refuse a file that takes this many bytes once unpacked, if that is over the limit."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"larger than the limit of {MAX_UNPACKED_BYTES >> 20} MB unpacked; use a smaller file")
