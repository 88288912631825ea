"""What the Explore and Lesson pages share: playing a run, choosing what to show of it, and inspecting a place."""

from functools import lru_cache

from lpdg_viz.errors import InputError, as_sentence
from lpdg_viz.exports.stored_frames import kept_step
from lpdg_viz.figures.payloads import given_stamp, partial_frame_of, rounds_payload, timeline_payload, without_unseen
from lpdg_viz.figures.scene import first_reference, scene_payload
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import File
from lpdg_viz.history.packing import pack
from lpdg_viz.history.run import Run
from lpdg_viz.solver.inspect import GapCache
from lpdg_viz.solver.warmup import warm_up_progress
from lpdg_viz.workspace.messages import State
from lpdg_viz.workspace.page import Page, Request
from lpdg_viz.workspace.playback import FRAMES_AHEAD, Playback, PlaybackContext
from lpdg_viz.workspace.selection import Selection
from lpdg_viz.workspace.why import Why

_TOO_SLOW = "Paused: at its present pace, this gap would take more than ten minutes to close, if it ever does."
_EMPTY_BLOCK = pack({}, {})
_SMALL_FRAME_BYTES = 2**15  # a frame of at most this many bytes is sent whole, hidden layers included
# (n, edges): on a model with at least that many edges, play keeps a whole frame every n steps, for the timeline.
_KEPT_EVERY = ((25, 100_000), (10, 30_000), (5, 4000), (1, 0))


def _stored_notice(run: Run, step: int) -> str:
    """Return the notice for a step of a saved run that the solver cannot replay."""
    kept = kept_step(run, step)
    given = "" if run.given is None or run.has_packed_frame(kept) else " It has no gaps against your labelling."
    return (
        f"This solver does not retrace the saved run here, so the picture and downloads use the stored frame of step "
        f"{kept:,}. Its labellings and bounds are exact, but its local gaps have three digits.{given}"
    )


