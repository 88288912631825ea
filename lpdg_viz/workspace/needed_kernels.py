"""Which kernels must be compiled before a page can work. This matters on a first start, when none is cached."""

from lpdg_viz.problems.examples import lesson_options
from lpdg_viz.problems.kinds import KINDS
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.warmup import Stage
from lpdg_viz.workspace.page import Page
from lpdg_viz.workspace.player import Player


def stage_for(page: Page) -> Stage:
    """Return the stage of compilation that a page needs. Only the unchanged first example needs less than all."""
    if not (isinstance(page, Player) and (playback := page.playback)):
        return Stage.ALL
    record, opening = playback.record, Recipe.of(next(iter(KINDS)))
    if (
        getattr(page, "recipe", None) != opening
        or record.events
        or record.saved
        or record.audit
        or record.initial is not None
    ):
        return Stage.ALL
    if record.first_options not in (Options(**opening.kind.options), lesson_options(opening.source)):
        return Stage.ALL
    if page.why or (page.selection and len(page.selection.nodes) > 2):
        return Stage.ALL
    run = playback.run
    is_relaxing = run.solver.inspect().next_phase == "relax" if run else playback.position == 0
    return Stage.RELAXING if is_relaxing else Stage.TRIPLETS
