"""Explanations and the escape from jams, against an LP and brute force that share no code with them."""

import itertools

import numpy as np
import pytest
from headless import Tab
from oracles import Plain, potts_grid, potts_lp, random_grid, random_model, random_on_matrix
from scipy import optimize

from lpdg_viz import MRF, InputError, Options, Solver, example, explain, open_run, plot, record
from lpdg_viz.figures.payloads import solver_payload
from lpdg_viz.history.packing import unpack
from lpdg_viz.solver import tuning
from lpdg_viz.solver.why import search

RELAXED = Options(tighten=False, round_bound=False)


def ended(model, options=RELAXED, **keywords):
    solver = Solver(model, options, **keywords)
    while solver.status is None:
        solver.advance()
    return solver


def small_run(seed):
    """A small model, stopped early or late, and for every other seed with clusters."""
    makers = [
        lambda: random_model(seed, 7, higher=False),
        lambda: random_model(seed, 6, (2, 3), forbidden=0.05 * (seed % 3)),
        lambda: random_grid(seed, 3, 4),
        lambda: random_on_matrix(seed),
        lambda: random_model(seed, 9, (2, 2), higher=False),
    ]
    plain = makers[seed % 5]()
    family = ["dictionary", "cycles", "greedy"][seed % 3]
    options = Options.paper(
        first_sweeps=[2, 60][seed % 4 > 1], batch=2, sweeps_per_round=8, family=family, max_states=90
    )
    solver = Solver(plain.mrf(), options)
    while solver.status is None and not (solver.frame().phase == "score" and solver.frame().rounds == seed % 2 * 2):
        solver.advance()
    return plain, solver


def regions_of(frame):
    """The clusters as the oracle takes them. Triangles round a cycle's first node demand what the cycle does."""
    return [
        (nodes, bool(is_cycle))
        for nodes, is_cycle in zip(frame.clusters.nodes, frame.clusters.nodes.is_cycle, strict=True)
    ]


def check(plain, solver, spots):
    """The spots' weights can be completed to a feasible point, which saves what they say together."""
    frame = solver.frame()
    energy, weights = plain.energy(frame.labelling), {node: {label: 1.0} for node, label in enumerate(frame.labelling)}
    for spot in spots:
        assert all(
            mix != weights[node] and sum(mix.values()) == pytest.approx(1) for node, mix in spot.fractions.items()
        )
        assert set(spot.fractions) <= set(spot.window)
        weights |= spot.fractions
        better = [spot.better.get(node, label) for node, label in enumerate(frame.labelling)]
        assert energy - plain.energy(better) == pytest.approx(spot.improvement, abs=1e-6)
        held = [
            ((node,), np.where(np.arange(plain.counts[node]) == label, 0, np.inf))
            for node, label in enumerate(frame.labelling)
            if node not in spot.window
        ]
        best = Plain(plain.counts, plain.factors + held).optimum()
        assert spot.looseness == pytest.approx(best - (energy - spot.saving), abs=2e-4)
    least = plain.relaxation_value(frame.edges.tolist(), regions_of(frame), weights)
    assert energy - least == pytest.approx(sum(spot.saving for spot in spots), abs=1e-5)


@pytest.mark.parametrize("seed", range(100))
def test_explanations_are_feasible_save_what_they_say_and_reach_the_lp(seed, monkeypatch):
    plain, solver = small_run(seed)
    frame = solver.frame()
    if frame.energy == np.inf:
        with pytest.raises(InputError, match="forbidden state"):
            explain(solver)
        return
    check(plain, solver, spots := explain(solver))
    value = plain.relaxation_value(frame.edges.tolist(), regions_of(frame))
    assert sum(spot.saving for spot in spots) == pytest.approx(frame.energy - value, abs=2e-4)
    # Small windows cut through clusters and factors.
    monkeypatch.setattr(search.Explainer.__init__, "__defaults__", (None, 1))
    monkeypatch.setattr(search, "WINDOWS", [(4 + seed % 2, 3000)])
    check(plain, solver, explain(solver))


