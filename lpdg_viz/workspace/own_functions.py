"""The scores and families that a program passed in `Options` as functions, without registering them."""

from collections.abc import Mapping
from typing import Any

from lpdg_viz.history.record import RunRecord
from lpdg_viz.settings import NamedFunction
from lpdg_viz.solver.options import Options


class OwnFunctions:
    """Remembers each function that a page has met, so that menus, links and races can still name it."""

    def __init__(self) -> None:
        self.by_option: dict[str, dict[str, NamedFunction]] = {"score": {}, "family": {}}

    def note(self, options: Options) -> None:
        """Remember the functions in these options. Each replaces any earlier one of its name."""
        for option, functions in self.by_option.items():
            if isinstance(value := getattr(options, option), NamedFunction) and value.function:
                functions[str(value)] = value

    def note_run(self, record: RunRecord) -> None:
        for step in (-1, *sorted(record.events)):
            self.note(record.options_after(step))

    def value_of(self, option: str, text: str, label: str = "") -> Any:
        """Parse `text` as a value of `option`, or as a remembered function's name. Errors use `label`, if given."""
        return self.by_option.get(option, {}).get(text) or Options.specs()[option].parse(label or option, text)

    def with_texts(self, options: Options, texts: Mapping[str, str]) -> Options:
        """Like `Options.with_texts`, but a text may also name one of these functions."""
        specs = Options.specs()
        return options.with_values(
            {name: self.value_of(name, text) if name in specs else text for name, text in texts.items()}
        )
