"""Methods: the ways to raise the lower bound, each behind the interface in `interface.py`.

To add one, write a subclass of `Method` in a file or folder here, and name it at the end of `_CLASSES`. The first
method that the options allow leads, and the others are offered turns in this order, which saved runs rely on too.
"""

import pkgutil
from collections.abc import Iterable

from lpdg_viz.model import MRF
from lpdg_viz.solver.methods.interface import Method
from lpdg_viz.solver.options import Options

_CLASSES = {
    "clusters": "clusters.method:ClusterPursuit",
    "elimination": "elimination.method:Elimination",
    "semidefinite": "semidefinite.method:Semidefinite",
}
METHODS: dict[str, type[Method]] = {name: pkgutil.resolve_name(f"{__name__}.{path}") for name, path in _CLASSES.items()}


def allowed_methods(options: Options) -> list[str]:
    """Return the names of the methods that may take steps, beginning with the one that leads."""
    return [name for name, method in METHODS.items() if method.is_allowed(options)]


def check_methods(mrf: MRF, planned: Iterable[Options | None]) -> None:
    """Raise an `InputError` that says why, if the model cannot take a method that any of these options ask for."""
    for options in filter(None, planned):
        for method in METHODS.values():
            if method.is_asked_for(options):
                method.check_model(mrf)


def uses_inequalities(method: str) -> bool:
    """Whether the method of this name tightens its relaxation by inequalities, and not by clusters."""
    return method in METHODS and METHODS[method].uses_inequalities
