"""The UAI model and evidence formats. docs/formats.md gives the rules."""

import os
import re
from pathlib import Path

import numpy as np

from lpdg_viz.arrays import Floats, Ints, ranges, starts_of
from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats.files import File, FilePath, load, naming, without_comments
from lpdg_viz.formats.numbers import log_of, parse_numbers, tokens_at
from lpdg_viz.model import MRF, limits
from lpdg_viz.model.assemble import assemble
from lpdg_viz.model.parts import FactorList

POTTS_SIZE = -1
_ROW_SUM_TOLERANCE = 0.02  # of probabilities that were rounded to two places


def read_uai(model: File | FilePath, evidence: File | FilePath | None = None) -> MRF:
    """Read a model in the format of the UAI inference competitions.

    Parameters
    ----------
    model : str or path
        The model file, which may be compressed. It holds potentials or, if its name ends in .LG, their logarithms.
    evidence : str or path, optional
        An evidence file, whose variables are fixed to their observed labels.

    Returns
    -------
    MRF
        The model whose energy is -log(the product of the potentials).

    Examples
    --------
    >>> from pathlib import Path
    >>> from lpdg_viz import read_uai
    >>> _ = Path("coin.uai").write_text("MARKOV  1  2  1  1 0  2 0.25 0.75")
    >>> round(read_uai("coin.uai").energy([1]), 3)  # -log(0.75)
    0.288
    """
    file = load(model)
    with naming(file.name):
        mrf = _parse_model(without_comments(file.text()), logarithmic=file.format == ".lg")
    if file.format != ".lg" and re.search(r"\.lg(?![a-z])", file.name.lower()):
        warn(f"{file.name} is read as plain potentials; if it holds logarithms, its name must end in .LG")
    if evidence is None:
        if not isinstance(model, File):
            _warn_of_unused_evidence(Path(model))
        return mrf
    return with_evidence_from(evidence, mrf)


def with_evidence_from(evidence: File | FilePath, mrf: MRF) -> MRF:
    """Return the model with the variables that an evidence file observes fixed to their labels."""
    file = load(evidence)
    with naming(file.name):
        return mrf.with_evidence(_parse_evidence(file.text()))


def _warn_of_unused_evidence(model: Path) -> None:
    for name in dict.fromkeys((model.name, model.stem)):
        beside = model.with_name(f"{name}.evid")
        try:
            is_unused = os.path.isfile(beside) and bool(_parse_evidence(load(beside).text()))
        except InputError:
            is_unused = True
        if is_unused:
            warn(f"{beside.name} lies beside the model but is not applied; name it as the evidence to use it")


class _Reader:
    """A cursor over a file's numbers, whose errors say what was being read."""

    def __init__(self, numbers: Floats) -> None:
        self.numbers = numbers
        self.position = 0

    def skip(self, count: int, what: str, index: int = 0) -> int:
        """Move past `count` numbers and return where they begin. `what.format(index)` names them in an error."""
        start = self.position
        self.position += count
        if self.position > len(self.numbers):
            raise InputError(f"the file ends inside {what.format(index)}")
        return start

    def integer(self, low: int, high: int, what: str, index: int = 0) -> int:
        """The next number, which must be whole and in range."""
        value = self.numbers.item(self.skip(1, what, index))
        if not (low <= value <= high and value.is_integer()):
            raise InputError(f"{what.format(index)} is {value:.15g}, not a whole number from {low} to {high:,}")
        return int(value)


