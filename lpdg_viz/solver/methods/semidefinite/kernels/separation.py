"""Finding violated inequalities.

A sum of an odd number of spins is never zero, whatever their signs: |sum of sign_i v_i|^2 >= 1.
Three spins give the triplet inequalities. Each larger set is a smaller one and two more spins.
"""

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import kernel
from lpdg_viz.solver.compiling.signatures import FloatTable, Ints32, IntTable
from lpdg_viz.solver.compiling.simd import row


@kernel
def extend(
    vectors: FloatTable,
    starts: Ints32,
    neighbours: Ints32,
    products: Floats,
    sets: IntTable,
    fields: Floats,
    counts: Ints,
    found: IntTable,
    slacks: Floats,
) -> None:
    """For each set, find the two signed spins that minimise the slack (|sum of sign_i v_i|^2 - 1) / 2 when added.

    They must be neighbours of each other and of the whole set. `sets` is (n, width): a member is +-(spin + 1), and 0
    pads. `found` (answers, 2) and `slacks` (answers,) are overwritten where the slack is lower than before. With sets
    of one spin there is an answer for each link to a neighbour, and otherwise one for each set.

    `vectors` is (spins + 1, rank). `starts` and `neighbours` are the graph in CSR form, and `products` holds the inner
    product along each link. `fields` (spins + 1 + rank,) and `counts` (spins + 1,) are work space, and `counts` starts
    and ends at zero.
    """
    constant, rank = len(vectors) - 1, vectors.shape[1]
    total = row(fields, constant + 1)
    for index in range(len(sets)):
        size, base = 0, abs(sets[index, 0]) - 1
        rows.fill(total, 0.0, rank)
        for member in sets[index]:
            spin = abs(member) - 1
            if member:
                rows.add_scaled(total, row(vectors, spin * rank), 1.0 if member > 0 else -1.0, rank)
            if spin == constant:
                counts[constant] = -len(vectors)
            elif member:
                size += 1
                for other in neighbours[starts[spin] : starts[spin + 1]]:
                    counts[other] += 1
        own, links = (rows.dot(total, total, rank) + 1) / 2, range(starts[base], starts[base + 1])
        for link in links:
            fields[neighbours[link]] = rows.dot(total, row(vectors, neighbours[link] * rank), rank)
        for link in links:
            one, answer = neighbours[link], link if sets.shape[1] == 1 else index
            if counts[one] != size or one == constant:
                continue
            for onward in range(starts[one + 1] - 1, starts[one] - 1, -1):
                other = neighbours[onward]
                if other < one:
                    break
                alike, unlike = fields[one] + fields[other], fields[one] - fields[other]
                slack = own + min(products[onward] - abs(alike), -products[onward] - abs(unlike))
                if slack < slacks[answer] and counts[other] == size:
                    is_alike = products[onward] - abs(alike) < -products[onward] - abs(unlike)
                    sign = -1 if (alike if is_alike else unlike) > 0 else 1
                    found[answer, 0], found[answer, 1] = sign * (one + 1), (sign if is_alike else -sign) * (other + 1)
                    slacks[answer] = slack
        for member in sets[index]:
            spin = abs(member) - 1
            if member and spin != constant:
                for other in neighbours[starts[spin] : starts[spin + 1]]:
                    counts[other] = 0
