"""Events: the changes that a user makes during a run, namely new options, clusters, labels and costs.

Links and command-line flags write them as text, such as `12:batch=7,score=lpdg;40:cluster=3-4-53`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lpdg_viz.errors import InputError
from lpdg_viz.problems.edits import Edits
from lpdg_viz.solver.options import Options

Edit = tuple[tuple[str, str], ...]  # a change of the model, which `edits.py` reads and writes
SETTING = "set."  # in an edit, this comes before the name of a setting
_STEPS = "cluster", "labels"


@dataclass(frozen=True)
class Event:
    """What the user changed between one step and the next."""

    options: Options | None = None
    cluster: tuple[int, ...] | None = None  # adding it is the next step
    labels: tuple[tuple[int, int], ...] | None = None  # (node, label) for the best labelling; likewise
    edit: Edit | None = None  # likewise
    edits: Edits | None = field(default=None, compare=False, repr=False)  # the whole model after that edit

    @property
    def is_a_step(self) -> bool:
        """Whether the next step does what the user asked for, and nothing else."""
        return self != Event(self.options)


def format_events(options: Options, events: Mapping[int, Event]) -> str:
    """Write events, keyed by step, as text. `options` are the options that the run started with."""
    parts = []
    for step, event in sorted(events.items()):
        texts = (event.options or options).texts_unlike(options)
        texts |= {"cluster": "-".join(map(str, event.cluster))} if event.cluster else {}
        texts |= {"labels": "-".join(str(number) for pair in event.labels for number in pair)} if event.labels else {}
        texts |= dict(event.edit or ())
        parts += [f"{step}:" + ",".join(f"{name}={text}" for name, text in texts.items())] if texts else []
        options = event.options or options
    return ";".join(parts)


def parse_events(
    options: Options, text: str, with_texts: Callable[[Options, Mapping[str, str]], Options] = Options.with_texts
) -> dict[int, Event]:
    """Read the text that `format_events` wrote. `with_texts` applies each change to the options before it."""
    events: dict[int, Event] = {}
    for part in filter(None, text.split(";")):
        try:
            head, items = part.split(":")
            step, texts = int(head), dict(item.split("=") for item in items.split(","))
            cluster, numbers = (tuple(map(int, texts.pop(name).split("-"))) if name in texts else () for name in _STEPS)
            labels = tuple(zip(numbers[::2], numbers[1::2], strict=True))
        except ValueError:
            raise InputError(f"changes must look like 12:batch=7;40:cluster=3-4-53, not {part!r}") from None
        if step <= max(events, default=-1):
            raise InputError("changes must be in the order of their steps, from 0 on")
        edit = tuple(
            (name, texts.pop(name)) for name in [*texts] if name in ("pin", "cost") or name.startswith(SETTING)
        )
        if bool(cluster) + bool(labels) + bool(edit) > 1:
            raise InputError(f"step {step} can be followed by a cluster, by labels or by an edit, but only by one")
        options = with_texts(options, texts)
        events[step] = Event(options if texts else None, cluster or None, labels or None, edit or None)
    return events