def _parse_model(text: str, logarithmic: bool) -> MRF:
    header = re.match(r"\s*(\S*)", text)
    assert header is not None
    if header[1].upper() not in ("MARKOV", "BAYES"):
        is_ergo = header[1].isdigit() or header[1].startswith("/*")
        hint = "; this looks like an Ergo file, which must be converted to UAI first" if is_ergo else ""
        raise InputError(f"a UAI model begins with MARKOV or BAYES, not {header[1][:20]!r}{hint}")
    blank_lines = "\n" * header[0].count("\n")
    reader = _Reader(parse_numbers(text := blank_lines + text[header.end() :], tokens_before=1))
    node_count = reader.integer(1, limits.MAX_NODES, "the number of variables")
    counts = _read_label_counts(reader, node_count)
    arities, scopes = _read_scopes(reader, node_count)
    sizes = _table_sizes(counts, arities, scopes)
    starts, potts = _read_tables(reader, arities, sizes)
    if extra := len(reader.numbers) - reader.position:
        raise InputError(f"{extra:,} more numbers follow the table of the last factor ({len(arities) - 1})")
    sizes[potts] = 1
    starts, costs = starts_of(sizes), _costs(text, reader.numbers, ranges(starts, sizes), sizes, potts | logarithmic)
    if header[1].upper() == "BAYES":
        _check_rows(costs, starts, np.where(potts | (arities == 0), 0, np.append(1, counts[scopes])[arities.cumsum()]))
    weights = np.where(potts, costs[starts[:-1]], 0.0)
    factors = FactorList(arities, scopes, np.where(potts, -1, starts[:-1]), costs, weights, np.ones(len(sizes)))
    return MRF(**assemble(counts, factors))


def _read_label_counts(reader: _Reader, node_count: int) -> Ints:
    start = reader.skip(node_count, "the label counts")
    counts = reader.numbers[start : start + node_count]
    for node in np.flatnonzero(~((counts >= 1) & (counts <= limits.MAX_LABELS) & (counts == np.floor(counts)))):
        reader.position = start + int(node)
        reader.integer(1, limits.MAX_LABELS, "the label count of variable {}", int(node))
    limits.check_memory(node_count, int(counts.sum()), 0, "reduce the number of variables or labels")
    return counts.astype(np.int64)


def _read_scopes(reader: _Reader, node_count: int) -> tuple[Ints, Ints]:
    """Each factor's arity, and all scopes end to end."""
    lengths, starts = [], []
    for factor in range(reader.integer(0, 2**31, "the number of factors")):
        lengths.append(reader.integer(0, limits.MAX_ARITY, "the arity of factor {}", factor))
        starts.append(reader.skip(lengths[-1], "the scope of factor {}", factor))
    arities = np.array(lengths, np.int64)
    named = reader.numbers[ranges(np.array(starts, np.int64), arities)]
    owners = np.repeat(np.arange(len(arities)), arities)
    for index in np.flatnonzero(~((named >= 0) & (named < node_count) & (named == np.floor(named)))):
        raise InputError(
            f"factor {owners[index]} names variable {named[index]:.15g}, but they run from 0 to {node_count - 1}"
        )
    scopes = named.astype(np.int64)
    keys = np.sort(owners * node_count + scopes)
    for key in keys[1:][keys[1:] == keys[:-1]]:
        raise InputError(f"factor {key // node_count} names variable {key % node_count} twice")
    return arities, scopes


def _table_sizes(label_counts: Ints, arities: Ints, scopes: Ints) -> Ints:
    sizes = np.ones(len(arities))
    np.multiply.at(sizes, np.repeat(np.arange(len(arities)), arities), label_counts[scopes].astype(float))
    for factor in np.flatnonzero(sizes > limits.MAX_TABLE_SIZE):
        raise InputError(
            f"factor {factor} has {sizes[factor]:.3g} entries, over the limit of {limits.MAX_TABLE_SIZE:,}; "
            "split it or reduce its labels"
        )
    return sizes.astype(np.int64)


def _read_tables(reader: _Reader, arities: Ints, sizes: Ints) -> tuple[Ints, np.ndarray]:
    """Where each factor's values begin, and which factors use the Potts shorthand."""
    starts, potts = [], []
    what = "the table of factor {}"
    for factor, (arity, size) in enumerate(zip(arities.tolist(), sizes.tolist(), strict=True)):
        stated = reader.numbers.item(reader.skip(1, what, factor))
        potts.append(stated == POTTS_SIZE and arity == 2)
        if stated != size and not potts[-1]:
            raise InputError(f"factor {factor} states {stated:.15g} entries, but its scope needs {size}")
        starts.append(reader.skip(1 if potts[-1] else size, what, factor))
    return np.array(starts, np.int64), np.array(potts, bool)