@pytest.mark.parametrize("seed", range(0, 60, 2))
def test_a_cycle_has_weights_that_no_mix_of_labellings_has(seed):
    solver = small_run(seed)[1]
    for spot in explain(solver) if solver.energy < np.inf else ():
        if spot.cycle:
            edges = [tuple(sorted(pair)) for pair in zip(spot.cycle, spot.cycle[1:] + spot.cycle[:1], strict=True)]
            states = [
                dict(zip(spot.cycle, labels, strict=True))
                for labels in itertools.product(*map(spot.fractions.get, spot.cycle))
            ]
            rows = [(i, j, a, b) for i, j in edges for a in spot.fractions[i] for b in spot.fractions[j]]
            matrix = [[state[i] == a and state[j] == b for state in states] for i, j, a, b in rows]
            wanted = [spot.pairs[i, j].get((a, b), 0) for i, j, a, b in rows]
            assert optimize.linprog(np.zeros(len(states)), A_eq=matrix, b_eq=wanted).status == 2
            assert "No real labelling can do that" in str(spot) or "exceptions weigh" in str(spot)


def test_the_triangle_is_explained_by_halves_round_its_one_cycle():
    (spot,) = explain(ended(example("triangle")))
    assert (spot.cause, spot.saving, sorted(spot.cycle)) == ("relaxation", pytest.approx(2), [0, 1, 2])
    assert spot.fractions == {node: {0: 0.5, 1: 0.5} for node in range(3)}
    assert "pays 2 less here than any real labelling can, by giving 3 nodes half of each of two labels" in str(spot)


def test_the_motorcycle_is_explained_whole_and_its_undecided_pixels_are_shown():
    problem = example("motorcycle")
    run = record(problem, RELAXED, initial=ended(problem, Options()).inspect().labelling())
    spots = explain(run)
    assert [(round(spot.saving, 3), len(spot.fractions), spot.cause) for spot in spots] == [
        (2.646, 39, "relaxation"),
        (0.271, 16, "relaxation"),
    ]
    assert run.result.gap == pytest.approx(sum(spot.saving for spot in spots), abs=1e-4)
    shares = run.frame().gaps.per_pixel
    cold = [node for node in spots[0].fractions if shares[node] < 1e-3]
    undecided = solver_payload(problem, run.solver_at(), None, {})[1][1]["undecided"]
    assert len(cold) > 30 and undecided[cold].all() and undecided.mean() < 0.01
    assert explain(run, cold[0]).saving == pytest.approx(2.646, abs=1e-3)
    assert "No part of the gap lies at this pixel" in str(explain(run, 5000))
    solver = run.solver_at()
    solver.add_cluster(spots[1].cycle)
    for _ in range(20):
        solver.advance()
    assert not explain(solver, spots[1].node).fractions


def test_a_wrong_labelling_is_told_from_a_loose_relaxation_and_can_be_accepted():
    solver = Solver(MRF.from_cost_volume(np.random.default_rng(0).random((4, 4, 2)), 0.6, 0.6))
    spot, before = explain(solver)[0], solver.energy
    assert (spot.cause, spot.cycle) == ("labelling", None)
    solver.offer(spot.better)
    assert (solver.frame().phase, before - solver.energy) == ("accept", pytest.approx(spot.saving))


def test_a_gap_that_is_only_due_to_the_messages_is_not_called_looseness():
    mrf = MRF.from_cost_volume(np.random.default_rng(0).random((4, 4, 2)), 0.6, 0.6)
    spots = explain(Solver(mrf, initial=ended(mrf).inspect().labelling()))
    assert spots and {(spot.cause, spot.saving) for spot in spots} == {("unexplained", 0)}
    assert "is not explained" in str(spots[0]) and explain(ended(mrf)) == []


