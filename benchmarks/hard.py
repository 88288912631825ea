"""Models on which clusters give up: python -m benchmarks.hard [small glasses blurs wiener overhead]"""

import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np
import skimage

from benchmarks.competition import evidence_of, models_in
from benchmarks.measure import DATA, lpdg, print_table
from lpdg_viz import MRF, Options, Result, example, read_uai, solve
from lpdg_viz.solver.options import CLUSTERS_ONLY

Row = dict[str, str]
_SEEDS = range(10, 15)
_WIDE_GAUSSIAN = "gauss:1.5"  # 7x7


def _outcome(result: Result) -> str:
    if result.proof:
        return f"{result.proof}, {result.seconds:.1f} s"
    return f"a gap of {100 * result.gap / abs(result.energy):.2g}%"


def small() -> Iterator[Row]:
    """Complete graphs with random tables, and about 2^24 joint states."""
    for nodes, labels in ((24, 2), (15, 3), (12, 4), (8, 8), (6, 16), (4, 64)):
        results = []
        for random in map(np.random.default_rng, _SEEDS):
            scopes = [*itertools.combinations(range(nodes), 3 if labels < 4 else 2)]
            factors = [(scope, random.normal(size=[labels] * len(scope))) for scope in scopes]
            results.append(solve(MRF.from_factors([labels] * nodes, factors), time_limit=120))
        certified, slowest = sum(result.status == "optimal" for result in results), max(r.seconds for r in results)
        yield {"Model": f"{nodes} nodes, {labels} labels", "Certified": f"{certified}", "Slowest": f"{slowest:.1f} s"}


@numba.njit
def _anneal(couplings: np.ndarray, temperatures: np.ndarray) -> float:
    """The energy s'Js / 2 after one run of the Metropolis rule from random spins."""
    spins = np.sign(np.random.random(len(couplings)) - 0.5)
    fields = (couplings * spins).sum(axis=1)
    for temperature in temperatures:
        for spin in range(len(spins)):
            if np.random.random() < np.exp(2 * spins[spin] * fields[spin] / temperature):
                spins[spin] *= -1
                fields += 2 * spins[spin] * couplings[spin]
    return (spins * fields).sum() / 2


def _annealed(couplings: np.ndarray, seconds: float) -> float:
    temperatures = np.geomspace(1.5, 0.05, 2000) * couplings.std() * len(couplings) ** 0.5
    best, start = _anneal(couplings, temperatures), time.perf_counter()
    while time.perf_counter() - start < seconds:
        best = min(best, _anneal(couplings, temperatures))
    return best


def glasses() -> Iterator[Row]:
    for (name, nodes), seed in itertools.product((("Gaussian", 40), ("Gaussian", 100), ("MaxCut", 100)), _SEEDS):
        random, pairs = np.random.default_rng(seed), np.transpose(np.triu_indices(nodes, 1))
        weights = random.normal(size=len(pairs)) if name == "Gaussian" else (random.random(len(pairs)) < 0.5) / 2
        offset = 0 if name == "Gaussian" else -1  # so that the energy is minus the cut
        costs = np.array([[1, -1], [-1, 1]]) + offset
        mrf = MRF.from_edges(np.zeros((nodes, 2)), pairs[weights != 0], weights[weights != 0], costs)
        result, couplings = solve(mrf, time_limit=10), np.zeros((nodes, nodes))
        couplings[*pairs.T] = weights
        row = {"Model": f"{name}, {nodes} spins, seed {seed}", "Within 10 s": _outcome(result)}
        early = min(energy for seconds, _, energy in result.trace if seconds <= 1)
        annealed = _annealed(couplings + couplings.T, 10) + offset * weights.sum() if nodes > 40 else np.nan
        yield row | {"Energy after 1 s": f"{early:.3f}", "An annealer's after 10 s": f"{annealed:.3f}"}


def blurs() -> Iterator[Row]:
    texts = {"`gauss5`": {"kernel": "gauss5"}, "`box5`": {"kernel": "box5"}}
    texts["`box5`, noise 0.02, smoothness 1"] = {"kernel": "box5", "noise": 0.02, "smoothness": 1}
    for name, settings in texts.items():
        outcomes = (_outcome(solve(example("deconv-text", seed=seed, **settings))) for seed in (0, *_SEEDS[:2]))
        yield {"Problem": f"Text, {name}", "Within 60 s": "; ".join(outcomes)}
    with tempfile.TemporaryDirectory() as folder:
        skimage.io.imsave(path := Path(folder, "horse.png"), np.uint8(255) * ~skimage.data.horse()[:240:4, ::4])
        run = lpdg("deconvolve", path, "--kernel", "box5")
    outcome = f"a gap of {100 * run['gap'] / run['energy']:.2g}%, in {run['megabytes']:.0f} MB"
    yield {"Problem": "A 60×100 horse, `box5`", "Within 60 s": outcome}


def wiener() -> Iterator[Row]:
    """The filter's balance and threshold are the best for each picture, which takes the truth."""
    pictures = ("deconv-text", "deconv-rings", "deconv-blobs")
    for name, (noise, smoothness) in itertools.product(pictures, ((0.02, 1), (0.1, 4))):
        problem = example(name, kernel=_WIDE_GAUSSIAN, noise=noise, smoothness=smoothness)
        seen, truth, filtered = problem.observation, problem.truth, np.inf
        for balance in np.geomspace(1e-4, 3, 19):
            grey = skimage.restoration.wiener(np.pad(seen.values, 8), seen.kernel, balance, clip=False)[8:-8, 8:-8]
            filtered = min(filtered, *(((grey.ravel() > cut) != truth).sum() for cut in np.linspace(0.3, 0.7, 9)))
        result = solve(problem, time_limit=20)
        row = {"Picture": f"{name}, noise {noise}", "Wiener": f"{filtered}"}
        yield row | {"Ours": f"{(result.labelling != truth).sum()}", "Within 20 s": _outcome(result)}


def overhead() -> Iterator[Row]:
    """Where clusters certify in more than a moment: the default's time over theirs, each the least of three."""
    names = ("deconv-maze", "deconv-qr", "deconv-rings", "motorcycle", "layers", "potts-grid")
    models = {name: example(name).mrf for name in names}
    paths = [*models_in([DATA / "uai"]), *sorted((DATA / "models").glob("*.xz"))]
    for name, mrf in (models | {path.name.split(".")[0]: read_uai(path, evidence_of(path)) for path in paths}).items():
        first = solve(mrf, clusters := Options(**CLUSTERS_ONLY), time_limit=10)
        if first.proof and first.seconds > 0.1:
            times = [[solve(mrf, options).seconds for options in (clusters, Options())] for _ in range(3)]
            alone, default = np.min(times, axis=0)
            yield {"Model": name, "Clusters only": f"{alone:.2f} s", "Default": f"{default / alone:.2f}×"}


if __name__ == "__main__":
    tables = {table.__name__: table for table in (small, glasses, blurs, wiener, overhead)}
    for title in sys.argv[1:] or tables:
        print_table(title, list(tables[title]()))
