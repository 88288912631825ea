"""Families of clusters. Each proposes candidates, by listing them all or by a search that follows the gaps."""

from lpdg_viz.solver.families import cycles, dictionary, growth
from lpdg_viz.solver.families.base import Family

FAMILIES = {
    "dictionary": Family("Triplets, else 4-cycles", dictionary.triplets_or_squares, exhaustive=True),
    "triplets": Family("Triplets", dictionary.triplets, exhaustive=True),
    "squares": Family("4-cycles", dictionary.squares, exhaustive=True),
    "greedy": Family("Triplets by greedy search", growth.triplets),
    "cliques": Family("Grown cliques", growth.cliques),
    "patches": Family("Grown patches", growth.patches),
    "cycles": Family("Cycles of any length", cycles.cycles),
}
