"""`Kind`, the description of one entry in the menu of problems. Its flags, form, link and "Copy as" follow from it."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from lpdg_viz.formats.files import File
from lpdg_viz.problems.problem import Problem, with_warnings
from lpdg_viz.settings import Settings

Preview = tuple[np.ndarray, str]  # a uint8 thumbnail and its caption


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind of problem: a built-in example, or a way to build a problem from the user's files.

    Each file has a role, such as "left" or "mask". The kind's functions get the files as keywords, named by role.
    """

    name: str
    title: str
    description: str
    settings: Settings  # the defaults
    build: Callable[..., Problem]  # (settings, **files)
    options: Mapping[str, Any] = field(default_factory=dict)  # solver options that differ from the defaults
    _: KW_ONLY
    needed: Mapping[str, str] = field(default_factory=dict)  # the label in the form of each required file, by role
    optional: Mapping[str, str] = field(default_factory=dict)
    main: tuple[str, ...] = ()  # the settings to show first; by default `settings.main`
    command: str | None = None
    summary: str = ""  # the command's line in --help
    # suggest(values that the user has chosen, **needed files) returns the settings for newly uploaded files.
    suggest: Callable[..., Settings] | None = None
    # adapt(settings before, settings after, **needed files) adjusts other settings when the user changes one.
    adapt: Callable[..., Settings] | None = None
    preview: Callable[..., Preview] | None = None  # (settings, **needed files)
    python: Callable[..., str] | None = None  # (changed settings, **names of files) -> an expression for the model
    module: str | None = None  # what a program must import to know a kind that is not built in
    is_from_data: bool = False  # whether it was found in the folder of --data
    is_held: bool = False  # whether a user's program built the problem, so that no link or command can name it

    def __post_init__(self) -> None:
        object.__setattr__(self, "main", self.main or self.settings.main or tuple(self.settings.specs()))

    @property
    def is_example(self) -> bool:
        return not (self.needed or self.optional or self.is_held)

    def pose(self, changes: Mapping[str, Any], **files: File) -> Problem:
        """Build the problem with some settings changed. Any warnings are stored in it."""
        problem = with_warnings(lambda: self.build(self.settings.with_values(changes), **files))
        return replace(problem, title=self.title) if self.is_example else problem


def keywords(values: Mapping[str, Any]) -> str:
    """Write values as the keyword arguments of a Python call."""
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
