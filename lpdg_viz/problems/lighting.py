"""Estimate the grey levels of ink and paper in a blurred picture, under light that varies slowly.

The model is grey = paper + (ink - paper) K x + noise, where K is the blur, x is the sharp binary picture, and paper and
ink are quadratics in the position. A blurred stroke may never reach the level of its ink, so a histogram cannot show
that level. Instead, a rough restoration of x alternates with a least-squares fit of the levels.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lpdg_viz.arrays import Floats
from lpdg_viz.errors import InputError, warn
from lpdg_viz.model.grid import neighbour_pairs
from lpdg_viz.slices import allow_stop

LEVELS = {"full": "Black and white", "auto": "Estimated"}
_STARTS = (1.0, 1.6, 2.6)  # the contrasts to start from, as multiples of the one that the picture shows
_PUSHES = (0, 0, 0.3, 0.6, 1, 1, 1)  # how strongly each round pushes the restoration towards 0 or 1
_STEPS = 20  # gradient steps in each round
_MISFIT = 0.2  # given levels that are further than this fraction of the contrast from the fit get a warning
_LOW_NOISE = 0.05  # up to this fraction of the contrast, the rough restoration's weakest prior suffices
_MOST_STIFFNESS = 8  # a stronger prior would wash out the rough restoration


class Levels(NamedTuple):
    """The grey levels of ink and of paper at each pixel, and how well they fit the picture."""

    ink: Floats  # at each pixel
    paper: Floats
    cost: float = 0  # minus the log posterior of the fit, divided by the number of pixels
    is_even: bool = True  # whether constant levels fit about as well
    noise: float = 0  # the root mean square of what the fit leaves unexplained, in grey levels

    @property
    def is_ink_dark(self) -> bool:
        return bool(self.ink.mean() < self.paper.mean())

    @property
    def contrast(self) -> float:
        return float(np.abs(self.ink - self.paper).mean())

    def ink_in(self, grey: Floats) -> Floats:
        """The picture with paper at 0 and ink at 1."""
        return ((grey.ravel() - self.paper) / (self.ink - self.paper)).reshape(grey.shape)


def levels_text(levels: Any) -> str:
    """Check the setting `levels`, and return it as "full", "auto" or "INK,PAPER"."""
    if isinstance(levels, str) and levels in LEVELS:
        return levels
    try:
        ink, paper = map(float, levels.split(",") if isinstance(levels, str) else levels)
    except (TypeError, ValueError):
        raise InputError(f"levels must be full, auto, or INK,PAPER such as 60,200, not {levels!r}") from None
    if not (0 <= ink <= 255 and 0 <= paper <= 255 and abs(ink - paper) >= 1):
        raise InputError(f"the levels of ink and paper must be from 0 to 255 and at least 1 apart, not {levels!r}")
    return f"{ink:g},{paper:g}"


def levels_for(grey: Floats, blur: sparse.csr_array, text: str) -> Levels:
    """Return the levels that the text "auto" or "INK,PAPER" asks for.

    In uneven light, given levels apply at the pixel where they fit best, and elsewhere vary as the estimated ones do.
    """
    if text == "auto":
        bright, dark = (_estimate(grey, blur, sign) for sign in (1, -1))
        # The border alone tells ink from paper. Where it does not, ink is the rarer.
        is_tie = abs(bright.cost - dark.cost) < 0.02
        found = min(bright, dark, key=lambda levels: levels.ink_in(grey).mean() if is_tie else levels.cost)
        return _refitted_for_noise(grey, blur, found)
    ink, paper = map(float, text.split(","))
    found = _refitted_for_noise(grey, blur, _estimate(grey, blur, np.sign(ink - paper)))
    given = Levels(np.full(grey.size, ink), np.full(grey.size, paper))
    if not found.is_even:
        at = np.argmin(np.hypot(found.ink - ink, found.paper - paper))
        papers, contrasts = found.paper + paper - found.paper[at], found.ink - found.paper
        given = Levels(papers + contrasts * (ink - paper) / contrasts[at], papers)
    return _checked(grey, blur, given, text)


def full_range(grey: Floats, blur: sparse.csr_array, is_ink_dark: bool) -> Levels:
    """Take black and white as the levels, and warn if the picture does not fit them."""
    ink, paper = (0, 255) if is_ink_dark else (255, 0)
    given = Levels(np.full(grey.size, ink), np.full(grey.size, paper))
    return _checked(grey, blur, given, f"{ink},{paper}")


def _checked(grey: Floats, blur: sparse.csr_array, given: Levels, text: str) -> Levels:
    """The given levels, with the noise that the best fit measures. Warn if that fit has quite other levels."""
    found = levels_for(grey, blur, "auto")
    stated, seen = np.sort(given[:2], axis=0), np.sort(found[:2], axis=0)
    misfit = np.sqrt(np.square(stated - seen).mean(axis=1)).max() / np.diff(stated, axis=0).mean()
    rim = np.concatenate([(ink := found.ink_in(grey))[[0, -1]].ravel(), ink[:, [0, -1]].ravel()])
    is_negative = given.is_ink_dark != found.is_ink_dark and rim.mean() < 0.1  # the margin is paper by the fit
    if np.ptp(grey) and (misfit > _MISFIT or is_negative):
        warn(
            f"the picture has ink near {found.ink.mean():.0f} and paper near {found.paper.mean():.0f}"
            f"{'' if found.is_even else ' in uneven light'}, which does not fit the levels {text}; "
            "set the levels to auto (--levels auto)"
        )
    return given._replace(noise=found.noise)


def _refitted_for_noise(grey: Floats, blur: sparse.csr_array, first: Levels) -> Levels:
    """Fit a noisy picture again, with a prior that grows with the noise's variance.

    Under a weak prior the rough restoration explains noise by specks of ink, which overstates the contrast.
    """
    stiffness = min((first.noise / first.contrast / _LOW_NOISE) ** 2, _MOST_STIFFNESS)
    return _estimate(grey, blur, -1 if first.is_ink_dark else 1, stiffness) if stiffness > 1 else first


def _estimate(grey: Floats, blur: sparse.csr_array, sign: float, stiffness: float = 1) -> Levels:
    """The best fit with ink brighter than paper, or darker if `sign` is -1."""
    fitter, values = _Fitter(grey, blur, sign, stiffness), grey.ravel()
    paper = fitter.envelope()
    shown = max(float(np.quantile(sign * (values - paper), 0.995)), 1)
    fits = (fitter.refined(Levels(paper + sign * shown * factor, paper, np.inf)) for factor in _STARTS)
    return min(fits, key=lambda levels: levels.cost)


class _Fitter:
    """Fits the levels to one picture. `sign` is 1 if ink is brighter than paper, and `stiffness` scales the prior."""

    def __init__(self, grey: Floats, blur: sparse.csr_array, sign: float, stiffness: float) -> None:
        self._grey, self._sign = grey.ravel(), sign
        self._blur = blur.astype(np.float32)
        y, x = (axis.ravel() for axis in np.meshgrid(*(np.linspace(-1, 1, n) for n in grey.shape), indexing="ij"))
        self._basis = np.stack([np.ones(grey.size), x, y, x * y, x * x - 1 / 3, y * y - 1 / 3], axis=1)
        self._pairs = np.concatenate([neighbour_pairs(grey.shape, 0, 1), neighbour_pairs(grey.shape, 1, 0)]).T
        joined = sparse.csr_array((np.ones(self._pairs.shape[1]), tuple(self._pairs)), shape=blur.shape)
        # What one pixel's flip costs the data term. The prior and the push are in proportion.
        self._unit = float(blur.power(2).sum(axis=0).mean())
        weight = 0.05 * stiffness * self._unit
        self._prior = (weight * sparse.csgraph.laplacian(joined + joined.T)).tocsr().astype(np.float32)
        self._rate = 1 / float(abs(blur).sum(axis=0).max() * abs(blur).sum(axis=1).max() + 8 * weight)

    def envelope(self) -> Floats:
        """Guess the paper's level as a plane, by least squares that nearly ignore values on the ink's side of it."""
        plane, weights = self._basis[:, :3], np.ones(len(self._grey))
        for _ in range(8):
            paper = plane @ np.linalg.lstsq(plane * weights[:, None], self._grey * weights)[0]
            weights = np.where(self._sign * (self._grey - paper) > 0, 0.2, 1)
        return paper

    def refined(self, levels: Levels) -> Levels:
        """Improve the levels, by restoring the picture and fitting the levels in turn."""
        ink = levels.ink_in(self._grey).clip(0, 1).astype(np.float32)
        for push in _PUSHES:
            allow_stop()
            ink = self._restored(ink, levels.ink_in(self._grey).astype(np.float32), push)
            levels = self._fitted(ink > 0.5) or levels
        return levels

    def _restored(self, ink: np.ndarray, target: np.ndarray, push: float) -> np.ndarray:
        """Restore the picture roughly, with values in [0, 1], by accelerated projected gradient descent.

        A multiple of x (1 - x) is added to the energy, to push the values towards 0 or 1.
        """
        ahead, back = ink, self._blur.T
        for step in range(_STEPS):
            slope = back @ (self._blur @ ahead - target) + self._prior @ ahead - 0.5 * push * self._unit * (ahead - 0.5)
            ink, before = (ahead - self._rate * slope).clip(0, 1), ink
            ahead = ink + step / (step + 3) * (ink - before)
        return ink

    def _fitted(self, ink: np.ndarray) -> Levels | None:
        """Fit the levels to a binary restoration by least squares. Return None if that leaves no contrast."""
        cover, basis, grey = self._blur @ ink.astype(np.float64), self._basis, self._grey
        terms = np.hstack([basis, basis * cover[:, None]])
        # This penalty keeps the fitted contrast from growing without limit where there is no ink.
        ridge = np.diag([0] * 7 + [0.005 * cover @ cover] * 5)
        weights = np.linalg.lstsq(terms.T @ terms + ridge, terms.T @ grey)[0]
        even = np.linalg.lstsq(terms[:, [0, 6]], grey)[0]
        error, even_error = (np.square(fit - grey).mean() + 0.1 for fit in (terms @ weights, terms[:, [0, 6]] @ even))
        if is_even := even_error < 1.05 * error:
            weights, error = np.kron(even, np.eye(6)[0]), even_error
        paper, contrast = basis @ weights[:6], self._sign * basis @ weights[6:]
        if ink.all() or not ink.any() or (typical := contrast[ink].mean()) < 1:
            return None
        cost = np.log(error) / 2 + np.count_nonzero(np.diff(ink[self._pairs], axis=0)) / len(grey)
        ink_level = paper + self._sign * contrast.clip(typical / 3, None)
        return Levels(ink_level, paper, float(cost), bool(is_even), float(np.sqrt(error)))
