"""Which problem to build: a kind, its settings and its files."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.formats.files import File
from lpdg_viz.problems.kind import Kind, Preview
from lpdg_viz.problems.kinds import KINDS
from lpdg_viz.problems.problem import Problem
from lpdg_viz.settings import Settings


@dataclass(frozen=True)
class Recipe:
    """All that is needed to build a problem: the name of its kind (`source`), its settings and its files.

    A recipe is immutable, and equal recipes give the same problem. Only `build` reports warnings.
    """

    source: str
    settings: Settings
    files: tuple[tuple[str, File], ...] = ()
    unlisted: Kind | None = None  # its kind, if that is not among `KINDS`
    chosen: frozenset[str] = field(default=frozenset(), compare=False)  # the settings that the user has set
    losses: tuple[str, ...] = field(default=(), compare=False)  # warnings on what the latest upload removed or reset

    @classmethod
    def of(cls, source: str) -> Self:
        """Return the recipe of the named kind, with its default settings and no files."""
        if source not in KINDS:
            raise InputError(f"there is no problem {source!r}; choose from {', '.join(KINDS)}")
        return cls(source, KINDS[source].settings)

    @classmethod
    def holding(cls, problem: Problem) -> Self:
        """Return a recipe for a problem that a program has already built."""
        kind = Kind("held", problem.title, "From your program.", Settings(), lambda _: problem, is_held=True)
        return cls(kind.name, kind.settings, unlisted=kind)

    @property
    def kind(self) -> Kind:
        return self.unlisted or KINDS[self.source]

    @property
    def missing(self) -> tuple[str, ...]:
        """The roles of the required files that have not been given yet."""
        return tuple(role for role in self.kind.needed if role not in dict(self.files))

    def with_settings(self, /, **values: Any) -> Self:
        """Return the recipe with the user's changes, and with any settings that the kind adjusts in turn."""
        settings, adapt = self.settings.with_values(values), None if self.missing else self.kind.adapt
        named = {*values, *settings.presets.get(values.get("preset", ""), ())} & settings.specs().keys()
        with collecting_warnings():
            settings = adapt(self.settings, settings, **self.needed_files()) if adapt else settings
        return replace(self, settings=settings, chosen=self.chosen | named, losses=())

    def with_file(self, role: str, file: File | None) -> Self:
        """Return the recipe with a file added, replaced or (given None) removed.

        Changing a required file starts a new problem. The old problem's optional files are removed, and settings that
        only made sense for it, such as a crop, are reset. The new problem's warnings name them. The user's other
        settings stay.
        """
        kind, files = self.kind, dict(self.files)
        if role not in (roles := [*kind.needed, *kind.optional]):
            raise InputError(f"this problem takes no file {role!r}")
        is_new = role in kind.needed and file != files.get(role)
        kept = self.needed_files() if is_new and not self.missing else files
        losses = self.losses if self.missing else ()
        if dropped := [each.name for name, each in files.items() if name not in kept]:
            losses += (f"these files belonged to the previous upload, and were removed: {', '.join(dropped)}",)
        given = {**kept, role: file}
        recipe = replace(self, files=tuple((name, each) for name in roles if (each := given.get(name))), losses=losses)
        return recipe.suited_to_files() if is_new and not recipe.missing else recipe

    def suited_to_files(self) -> Self:
        """Return the recipe with the settings that its kind suggests for its files, given the user's choices."""
        if not self.kind.suggest:
            return self
        specs = self.settings.specs()
        chosen = {name: getattr(self.settings, name) for name in specs if name in self.chosen}
        with collecting_warnings():
            settings = self.kind.suggest(chosen, **self.needed_files())
        reset = [name for name, value in chosen.items() if getattr(settings, name) != value]
        labels = ", ".join(f"“{specs[name].label}”" for name in reset)
        losses = (f"these settings belonged to the previous upload, and were reset: {labels}",) if reset else ()
        return replace(self, settings=settings, chosen=self.chosen.difference(reset), losses=self.losses + losses)

    def build(self) -> Problem:
        if self.missing:
            raise InputError(f"a file is still needed: {self.kind.needed[self.missing[0]]}")
        if self.kind.is_example:
            return _cached_example(self.kind, self.settings)
        problem = self.kind.pose(vars(self.settings), **dict(self.files))
        return replace(problem, warnings=(*self.losses, *problem.warnings)) if self.losses else problem

    def preview(self) -> Preview | None:
        if self.missing or not self.kind.preview:
            return None
        with collecting_warnings():
            return self.kind.preview(self.settings, **self.needed_files())

    def needed_files(self) -> dict[str, File]:
        return {role: file for role, file in self.files if role in self.kind.needed}


@lru_cache(maxsize=4)
def _cached_example(kind: Kind, settings: Settings) -> Problem:
    """Build an example once for all visitors who ask for it, which is safe because problems are immutable."""
    return kind.pose(vars(settings))
