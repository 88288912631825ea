"""The paper's claims, each with a rule that turns measurements into a verdict."""

from collections.abc import Callable, Iterable
from statistics import median

import numpy as np

from lpdg_viz.experiments.paper import RACES, Outcome
from lpdg_viz.solver.strategies.scores import PAPER_SCORES

Outcomes = dict[str, list[Outcome]]  # by experiment, one for each seed
Finding = tuple[list[bool], str]  # whether each part of a claim held, and the figures
TIGHT = "pairwise relaxation is already tight, so no score has anything to gain"
_TIE = 1e-4
_MOST_SEEDS = 0.8  # a claim must hold for this fraction of the seeds


def _final(outcome: Outcome, lane: str) -> float:
    return outcome["lanes"][lane]["curve"][-1][2]


def _by_race(outcomes: Outcomes, test: Callable[[Outcome], bool], what: str) -> Finding:
    held = {title: [test(outcome) for outcome in outcomes[name]] for name, title in RACES.items()}
    counts = ", ".join(f"{title} {sum(seeds)}/{len(seeds)}" for title, seeds in held.items())
    return [bool(np.mean(seeds) >= _MOST_SEEDS) for seeds in held.values()], f"{what}: {counts}"


def _beats(seeds: list[Outcome], lane: str, others: Iterable[str]) -> tuple[bool, str]:
    leads = [_final(outcome, lane) - max(_final(outcome, other) for other in others) for outcome in seeds]
    wins = sum(lead > _TIE for lead in leads)
    return wins >= _MOST_SEEDS * len(
        seeds
    ), f"{wins}/{len(seeds)} seeds, median lead {float(f'{median(leads):.3g}'):+,g}"


def _hybrid_is_best(outcomes: Outcomes) -> Finding:
    def leads(outcome: Outcome) -> bool:
        return _final(outcome, "hybrid") >= max(_final(outcome, score) for score in PAPER_SCORES) - _TIE

    return _by_race(outcomes, leads, "Seeds in which no score ends with a higher bound")


def _search_is_free(outcomes: Outcomes) -> Finding:
    def cost(seeds: list[Outcome], score: str) -> float:
        lanes = [outcome["lanes"][score] for outcome in seeds]
        return 1e3 * median(lane["search_seconds"] / max(lane["searches"], 1) for lane in lanes)

    costs = {
        title: [cost(outcomes[name], score) for score in ("lpdg", "random", "sontag")] for name, title in RACES.items()
    }
    figures = "; ".join(
        f"{title} {' / '.join(f'{value:.2g}' if value < 100 else f'{value:.0f}' for value in row)}"
        for title, row in costs.items()
    )
    return [
        lpdg <= 2 * random for lpdg, random, _ in costs.values()
    ], f"Milliseconds a search, lpdg / random / sontag; the rule is a factor of 2: {figures}"


def _crisp_matches(outcomes: Outcomes) -> Finding:
    return _by_race(outcomes, lambda outcome: outcome["crisp_matches"], "Seeds with identical bounds at every step")


def _random_on_k30(outcomes: Outcomes) -> Finding:
    held, figures = _beats(outcomes["figure-3"], "random", ("sontag", "crisp-sontag"))
    return [held], f"Random ends above both Sontag scores in {figures}"


def _stereo(outcomes: Outcomes) -> Finding:
    seeds = outcomes["figure-7"]
    loose, count = (median(outcome[key] for outcome in seeds) for key in ("loose", "candidates"))
    hybrid, random = (median(outcome["over_control"][place] for outcome in seeds) for place in (0, 1))
    figures = (
        f"All but {loose:,.0f} of {count:,.0f} have zero LPDG. At equal sweeps, hybrid gains {hybrid:.2g} over a run "
        f"without clusters, and random {random:.2g}"
    )
    return [loose < 0.05 * max(count, 1), hybrid > _TIE and random < hybrid / 10], figures


def _restoration(outcomes: Outcomes) -> Finding:
    poor, exact = ([outcome["errors"][name] for outcome in outcomes["figure-8"]] for name in ("pairwise", "tightened"))
    before, after = (" to ".join(dict.fromkeys(f"{end(each):.1f}" for end in (min, max))) for each in (poor, exact))
    reference = outcomes["figure-8"][0].get("reference", "original")
    figures = f"Pixels that differ from the {reference}: {before}% before, {after}% after"
    return [median(poor) > 10, median(exact) < 2], figures


def _greedy(outcomes: Outcomes) -> Finding:
    baselines = _beats(outcomes["figure-6"], "hybrid, greedy", ("sontag", "crisp-sontag", "random"))
    listed = _beats(outcomes["figure-6"], "hybrid, greedy", ("hybrid",))
    return [
        baselines[0],
        listed[0],
    ], f"Above the paper's baselines in {baselines[1]}; above hybrid on the dictionary in {listed[1]}"


def _exact_gains(outcomes: Outcomes) -> np.ndarray:
    return np.array([sample for outcome in outcomes["exact-gains"] for sample in outcome["samples"]]).reshape(-1, 3).T


def _lpdg_is_no_bound(outcomes: Outcomes) -> Finding:
    lpdg, _, gain = _exact_gains(outcomes)
    above, below = int((lpdg > gain + 1e-5).sum()), int((lpdg < gain - 1e-5).sum())
    return [
        above > 0,
        below > 0,
    ], f"Of {len(gain):,} triplets, LPDG is above the exact gain for {above:,} and below it for {below:,}"


def _sontag_is_a_bound(outcomes: Outcomes) -> Finding:
    _, sontag, gain = _exact_gains(outcomes)
    above = int((sontag > gain + 1e-5).sum())
    return [above == 0], f"It is above the exact gain for {above} of them, and positive for {(sontag > 1e-5).sum():,}"


def _best_labelling_helps(outcomes: Outcomes) -> Finding:
    return _by_race(
        outcomes, lambda outcome: outcome["best_less_current"] > _TIE, "Seeds with a higher bound at equal sweeps"
    )


CLAIMS = {
    "Hybrid is best for its time": _hybrid_is_best,
    "LPDG search costs about what random search does": _search_is_free,
    "`crisp-sontag` matches `sontag` sweep for sweep": _crisp_matches,
    "On K30, random does well": _random_on_k30,
    "In stereo nearly all 4-cycles have zero LPDG, and random is hopeless": _stereo,
    "In deconvolution the pairwise solution is poor, and the tightened one nearly exact": _restoration,
    "Greedy search wins on the 5×5 kernel": _greedy,
    "LPDG is neither an upper nor a lower bound on the true gain": _lpdg_is_no_bound,
    "Sontag's score is a lower bound on it": _sontag_is_a_bound,
    "Scoring against the best labelling beats scoring against the current one": _best_labelling_helps,
}


def verdicts(outcomes: Outcomes) -> str:
    """A Markdown table of every claim."""
    lines = ["| Claim | Verdict | Measured |", "|---|---|---|"]
    for claim, judge in CLAIMS.items():
        parts, figures = judge(outcomes)
        lines.append(
            f"| {claim} | {'Holds' if all(parts) else 'Holds in part' if any(parts) else 'Does not hold'} | {figures} |"
        )
    counts = {title: sum(outcome["draws"] for outcome in outcomes[name]) for name, title in RACES.items()}
    draws = (f"{title} {count}" for title, count in counts.items() if count)
    lines += ["", f"Models drawn to find a loose relaxation for each seed: {', '.join(draws)}."]
    lines += [f"The {title} model's {TIGHT}." for name, title in RACES.items() if outcomes[name][0].get("is_tight")]
    return "\n".join([*lines, ""])
