"""`Solver.update`: the run goes on with other costs, and nothing that was proved of the old ones survives."""

import numpy as np
import pytest
from oracles import random_grid, random_model, random_on_matrix

from lpdg_viz import MRF, InputError, Options, Solver, example, solve
from lpdg_viz.solver.certificate import check


def finished(solver):
    while solver.status is None:
        solver.advance()
    return solver


def test_messages_clusters_and_counts_are_kept_and_the_proof_is_dropped():
    mrf = example("triangle").mrf
    solver = finished(Solver(mrf, Options.paper()))
    before, messages = solver.frame(), solver.inspect().messages()
    solver.update(mrf.with_costs([0], [0, 0.25]))
    after = solver.frame()
    assert (after.phase, after.status, after.proof) == ("edit", None, None)
    assert (after.step, after.sweeps, [*after.clusters.nodes]) == (before.step + 1, before.sweeps, [(0, 1, 2)])
    assert np.array_equal(solver.inspect().messages(), messages)
    assert after.energy <= before.energy + 0.25


def test_without_its_clusters_it_is_back_at_the_pairwise_bound():
    solver = finished(Solver(mrf := example("triangle").mrf, Options.paper()))
    solver.options = Options(tighten=False, round_bound=False)
    solver.update(mrf, keep_clusters=False)
    assert finished(solver).status == "relaxed" and solver.lower_bound == pytest.approx(3)


def test_another_graph_starts_afresh():
    solver, other = finished(Solver(example("triangle"))), random_model(1)
    solver.update(other.mrf())
    assert not solver.inspect().messages().any() and not len(solver.frame().clusters)
    assert finished(solver).energy == pytest.approx(other.optimum())


def test_a_model_that_the_options_cannot_take_leaves_the_solver_as_it_was():
    solver = finished(Solver(example("triangle"), Options(relaxation="semidefinite")))
    with pytest.raises(InputError):
        solver.update(random_model(0, labels=(3, 3)).mrf())
    assert (solver.status, solver.energy) == ("optimal", 5)


@pytest.mark.parametrize("make", [random_grid, lambda seed: random_grid(seed, cap=2, signed=False), random_on_matrix])
@pytest.mark.parametrize("schedule", ["trws", "mplp"])
def test_costs_may_change_their_form_and_their_scale(make, schedule):
    solver = Solver(make(0).mrf(), Options(schedule=schedule))
    for seed, scale in enumerate([1, 1e9, 1e-6, 1, 1], 1):
        plain = make(seed)
        tables = [(scope, scale * table) for scope, table in plain.tables()]
        solver.update(plain.mrf() if scale == 1 else MRF.from_factors(plain.counts, tables))
        while solver.status is None:
            assert solver.lower_bound <= scale * (plain.optimum() + 1e-9)
            solver.advance()
        assert solver.energy == pytest.approx(scale * plain.optimum())
        assert solver.status == "optimal" or scale > 1


def test_a_stroke_is_solved_near_itself_and_checked_as_if_from_scratch():
    problem = example("motorcycle")
    solver, random = finished(Solver(problem)), np.random.default_rng(0)
    for label in (3, 12, None, 7):
        start = 185 * 40 + random.integers(30)
        problem, cold = problem.with_pins(np.arange(start, start + 40), label), None
        solver.update(problem)
        scheduler = solver.inspect().scheduler()
        assert scheduler.state.sweeper.focus.fraction < 0.1
        verdict, state = finished(solver).inspect().scheduler().state.verdict, scheduler.state
        cold = check(problem.mrf, state.relaxation.dual(), state.labelling, scheduler.proofs(), round_up=True)
        assert verdict[:-1] == cold[:-1] and np.array_equal(verdict.checked.minima, cold.checked.minima)
        assert (solver.status, solver.energy) == ("optimal", pytest.approx(solve(problem).energy, abs=1e-4))


@pytest.mark.parametrize("seed", range(10))
def test_an_earlier_check_hides_no_change_of_a_message_or_a_cost(seed):
    mrf, random = (
        random_model(seed, nodes=8).mrf() if seed % 2 else random_grid(seed, 5, 5).mrf(),
        np.random.default_rng(seed),
    )
    state = finished(Solver(mrf, Options(elimination="never"))).inspect().scheduler().state
    dual = state.relaxation.dual()
    for _ in range(20):
        earlier = check(mrf, dual, state.labelling).checked
        dual.values[random.integers(len(dual.values))] += random.normal()
        mrf = mrf.with_costs([node := random.integers(mrf.node_count)], random.normal(size=mrf.label_counts[node]))
        again, afresh = (check(mrf, dual, state.labelling, earlier=known) for known in (earlier, None))
        assert again[:-1] == afresh[:-1] and np.array_equal(again.checked.minima, afresh.checked.minima)


def test_a_change_everywhere_takes_the_head_start_from_the_old_messages():
    solver = finished(Solver(example("motorcycle"), Options(tighten=False)))
    solver.update(problem := example("motorcycle", smoothness=11.0))
    bounds, sweeps = [solver.lower_bound], solver.inspect().sweeps
    bounds += [solver.step().lower_bound]
    assert solver.inspect().sweeps > sweeps + 1 and bounds[1] > max(bounds[0], Solver(problem).step().lower_bound)


@pytest.mark.parametrize(
    ("nodes", "costs", "words"),
    [
        ([9], [0, 0], "one node or one edge"),
        ([0, 0], [0] * 4, "no edge"),
        ([0], [0], "shape"),
        ([0], [0, np.nan], "NaN"),
    ],
)
def test_wrong_costs_are_refused(nodes, costs, words):
    with pytest.raises(InputError, match=words):
        example("triangle").with_costs(nodes, costs)