def _costs(text: str, numbers: Floats, places: Ints, sizes: Ints, holds_logs: np.ndarray) -> Floats:
    """Convert the potentials at `places` in `numbers` to costs. A Potts shorthand holds a logarithm in any file."""
    values, is_log = numbers[places], np.repeat(holds_logs, sizes)
    with np.errstate(divide="ignore", invalid="ignore"):
        costs = 0.0 - np.log(values, out=values.copy(), where=~is_log)
    # Past the range of floats, a potential loses digits or turns into 0, which would forbid its state.
    rounded = np.flatnonzero(np.isinf(values) | (~is_log & (values < np.finfo(float).tiny)))
    for index, token in zip(rounded.tolist(), tokens_at(text, places[rounded]), strict=True):
        if not is_log[index]:
            costs[index] = -log_of(token)
        elif token[-1].isdigit():
            raise InputError(f"the log-potential {token[:20]} is past the limit of {limits.MAX_COST:g}; -inf forbids")
    for index in np.flatnonzero(~((np.abs(costs) <= limits.MAX_COST) | (costs == np.inf))).tolist():
        factor = np.searchsorted(starts_of(sizes), index, side="right") - 1
        negative = values[index] < 0 and not is_log[index]
        hint = "; a file of log-potentials needs a name that ends in .LG" if negative else ""
        raise InputError(f"factor {factor} holds {values[index]:g}, which is not a usable potential{hint}")
    return costs


def _check_rows(costs: Floats, starts: Ints, child_labels: Ints) -> None:
    """Warn if a conditional table does not sum to 1 over its last variable. A row of zeros rules its parents out."""
    for factor in np.flatnonzero(child_labels):
        with np.errstate(over="ignore"):
            sums = np.exp(-costs[starts[factor] : starts[factor + 1]]).reshape(-1, child_labels[factor]).sum(axis=1)
        for total in sums[(sums > 0) & (np.abs(sums - 1) > _ROW_SUM_TOLERANCE)]:
            return warn(
                f"a row of factor {factor} in this BAYES model sums to {total:.4g}, not 1: "
                "the last variable of a scope must be the child and vary fastest, and pgmpy writes another order"
            )


def _holds_samples(numbers: Floats) -> bool:
    """Return whether evidence holds several samples (their count, then a list of observations for each)."""
    position, samples = 1, 0
    while position < len(numbers) and 0 <= numbers[position] < len(numbers):
        position, samples = position + 1 + 2 * int(numbers[position]), samples + 1
    return position == len(numbers) != 1 + 2 * samples and 1 < samples == numbers[0] < len(numbers) - 1


def _parse_evidence(text: str) -> dict[int, int]:
    if text.lstrip().startswith("/*"):
        raise InputError("this looks like Ergo evidence; take out its /* comments */")
    reader = _Reader(parse_numbers(without_comments(text)))
    if not len(reader.numbers):
        return {}
    if _holds_samples(reader.numbers):
        raise InputError(f"holds {reader.numbers[0]:.0f} samples of evidence; keep one, as `k variable label ...`")
    if len(reader.numbers) % 2 == 0:
        reader.integer(1, 1, "with an even token count, the first (the number of samples)")
    count = reader.integer(0, limits.MAX_NODES, "the number of observed variables")
    if 2 * count != (left := len(reader.numbers) - reader.position):
        raise InputError(f"{count} observed variables are announced, but {left // 2} follow")
    evidence: dict[int, int] = {}
    for index in range(count):
        node = reader.integer(0, limits.MAX_NODES, "the variable of observation {}", index)
        label = reader.integer(0, limits.MAX_LABELS, "the label of observation {}", index)
        if evidence.setdefault(node, label) != label:
            raise InputError(f"variable {node} is observed twice, with different labels")
    return evidence