def test_what_cannot_be_explained_is_refused_with_the_reason():
    solver = Solver(example("spin-glass"), Options(relaxation="semidefinite"))
    solver.advance()
    for arguments, reason in [
        ((solver,), "semidefinite"),
        ((example("triangle"),), "needs a Solver"),
        ((Solver(example("triangle")), 3), "from 0 to 2"),
    ]:
        with pytest.raises(InputError, match=reason):
            explain(*arguments)


@pytest.mark.slow
def test_the_first_relaxation_does_not_end_in_a_jam(monkeypatch):
    def shortfalls():
        solvers = (ended(MRF.from_cost_volume(*grid)) for grid in grids)
        return np.array(
            [
                (value - solver.lower_bound) / max(solver.energy - solver.lower_bound, 0.02)
                for value, solver in zip(values, solvers, strict=True)
            ]
        )

    grids = [potts_grid(seed) for seed in range(300, 350)]
    values = [potts_lp(*grid) for grid in grids]
    assert shortfalls().min() > -1e-6 and shortfalls().max() < 0.01
    monkeypatch.setattr(tuning, "MOST_ESCAPES", 0)
    assert (shortfalls() > 0.01).any()


def test_a_round_keeps_its_clusters_scores_and_says_what_it_did(tmp_path):
    run = record(
        example("deconv-text", crop_width=24), Options.paper(score="lpdg", batch=5, first_sweeps=40), time_limit=0.3
    )
    run.save(tmp_path / "run.lpdg")
    for rounds in (run.record.rounds, open_run(tmp_path / "run.lpdg").record.rounds):
        for step, each in [*rounds.items()][:2]:
            before, after = run.frame(step - 1), run.frame(each.last_step)
            assert [*each.clusters] == [*before.chosen] == [*before.candidates.nodes][:5]
            assert np.allclose([each.lpdg, each.sontag], [before.candidates.lpdg[:5], before.candidates.sontag[:5]])
            assert each.gain == pytest.approx(after.lower_bound - before.lower_bound) and each.gain > 0
            assert each.decoded_changed == (after.decoded != before.decoded).sum()


def test_the_explorer_explains_accepts_adds_and_undoes():
    tab = Tab("example=motorcycle&step=40").send("why", nodes=[], against="best")
    why, energy = tab.block("why"), tab.block("frame")["best"]["energy"]
    assert why["cause"] == "labelling" and not why["isWorking"]
    tab.send("accept")
    assert tab.block("frame")["best"]["energy"] == pytest.approx(energy - why["improvement"])
    again = Tab(tab.block("share")["query"])
    assert again.block("frame")["best"] == tab.block("frame")["best"] and again.block("why")["step"] == 41
    exec(tab.block("share")["python"], names := {})
    assert names["frame"].energy == tab.block("frame")["best"]["energy"]
    assert tab.send("undo").block("frame")["best"]["energy"] == energy and tab.block("why") == {}

    tab = Tab("example=triangle").send("end").send("why", nodes=[], against="best")
    assert tab.block("frame")["phase"] == "score"
    tab.send("add", nodes=[corner["node"] for corner in tab.block("why")["cycle"]])
    assert tab.block("why")["sentences"] == ["No gap is left to explain."]
    assert not len(unpack(tab.page.blocks["why"])[1]["why.nodes"])
    choice = tab.send("select", nodes=[0, 1, 2], against="best").block("inspection")["choice"]
    assert choice["lpdg"] == pytest.approx(2, abs=1e-3) == choice["outcome"]["gain"]
    assert tab.send("step", by=-1).block("why") == {} and not tab.errors()


def test_figures_draw_an_explanation(tmp_path):
    run = record(example("triangle"))
    run.save(tmp_path / "why.svg", why=True)
    assert "pays 2 less here" in (tmp_path / "why.svg").read_text()
    figure = plot(run, why=0)
    assert "pays 2 less here" in figure.layout.title.subtitle.text
    assert [trace.text for trace in figure.data if trace.type == "scatter" and trace.mode == "text"] == [
        ("A", "B", "C")
    ]
    with pytest.raises(InputError, match="needs the messages"):
        plot(run.problem, run.frame(), why=True)
