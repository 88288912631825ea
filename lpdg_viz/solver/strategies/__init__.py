"""Choosing which clusters to add. A family proposes candidate clusters, and a score ranks them."""

from lpdg_viz.solver.strategies import cycles, dictionary, growth
from lpdg_viz.solver.strategies.families import add_family

add_family("dictionary", dictionary.triplets_or_squares, "Triplets, else 4-cycles", exhaustive=True)
add_family("triplets", dictionary.triplets, "Triplets", exhaustive=True)
add_family("squares", dictionary.squares, "4-cycles", exhaustive=True)
add_family("greedy", growth.triplets, "Triplets by greedy search")
add_family("cliques", growth.cliques, "Grown cliques")
add_family("patches", growth.patches, "Grown patches")
add_family("cycles", cycles.cycles, "Cycles of any length")
