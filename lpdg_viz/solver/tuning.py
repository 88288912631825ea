"""Every tuned constant of the solver, with its unit and its reason.

None of them can make a bound or a certificate false: they only decide how soon it comes. Work is counted in
*operations*, roughly additions and comparisons, and never in seconds, so a run is the same on every machine.
`benchmarks/ablation.py` switches off each heuristic by changing a value here, and docs/performance.md lists the gains.
"""

# Sizes of models, in entries of tables and messages.
SMALL_MODEL = 10**6  # below this a full sweep is so quick that a head start or a focus saves little
LARGE_MODEL = 4_000_000  # from this on, threads pay for waking them, and a grid's memory is worth saving
MANY_PER_PIXEL = 38  # as with 8 labels; with fewer, a grid's messages take little memory beside the rest

# Judging progress.
LEAST_GAIN = 1e-4  # the paper's: a sweep or a round that raises the bound by less has stalled
PATIENCE = 30  # rounds whose gains are added up before a stall is declared, since clusters pay off late
SLOW = 0.1  # part of the gap; sweeps or a round that close less are slow
CRAWLING = 0.002  # part of the gap; sweeps that close less between two reviews give way to clusters
REVIEW_PERIOD = 16  # sweeps of the first relaxation between two reviews, which cost a few sweeps each
EARLY_REVIEW = 4  # sweeps after which a small model gets its first review, since many are solved by then

# TRW-S.
RETAINED = 2.0**-10  # part of its belief that a node keeps, so that the belief still ranks its labels
MOST_MOMENTUM = 0.998  # part of the last move that is repeated; 1 would never damp an oscillation
MOMENTUM = 2, 15  # (a, b): sweep n repeats 1 - a / (n + b) of the last move; it starts high, since a restart is cheap
GENTLE_MOMENTUM = 3, 2  # Nesterov's own, for grids with a shared matrix, where an early overshoot does lasting harm
HEAD_START_DECODINGS = {12: 0.0, 8: -3.0, 4: 3.0, 0: 0.0}  # sweeps before its end: a tilt that breaks ties one way
HEAD_START_SPEEDUP = 4  # quick sweeps that cost as much as an ordinary one

# The focus: the nodes near the gaps, to which sweeps are confined.
FOCUS_REACH = 32  # the first radius times the mean degree: 8 edges on a grid, 1 under a blur
LARGEST_FOCUS = 0.4  # part of the nodes; a larger focus saves less than the momentum that a change of focus loses
FAST = 0.4  # part of the gap; full sweeps that close more go on, with their momentum
FEW_LOOSE = 0.05  # part of a large grid's nodes; with fewer loose, the focus stays narrow, which saves memory too
NARROW_FOCUS = 0.2  # part of the nodes at which a narrow focus stops growing
KEEPS_FOCUS = True  # a slow narrow focus is widened or kept if it can be, since any other change loses the momentum
WIDENED_FOCUS = 0.22  # part of the nodes up to which it may keep those that are no longer near a gap
FULL_SWEEPS = 2  # between two narrow foci, to find the gaps again
FULL_SWEEPS_COMPETE = True  # on a grid with tables or a matrix, they go on while they gain more than a focus did
SHORTEST_SPELL = 0.5  # periods of full sweeps; a focus is judged in that contest after so much work
FULL_SPELL = 3  # reviews for which full sweeps then go on at least, since their momentum takes that long to build

# Jams, where sweeps come to rest below the LP's optimum.
LEAST_JAM = 0.002  # part of the gap; a bound that is about this near to the LP's optimum is left alone
CHANGED_GAP = 0.02  # part of the gap that must close before a jam is looked for again
JAM_TIES = 0.5, 0.1  # parts of the gap within which labels enter the LP that frees a jam; the first that fits is used
JAM_EDGES, JAM_PAIRS = 4000, 15_000  # the limits of that LP; past them, clusters pass the jam sooner
JAM_MOVES = 1, 1 / 2, 1 / 4, 1 / 8  # parts of the move that the LP suggests, tried in turn
JAM_SWEEPS, JAM_RADIUS = 30, 4  # that follow each try, and how many edges from the LP's nodes they reach
MOST_ESCAPES = 20  # in a run

# Labellings.
NEGLIGIBLE_GAP = 1e-7  # part of the gap; a region with less does not make its nodes loose, or widen the focus
UPDATES_GAPS = True  # a review measures the gaps only within the focus, since no others have changed
REPAIR_SHARE = 0.5  # part of the sweeps' operations that repairs may spend; only they get past hard constraints
REPAIR_LABELS = 4  # that a node may choose from in a repair
REPAIR_SIZES = ((200, 2**8), (400, 2**11), (200, 2**8), (1000, 2**13), (100, 2**16), (2000, 2**10))  # nodes, entries
WIDE_GAP = 0.25  # part of the nodes; where more of them share a gap that closes slowly, labellings are searched for
ANNEALING_PASSES = (32, 2048)  # of the first runs and of the longest
ANNEALING_REPEATS = 3  # runs of each length, which then doubles
ANNEALING_HEAT = 1 / 4  # the first temperature, as a part of the median cost of a change
ANNEALING_COOLING = 10  # the first temperature over the last

