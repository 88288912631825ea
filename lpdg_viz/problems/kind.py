"""What a kind of problem says about itself. Its flags, form, link and "Copy as" derive from this."""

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
    """Its functions get each file as a keyword, named by the file's role."""

    name: str
    title: str
    description: str
    settings: Settings  # the defaults
    build: Callable[..., Problem]  # (settings, **files)
    options: Mapping[str, Any] = field(default_factory=dict)  # where it departs from the solver's defaults
    _: KW_ONLY
    needed: Mapping[str, str] = field(default_factory=dict)  # role -> label
    optional: Mapping[str, str] = field(default_factory=dict)
    main: tuple[str, ...] = ()  # the settings to show first; by default, those that its settings name
    command: str | None = None
    summary: str = ""  # the command's line in --help
    # Given the values that the user has chosen so far, and new needed files, the settings to go on with.
    suggest: Callable[..., Settings] | None = None
    # Given the settings before a change and after it, and the needed files, those to go on with.
    adapt: Callable[..., Settings] | None = None
    preview: Callable[..., Preview] | None = None  # (settings, **needed files)
    python: Callable[..., str] | None = None  # (changed settings, **names of files) -> an expression for the model
    module: str | None = None  # what a program must import to know a kind that is not built in
    is_scene: bool = False  # found by --data
    is_held: bool = False  # a problem that a program has built, and that no link or command can name

    def __post_init__(self) -> None:
        object.__setattr__(self, "main", self.main or self.settings.main or tuple(self.settings.specs()))

    @property
    def is_example(self) -> bool:
        return not (self.needed or self.optional or self.is_held)

    def pose(self, changes: Mapping[str, Any], **files: File) -> Problem:
        """The problem, holding its warnings, with some settings changed."""
        problem = with_warnings(lambda: self.build(self.settings.with_values(changes), **files))
        return replace(problem, title=self.title) if self.is_example else problem


def keywords(values: Mapping[str, Any]) -> str:
    """Values as the arguments of a call in Python."""
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
