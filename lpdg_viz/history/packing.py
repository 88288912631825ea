"""The binary format in which data goes to the viewer: a JSON header and named arrays, packed as one block of bytes.

viewer/src/packing.js reads it. A "packed frame" is such a block, holding what the viewer shows of one step.

A block is a zlib stream of: the header's length (uint32), the header, and each array, padded to
8 bytes. The header's `arrays` lists [name, type, length, stored]; if fewer entries are stored than the
length, their indices (uint32) precede them and the rest are zero. All numbers are little-endian.
"""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from lpdg_viz.arrays import Floats

# Larger blocks take longer to compress than to send.
_WORTH_COMPRESSING = 2**17
_LARGEST = 2**30  # bytes after decompression; blocks also come from files, which may be damaged

# A gap is shown as a float32 with 10 bits of mantissa and exponents from 2^-30: 3 digits in 16 bits.
_DROPPED_BITS = 13
_FIRST_CODE = (127 - 30) << 10
INFINITE = 0xFFFF


def encode_gaps(gaps: Floats) -> np.ndarray:
    """Encode gaps in 16 bits each, keeping their order. Code 0 is no gap, and finite gaps saturate near 1.7e10."""
    codes, some = np.zeros(len(gaps), np.uint16), np.flatnonzero(gaps > 2.0**-30)  # few, in a large model
    bits = (values := gaps[some]).astype(np.float32).view(np.int32) + (1 << _DROPPED_BITS - 1)
    codes[some] = np.where(values == np.inf, INFINITE, np.minimum((bits >> _DROPPED_BITS) - _FIRST_CODE, INFINITE - 1))
    return codes


def encode_changes(changes: Floats) -> np.ndarray:
    """Encode changes of gaps like `encode_gaps`, but with the sign in the lowest bit, which is set for a rise."""
    codes = encode_gaps(np.abs(changes)) & 0xFFFE
    return codes | ((changes > 0) & (codes > 0))


def decode_gaps(codes: np.ndarray) -> Floats:
    """Return the gaps, to three digits, that codes from `encode_gaps` stand for."""
    values = ((codes.astype(np.int32) + _FIRST_CODE) << _DROPPED_BITS).view(np.float32)
    return np.select([codes == 0, codes == INFINITE], [0.0, np.inf], values.astype(np.float64))


def pack(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray], level: int | None = None) -> bytes:
    """Pack a header and arrays into one block, with zlib at this `level`. Mostly zero arrays are stored sparsely."""
    entries, pieces = [], []
    for name, array in arrays.items():
        values = flat = array.ravel()
        if np.count_nonzero(flat) * (4 + flat.itemsize) < flat.nbytes // 2:
            indices = np.flatnonzero(flat != 0)
            pieces.append(indices.astype(np.uint32).tobytes())
            values = flat[indices]
        entries.append([name, flat.dtype.name, len(flat), len(values)])
        pieces.append(values.tobytes())
    text = json.dumps({**header, "arrays": entries}, allow_nan=False).encode()
    pieces.insert(0, len(text).to_bytes(4, "little") + text)
    block = b"".join(part for piece in pieces for part in (piece, bytes(-len(piece) % 8)))
    return zlib.compress(block, int(len(block) < _WORTH_COMPRESSING) if level is None else level)


def unpack(packed: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the header and the flattened arrays of a block that `pack` made."""
    block = zlib.decompressobj().decompress(packed, _LARGEST)
    position = 4 + int.from_bytes(block[:4], "little")
    header = json.loads(block[4:position])

    def read(kind: str, count: int) -> np.ndarray:
        nonlocal position
        position += -position % 8
        values = np.frombuffer(block, kind, count, position)
        position += values.nbytes
        return values

    arrays = {}
    for name, kind, length, stored in header.pop("arrays"):
        indices = read("uint32", stored) if stored < length else slice(None)
        arrays[name] = np.zeros(length, kind)
        arrays[name][indices] = read(kind, stored)
    return header, arrays