# Large moves.
POOR_LABELLING = 0.01  # part of its excess; while a labelling's gap is larger, large moves replace the local repairs
MOVE_SHARE = 1 / 32  # part of the sweeps' operations that each kind of move may spend without any gain
MOVE_REWARD = 4  # a move earns this many times the work that sweeps take to close as much of the gap
MOST_CREDIT = 0.25  # part of the sweeps' operations that a kind of move can have in hand
VERY_POOR = 0.5  # part of its excess; a labelling with a larger gap after the first sweep is sought on coarse grids
FINEST_BLOCK = 4  # pixels; one pass over the tables makes blocks of this width, from which the coarse grids are made
COARSE_GRIDS = ((4, 0), (3, 0), (2, 0), (4, 2), (3, 1), (2, 1))  # (width, shift) of their blocks, counted in those
COARSE_SWEEPS = 20  # on each
KNOWN_BORDERS = 1.1  # factor on the cost of the borders found so far, since a coarse grid misjudges costs by as much
BORDER_REACH = 2 / 3  # widths of a block by which expansions may move a coarse labelling's borders
MOST_NEAR_BORDERS = 0.4  # part of the pixels; if more lie within that reach, the regions are too small for blocks
LAST_REACH = 32  # pixels from the fused labelling's borders within which expansions move them once more

# The family "auto".
DENSE_GRAPH = 12  # mean degree above which cliques are large, and beat cycles and patches
LISTABLE_PAIRS = 3_000_000  # sum of squared degrees, above which searching for triplets beats listing them
LISTS_NEAR_GAPS = True  # on a large grid only the squares near a gap are listed, which saves memory too
FIRST_STATES, STATES_STEP = 2**9, 8  # the first cap on a grown cluster's joint states, and the factor to the next
DEARNESS_POWER = 0.5  # clusters n times as large as the first wait until progress is n to this power times slower
NO_PROGRESS = 1e-5  # part of the gap; a family whose round closes less counts as having closed nothing
WAITING_ROUNDS = 4  # that add nothing after a slow addition, so that momentum can build
STATES_PER_ROUND = 2**20  # entries of the joint tables that one round may add; with many labels it saves gigabytes
STATES_PER_ROUND_ON_A_LARGE_GRID = 2**18  # a few squares close its gap as soon as many do
PROMISING_CYCLES = 0.25  # part of K; if no more cycles through the gaps promise a gain, frustrated ones are sought

# The scheduler.
SIDE_SHARE = 1 / 16  # part of the others' operations that a method may spend on trying, and so the most that it wastes
FIRST_TRY = 10**8  # operations before any other method is tried; most models are done sooner
AHEAD = 2  # a method whose gap is this many times smaller than that of the messages keeps the turn

# Elimination.
REPLANNING = 1.5  # growth of the work between two searches for an order, which are dear
HARDLY_MOVED = 0.8  # part of the gap; if more is left after that growth, the whole model may cost as much as all work
MOST_CORE_REGIONS = 40_000  # that touch a core, since each costs a call of NumPy

# The semidefinite relaxation.
VERY_DENSE, MANY_LOOSE = 32, 200  # mean degree and loose nodes at which clusters seldom close the gap
DENSE_HURRY = 8  # how many times sooner the relaxation is then tried
LEAST_CLOSED = 0.005  # part of the gap that `PATIENCE` rounds of inequalities must close
ROUGHLY_RELAXED = 4, 0.2  # before inequalities: the most steps, and the part of the gap by which the bound may lag
CLOSELY_RELAXED = 200, 1e-5  # the same where no inequality will follow
RANK, LARGE_RANK, MANY_SPINS = 48, 32, 4000  # of the vectors; past that many spins, speed is worth more than digits
DESCENTS, MOVES = 2, 50  # in a step, and of L-BFGS in a descent; the multipliers are updated after each descent
PENALTY = 4.5  # of the augmented Lagrangian, over the number of an inequality's pairs
NOISE = 0.1  # added before a step, which lets the vectors regain a rank that they have lost
NEARLY_MET = -0.03  # slack; once no triplet has less, sets of five and seven are looked for
INEQUALITIES_PER_SPIN = 3  # that a round adds
BRANCHING_SHARE = 1 / 4  # part of the vectors' operations that branch and bound may spend before they stall
