"""What the sidebar says: which problem, and how to solve it."""

from dataclasses import dataclass, field

from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.problems.problem import Problem
from lpdg_viz.settings import Settings
from lpdg_viz.solver.options import Options

Kernel = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Recipe:
    """Two recipes are equal if they give the same problem, whatever their options."""

    source: str
    settings: Settings
    kernel: Kernel | None = None
    options: Options = field(default=Options(), compare=False)

    @classmethod
    def of_example(cls, name: str) -> "Recipe":
        example = EXAMPLES[name]
        return cls(name, example.settings, options=Options(**example.options))

    def build(self) -> Problem:
        extras = {"kernel": self.kernel} if self.kernel else {}
        return EXAMPLES[self.source].build(vars(self.settings), **extras)
