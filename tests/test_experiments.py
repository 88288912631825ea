import csv
import json
from dataclasses import replace

import joblib
import numpy as np
import pytest
from oracles import Plain, random_grid, random_model

from lpdg_viz import Options, example, sweep_parameter
from lpdg_viz.cli import experiments, main
from lpdg_viz.experiments import claims, paper, quality
from lpdg_viz.experiments.exact import _lp_optimum, exact_samples
from lpdg_viz.experiments.race import Race, all_scores, relaxed


@pytest.mark.slow
def test_a_raced_run_equals_the_same_run_made_alone():
    mrf, options = random_model(0, 12, higher=False).mrf(), Options.paper(batch=2, top_k=6, seed=5)
    entrants = all_scores(options) | {"other": replace(options, score="random", seed=6, batch=3, sweeps_per_round=4)}
    race = Race(relaxed(mrf, options), entrants, np.inf)
    while not race.has_ended:
        race.advance()
    for name, lane in race.lanes.items():
        solver = relaxed(mrf, entrants[name])
        alone = [solver.frame(), *solver.steps()]
        assert len(lane.curve) > 20
        assert lane.curve[:, 2:].tolist() == [[frame.lower_bound, frame.energy] for frame in alone]
        assert list(lane.solver.frame().clusters.nodes) == list(alone[-1].clusters.nodes)
        assert lane.solver.status == alone[-1].status


@pytest.mark.slow
def test_a_race_starts_from_the_solved_relaxation():
    start = relaxed(example("motorcycle").mrf, Options.paper())
    assert start.lower_bound == pytest.approx(189_281.6, abs=0.1)
    ranking = start.step().candidates
    assert 0 < ranking.loose_count < 0.05 * ranking.open_count


def test_compare_on_the_command_line(lpdg, refusal, tmp_path):
    results = lpdg("compare", "triangle", "--csv", tmp_path / "race.csv")
    assert list(results) == ["sontag", "crisp-sontag", "lpdg", "hybrid", "random"]
    assert {(result["status"], result["energy"]) for result in results.values()} == {("optimal", 5)}
    assert len({result["pairwise_bound"] for result in results.values()}) == 1
    assert results["lpdg"]["seconds"] == results["lpdg"]["search_seconds"] + results["lpdg"]["message_passing_seconds"]
    with (tmp_path / "race.csv").open() as stream:
        assert float(list(csv.DictReader(stream))[-1]["lower_bound"]) == pytest.approx(5, abs=1e-4)
    assert "fixed family" in refusal("compare", "triangle", "--family", "auto")
    assert "No such file" in refusal("compare", "missing.uai")


@pytest.mark.parametrize("seed", [1, 3, 6])  # models whose pairwise LP is loose
def test_the_measured_true_gain_is_that_of_the_lp(seed):
    plain = random_model(seed, 7, labels=(2, 2), higher=False)
    *_, solver = quality.converge(plain.mrf(), Options.paper())
    samples = list(filter(None, quality.samples(solver, 6, 300)))
    assert max(sample.gain for sample in samples) > 0.01
    for sample in samples:
        assert sample.gain == pytest.approx(plain.lp_bound([sample.nodes]) - plain.lp_bound(), abs=1e-3)
    assert quality.rank_correlation([1, 2, 3], [0.1, 5, 6]) == 1
    assert quality.rank_correlation([0, 1e-12, 0], [1, 2, 3]) is None


def test_the_exact_gains_come_from_a_right_lp():
    costs = dict(random_grid(0, 2, 2).tables()) | {(0, 3): 3 * np.eye(3), (0, 1, 3): np.zeros((3, 3, 3))}
    assert _lp_optimum(costs) == pytest.approx(Plain([3] * 4, list(costs.items())).lp_bound())
    samples = list(exact_samples(0, 6))
    assert samples and all(sample.sontag <= sample.gain + 1e-6 for sample in samples)


def build(seed):
    return random_grid(seed, 6, 6).mrf()


@pytest.mark.slow
def test_a_sweep_gives_the_same_rows_on_any_back_end_and_can_be_cancelled():
    def rows(**keywords):
        found = sweep_parameter(build, "batch", [1, 8], [0, 1], **keywords)
        return [(row["value"], row["seed"], row["energy"], row["sweeps"]) for row in found]

    here = rows()
    assert [row[:2] for row in here] == [(1, 0), (8, 0), (1, 1), (8, 1)]
    with joblib.parallel_config(backend="loky", n_jobs=2):
        assert rows() == here
    assert rows(should_stop=lambda: True) == []


def test_the_papers_synthetic_problems():
    complete, grid = example("k30").mrf, example("potts-grid").mrf
    assert (len(complete.edges), set(complete.label_counts)) == (435, {20})
    assert complete.edges.tables.var() == pytest.approx(4, rel=0.02)
    assert (grid.shape, set(grid.label_counts)) == ((20, 20), {50})
    assert (grid.edges.weights.min(), grid.edges.weights.max()) == pytest.approx((-1, 1), abs=0.02)


@pytest.mark.slow
def test_reproduce_writes_every_figure_and_verdict_and_resumes(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(experiments, "_QUICK", (0.05, 1))
    monkeypatch.setattr(paper, "relaxed", lambda mrf, options: relaxed(mrf, replace(options, first_sweeps=20)))
    command = ["reproduce", "--quick", "--out", str(tmp_path)]
    assert main(command) == 0
    assert {path.stem for path in tmp_path.glob("*.png")} == {
        "exact-gains",
        *(f"figure-{number}" for number in range(3, 9)),
    }
    assert all(f"| {claim} | " in (tmp_path / "claims.md").read_text(encoding="utf-8") for claim in claims.CLAIMS)

    kept = next(tmp_path.glob("runs/exact-gains*"))
    kept.write_text(json.dumps({"samples": [[2, 1.5, 1]]}))
    next(tmp_path.glob("runs/figure-8*")).unlink()
    capsys.readouterr()
    assert main(command) == 0
    output = capsys.readouterr()
    assert output.err.count("done before") == 6
    assert "lower bound on it | Does not hold" in output.out and "on the true gain | Holds in part" in output.out
