"""Snapshots: the fields of a solver's dataclasses, written and read by one function each.

A snapshot lets a saved run go on exactly as the unbroken run would. It is a cache, private to the build that wrote it:
any other build passes over it, and goes on from the messages. To have new state saved, make it a field of a dataclass
that the scheduler holds. Kernels check no index, so an array of anything but finite floats must be `checked`.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import MISSING, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from lpdg_viz.errors import InputError

Snapshot = Mapping[str, np.ndarray]
_LARGEST = 1e150


def require(is_met: Any, name: str) -> None:
    """Refuse a part of a saved run that fails a check."""
    if not is_met:
        raise InputError(f"{name} does not fit the run")


def unsaved(default: Any = MISSING) -> Any:
    """A field that snapshots leave out, because it is given or can be made again."""
    return field(default_factory=MISSING if default is MISSING else lambda: default, metadata={"is_saved": False})


def checked(read: Callable[[Any, Any], Any], default: Any = MISSING, write: Callable[[Any], Any] | None = None) -> Any:
    """A field whose saved value passes through `read(relaxation, value)`, which refuses one that does not fit."""
    factory = MISSING if default is MISSING else lambda: default
    return field(default_factory=factory, metadata={"read": read, "write": write})


def labelling(relaxation: Any, value: np.ndarray) -> np.ndarray:
    """A check for `checked`: one valid label for each node."""
    return relaxation.mrf.check_labelling(value).copy()


def node_flags(relaxation: Any, value: np.ndarray) -> np.ndarray:
    """A check for `checked`: one boolean for each node."""
    require(value.shape == (relaxation.mrf.node_count,), "a set of nodes")
    return value.astype(bool)


def whole_numbers(_relaxation: Any, value: np.ndarray) -> np.ndarray:
    """A check for `checked`, of integers that only NumPy will use or that are checked later."""
    return value.astype(np.int64, casting="same_kind")


def write(parts: Mapping[str, Any]) -> Snapshot:
    """Return the fields of these dataclasses as named arrays. The one named "fields" holds all else, as JSON."""
    arrays: dict[str, np.ndarray] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value.copy()
            return {"array": name}
        return {
            each.name: (each.metadata.get("write") or (lambda same: same))(getattr(value, each.name))
            for each in fields(value)
            if each.metadata.get("is_saved", True)
        }

    arrays["fields"] = np.frombuffer(json.dumps(parts, default=encode).encode(), np.uint8)
    return arrays | {"build": np.array(_build()), "checksum": np.array(_checksum(arrays))}


def is_of_this_build(snapshot: Snapshot) -> bool:
    """Whether this very solver wrote a snapshot."""
    return str(snapshot.get("build")) == _build()


def read(snapshot: Snapshot) -> dict[str, Any]:
    """Return what `write` was given, with a dictionary in place of each dataclass."""
    arrays = {name: array for name, array in snapshot.items() if name not in ("build", "checksum")}
    require(str(snapshot.get("checksum")) == _checksum(arrays), "the snapshot")
    return json.loads(arrays["fields"].tobytes(), object_hook=lambda tree: arrays.get(tree.get("array"), tree))  # type: ignore[arg-type]


def fill(target: Any, values: Mapping[str, Any], relaxation: Any) -> None:
    """Set the fields of a dataclass, and of those within it, to the values that `read` has returned."""
    for each in (each for each in fields(target) if each.metadata.get("is_saved", True)):
        present, value = getattr(target, each.name), values[each.name]
        if value is not None and (check := each.metadata.get("read")):
            setattr(target, each.name, check(relaxation, value))
        elif is_dataclass(present):
            fill(present, value, relaxation)
        elif isinstance(present, dict) and any(map(is_dataclass, present.values())):
            for name, part in present.items():
                fill(part, value[name], relaxation)
        else:
            setattr(target, each.name, finite(value) if isinstance(value, np.ndarray) else value)


def finite(values: np.ndarray) -> np.ndarray:
    """Return a copy in float64, and refuse infinite values."""
    require((np.abs(values) < _LARGEST).all(), "an array of costs")
    return values.astype(np.float64, order="C")


def _checksum(arrays: Snapshot) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for name in sorted(arrays):
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()


@cache
def _build() -> str:
    source = "".join(path.read_text("utf-8") for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