class Player(Page):
    def __init__(self) -> None:
        super().__init__()
        self.playback: Playback | None = None
        self.view: View | None = None  # until a viewer has said what it shows, it gets whole frames
        self.speed = 1.0
        self.selection: Selection | None = None
        self.why: Why | None = None
        self._gap_cache = GapCache()
        self._without_unseen = lru_cache(1)(without_unseen)

    @property
    def run_budget(self) -> int:
        return self.budget

    @property
    def lead(self) -> int:
        return FRAMES_AHEAD if (playback := self.playback) and playback.mode == "play" else 0

    def show(self, playback: Playback) -> None:
        """Put another run on show."""
        problem, before = playback.problem, self.playback.problem if self.playback else None
        if problem is not before:
            scene = pack(*scene_payload(problem, first_reference(playback.record.options_after(0))))
            if before is None or before.mrf.node_count != problem.mrf.node_count:
                self.selection = None
            self.blocks = {"scene": scene, "inspection": _EMPTY_BLOCK}
        self.playback = playback
        if self.selection:
            self.selection.forget_after(-1)

    def reset(self, playback: Playback) -> None:
        """Start over with the options on show."""
        self.show(Playback(playback.problem, playback.record.afresh(playback.options)))

    def handle(self, request: Request, file: File | None) -> None:
        match request:
            case {"do": "look", "view": dict(texts)}:
                view = View()
                for name, text in texts.items():
                    view = view.with_text(name, str(text))
                self.view = view
                return
            case {"do": "toggle"}:  # the page decides, since the viewer may not have heard of the last press yet
                request = {"do": "pause" if self.playback and self.playback.mode != "paused" else "play"}
        self.notice, playback = "", self.playback
        if playback is None or request.get("do") == "arrive":
            return
        match request:
            case {"do": "play"} if playback.is_at_end:
                self._play_again(playback)
            case {"do": "play" | "end" as mode}:
                playback.start(mode)
            case {"do": "round"}:
                playback.next_round()
            case {"do": "previous_round"}:
                playback.previous_round()
            case {"do": "pause"}:
                playback.pause()
            case {"do": "step", "by": 1 | -1 as change}:
                playback.go_to(playback.position + change)
            case {"do": "seek", "step": int(step)}:
                playback.scrub_to(step)
            case {"do": "reset"}:
                self.reset(playback)
            case {"do": "speed", "speed": int(speed) | float(speed)} if 0.01 <= speed <= 100:
                self.speed = speed
                playback.start(playback.mode)
            case {"do": "select", "nodes": list(nodes), "against": "best" | "decoded" | "given" as against}:
                self.selection = Selection(nodes, against) if nodes else None
                self.publish(**{} if nodes else {"inspection": _EMPTY_BLOCK})
                playback.show_again()
            case {"do": "why", "nodes": list(nodes), "against": "best" | "decoded" | "given" as against}:
                self.ask_why(playback, nodes, against)
            case {"do": "enough"} if self.why:
                self.why.stop()
            case {"do": "enough" | "dismiss"}:
                self.why = None
            case _:
                super().handle(request, file)

    def ask_why(self, playback: Playback, nodes: list[int], against: str) -> None:
        """Begin to explain the gap at these nodes. A certified step has none, so that of the first relaxation is."""
        if playback.mode != "round":
            playback.pause()
        run = playback.run
        if (
            run
            and playback.is_at_end
            and run.solver.status == "optimal"
            and against != "given"
            and not run.trace.is_tight
        ):
            playback.go_to(run.trace.first_stop or (0 if run.audit else run.head))
        self.why = Why(playback, nodes, against)

    def due(self) -> float | None:
        self.why = self.why if self.why and self.why.is_about(self.playback) else None
        return 0.0 if self.why and self.why.can_work else self.playback.due() if self.playback else None

    def work(self) -> None:
        assert self.playback is not None
        if self.why and self.why.is_about(self.playback) and self.why.can_work:
            return self.why.work(self.is_interrupted)
        self.playback.work(
            PlaybackContext(
                self.speed, self.run_budget, self.waited, self.is_interrupted, self._partial_frame, self._report_error
            )
        )
        if self.selection and self.playback.run and self.playback.is_exact:
            self.publish(inspection=self.selection.message(self.playback.run, self.playback.shown_problem))

    def halt(self) -> None:
        self.why = None
        if self.playback:
            self.playback.halt()

    def fit_budget(self) -> None:
        if self.playback and self.playback.run:
            self.playback.run.set_budget(self.run_budget)

    def state(self, playback: Playback) -> State:
        """Return the header of the "state" block: the position, mode, progress and any notice."""
        run, busy = playback.run, warm_up_progress()
        if not busy and run is None and not playback.is_at_rest:
            busy = 0, "Setting up the solver"
        elif not busy and (done := playback.replayed) is not None:
            busy = done, f"Replaying to step {playback.position:,} for exact values"
        notice = self.notice or (f"{_TOO_SLOW} {playback.outlook}" if playback.mode_to_resume else "")
        if not notice and run and not run.can_reach(playback.position):
            notice = _stored_notice(run, playback.position)
        return {
            "given": given_stamp(playback.record.given)["given"],
            "goOn": playback.mode_to_resume,
            "mode": playback.mode,
            "position": playback.position,
            "speed": self.speed,
            "notice": notice,
            "head": playback.head,
            "isExact": playback.is_exact,
            "busy": {"done": busy[0], "text": busy[1]} if busy else None,
            "historyBytes": run.nbytes if run else 0,
        }

    def announce(self) -> None:
        if (playback := self.playback) is None:
            return
        timeline, arrays = timeline_payload(playback.run) if playback.run else ({}, {})
        frames = playback.record.frames
        if playback.mode == "paused" and (first := frames.at_or_before(playback.record.trace.first_stop)) is not None:
            self.publish(before=frames[first])
        if playback.run and (playback.mode == "paused" or playback.run.solver.inspect().phase == "score"):
            self.describe("rounds", rounds_payload(playback.run)[0])
        self.publish(why=self.why.block() if self.why and self.why.is_about(playback) else _EMPTY_BLOCK)
        if frame := playback.frame:
            if self.view and len(frame) > _SMALL_FRAME_BYTES and not (playback.is_at_rest or playback.is_partial_frame):
                frame = self._without_unseen(frame, tuple(self.view.opacities), self.view.against)
            self.publish(frame=frame)
        self.publish(state=pack({**self.state(playback), **timeline}, arrays, level=0))

    def _play_again(self, playback: Playback) -> None:
        """Play from the start. If options were changed after the last step, start a new run with them."""
        if playback.options == playback.record.options_after(playback.position - 1):
            playback.go_to(0)
        else:
            self.reset(playback)
        (self.playback or playback).start("play")

    def _partial_frame(self, run: Run) -> bytes | None:
        """Return a cheaper frame of only the layers on show, or None if this step should keep a whole frame."""
        kept = run.frames.at_or_before(run.step)
        every = next(steps for steps, edges in _KEPT_EVERY if len(run.mrf.edges) >= edges)
        if self.playback and self.view and kept is not None and 0 < run.step - kept < every:
            return partial_frame_of(self.playback.problem, run, self.view, self._gap_cache)
        return None

    def _report_error(self, error: InputError) -> None:
        self.notice = as_sentence(str(error))
