"""Read PBM, PGM, PPM and PFM files, which hold a short header of text and then the numbers.

No library is used, because Pillow and netpbmfile both assume that one byte ends the header, and so shift every value of
a file with Windows line ends.
"""

import math
import re

import numpy as np

from lpdg_viz.formats.numbers import parse_numbers
from lpdg_viz.formats.raster import Raster, check_pixel_count

SIGNATURE = re.compile(rb"P[1-6fF][\s#]")
_FIELD = re.compile(rb"(?:\s|#[^\r\n]*+)*+([^\s#]{1,64})")
_LINE_END = re.compile(rb"[ \t]*+\r?\n")


def read_netpbm(content: bytes) -> Raster:
    """Return the stored values, or raise a `ValueError` that says what is damaged."""
    kind, fields, end = chr(content[1]), [], 2
    for _ in range(2 if kind in "14" else 3):
        if not (field := _FIELD.match(content, end)):
            raise ValueError("its header is cut short")
        fields.append(field[1])
        end = field.end()
    columns, rows = int(fields[0]), int(fields[1])
    last = 1.0 if kind in "14" else float(fields[2])  # the value of white, or the signed scale of a PFM
    if min(rows, columns) < 1 or not (abs(last) > 0 if kind in "fF" else 1 <= last <= 65535):
        raise ValueError("its header holds an impossible number")
    check_pixel_count(rows * columns)
    shape = rows, columns, 3 if kind in "36F" else 1
    if kind in "fF":
        return Raster(_binary(content, end, shape, "<f4" if last < 0 else ">f4")[::-1].astype(np.float32))
    values: np.ndarray
    if kind == "4":
        values = np.unpackbits(_binary(content, end, (rows, (columns + 7) // 8, 1), "u1"), axis=1, count=columns)
    elif kind in "56":
        values = _binary(content, end, shape, "u1" if last < 256 else ">u2")
    else:
        text = re.sub(r"#[^\r\n]*", "", content[end:].decode("latin-1"))
        values = parse_numbers(text.replace("0", "0 ").replace("1", "1 ") if kind == "1" else text).reshape(shape)
    if not 0 <= values.min() <= values.max() <= last:
        raise ValueError(f"it holds values outside 0 to {last:g}, the range that its header states")
    values = (1 - values if kind in "14" else values).astype(np.uint8 if last < 256 else np.uint16)
    return Raster(values, white=None if last in (255, 65535) else int(last))


def _binary(content: bytes, header_end: int, shape: tuple[int, int, int], dtype: str) -> np.ndarray:
    """Read the binary values after the header, which ends with one byte of white space or a whole line end."""
    size, start = math.prod(shape) * np.dtype(dtype).itemsize, header_end + 1
    is_windows, line_end = b"\r\n" in content[:header_end], _LINE_END.match(content, header_end)
    if line_end and (is_windows or len(content) - line_end.end() >= size):
        start = line_end.end()
    if len(content) - start < size:
        raise ValueError("it is cut short")
    rest = content[start + size :]
    # A file that was written in text mode has gained a byte at each value of 10, which shifts all that follows.
    may_be_shifted = is_windows and content.find(b"\r\n", start, start + size) >= 0
    if rest and (may_be_shifted or not (rest.isspace() or SIGNATURE.match(rest))):
        raise ValueError(f"it has {len(rest):,} more bytes than its header states; was it written in text mode?")
    return np.frombuffer(content, dtype, math.prod(shape), start).reshape(shape)
