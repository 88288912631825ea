"""The types of what a viewer and a page say to each other.

`python tests/test_messages.py` writes them to viewer/src/messages.d.ts, against which tsc checks the viewer. That test
also checks that the pages handle exactly these commands, and publish the state that is described here.
"""

from typing import Any, Literal, NotRequired, TypedDict

Running = Literal["play", "round", "end"]  # the last two run at full speed, to the end of the round or run
Mode = Literal["paused", Running]

# A request is {"do": name, **fields}. The comments say which page takes it.
COMMANDS: dict[str, dict[str, Any]] = {
    # Every page.
    "arrive": {"query": str, "isLink": bool},
    "seek": {"step": int},
    # Explore and Lesson.
    "play": {},
    "pause": {},
    "toggle": {},
    "step": {"by": Literal[1, -1]},
    "round": {},
    "previous_round": {},
    "end": {},
    "reset": {},
    "speed": {"speed": float},
    "select": {"nodes": list[int], "against": Literal["best", "decoded", "given"]},
    "why": {"nodes": list[int], "against": Literal["best", "decoded", "given"]},
    "enough": {},  # try no larger window
    "dismiss": {},
    "look": {"view": dict[str, str]},
    # Explore. A file comes beside "setting", "file", "labelling" and "audit".
    "add": {"nodes": list[int]},
    "accept": {},
    "prove": {},
    "audit": {},
    # With "drag" the run goes on solving. The further moves of one drag are undone together with its first.
    "setting": {"name": str, "text": NotRequired[str], "drag": NotRequired[Literal["first", "further"]]},
    "pin": {"nodes": list[int] | None, "label": int | None},  # None for all nodes, and for no label
    "costs": {"nodes": list[int], "texts": list[str], "drag": NotRequired[Literal["first", "further"]]},
    "file": {"role": str},
    "labelling": {},
    "initial": {"text": Literal["true", "false"]},
    "undo": {},
    "redo": {},
    # Explore and Compare.
    "source": {"text": str},
    "option": {"name": str, "text": str, "lane": NotRequired[str]},
    "cancel": {},
    # Compare.
    "setup": {"name": str, "text": str},
    "start": {},
    # Lesson.
    "open": {"example": str},
    "place": {"scene": int, "beat": int, "now": dict[str, Any]},
}
# The playground has no Python behind it. It takes many of those, and these.
PLAYGROUND_COMMANDS: dict[str, dict[str, Any]] = {"build": {"tool": str, "nodes": list[int], "at": list[float]}}


class Progress(TypedDict):
    done: float
    text: str


class State(TypedDict):
    """The header of the "state" block of Explore and Lesson."""

    mode: Mode
    goOn: Running | None  # the mode to resume, after a pause for slow progress
    position: int
    head: int
    isExact: bool
    speed: float
    notice: str
    busy: Progress | None
    given: int | None  # a checksum of the user's labelling
    historyBytes: int
    # Once the solver is set up.
    changes: NotRequired[list[int]]
    tightness: NotRequired[str]
    # On Explore only.
    canCancel: NotRequired[bool]  # what it is busy with
    trial: NotRequired[Any]
    search: NotRequired[dict[str, Any]]
