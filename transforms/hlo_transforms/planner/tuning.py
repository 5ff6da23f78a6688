"""Every tuned number of the planner, with what it trades.

None of them decides whether a plan is correct. They were set on the training steps of benchmarks/.
A pair is a first and a last value: the search moves from one to the other as it cools.
"""

# Attempts

FLOP_ROUNDING_MARGIN = 0.99
"""The share of the spare FLOPs that is spent. XLA adds FLOPs up in single precision."""
SPARE_TIME_PER_SPARE_FLOP = 1.25
"""Estimated time may grow this much faster than FLOPs may. More saves memory, and slows the step."""
CLEAR_WIN_OVER_SCHEDULERS = 0.8
"""A plan above this share of the default schedule's memory is compared with each of XLA's orders too."""
COSTLY_TRANSFORMATION = 0.05
"""A search is also made without a transformation that adds this share to the time. Less is slower."""
GAPS_WORTH_RESEEDING = 1.05
RESEEDED_SEARCHES = 3
EFFORT_FOR_RESEEDING = 2_000_000
"""A heap above this multiple of the lowest peak gets up to so many more searches with other seeds, while
less than this effort has been spent. More closes more gaps, and compiles more slowly."""
NEARLY_FULL_DEVICE = 0.5
"""A plan that fills this share of a device is compared with no plan at all, at the cost of a compilation."""
RETRIES_FOR_HEAP_GAPS = 4
"""Searches for one limit, each asking for less than the last. More meet tighter limits, more slowly."""
HOPELESS_MISS = 1.3
"""A plan at this multiple of its limit has not failed by heap gaps, so it is not tried again."""

# Transformations and graphs

SMALLEST_PIECE = 1024
"""Bytes. A smaller value is not worth cutting out of a fusion into a kernel of its own."""
WIDEST_FUSION = 6
"""A fusion with more large operands or results is cut. Fewer lowers the floor of memory, and adds kernels."""
SHRINKAGE_OF_WIDE_CUT = 2
SHRINKAGE_OF_STORED_CUT = 1.5
SHRINKAGE_OF_SHARED_CUT = 2.5
SHRINKAGE_OF_MASK_CUT = 6
"""How many times smaller than its sources a value must be to get a buffer: in a wide fusion, when it
has one already, when several fusions compute it, and when it is a mask. Less cuts more often."""
REPLAY_MUST_SHRINK_TO = 0.8
"""A loop is replayed if its stacks fall to this share. More replays loops that gain little for their cost."""
FILLER_GROWTH = 16
"""An op that writes this many times the bytes it reads, for one user to overwrite, runs with that user."""

OVERLAP_MARGIN = 2
"""Work for this multiple of a transfer's estimated time stays beside it. More is safer, and costs memory."""

# Effort, counted in edits of a plan. More finds better plans, and compiles more slowly.

EFFORT_PER_NODE = 2000
EFFORT_PER_ROOT_OF_NODES = 45_000
MOST_EFFORT = 3_000_000
"""The least of the three holds. Large graphs repeat themselves, and need fewer edits for each node."""
EXCESS_WORTH_ALL_EFFORT = 0.5
LEAST_EFFORT = 100_000
"""A peak that must fall by less than this share is first tried with that much less effort, down to this."""
ORDERING_EFFORT_DIVISOR = 3
TIDYING_EFFORT_DIVISOR = 10
"""A search without recomputation, and the tidying before one with it, get this part of the effort."""
EDITS_PER_MOVE = 8
EDITS_PER_FRUITLESS_DRAW = 10
STEPS_MEASURED_PER_EDIT = 200
READERS_SCANNED_PER_EDIT = 4
"""What work other than editing counts as, so that effort follows running time."""
LARGEST_EXACT_GRAPH = 12
"""Graphs of up to this many nodes are ordered exactly. Each further node may double the time."""

# Annealing

ROUNDS = 60
"""The price of memory changes between rounds. More rounds steer better, and settle less in each."""
ORDERING_HEAT = (1 / 3, 1 / 300)
LEAST_MEMORY_HEAT = (1 / 3, 1 / 100)
LEAST_WORK_HEAT = (1 / 10, 1 / 1000)
TIDYING_HEAT = (1e-5, 1e-6)
"""How much worse a move may be and still be taken, in typical nodes. Hotter explores, but settles later."""
ORDERING_SOFTNESS = (0.1, 0.01)
RECOMPUTING_SOFTNESS = (0.15, 0.03)
TIDYING_SOFTNESS = (0.15, 0.05)
"""Steps within this share of the peak count towards it. Softer lowers many peaks, but less exactly."""
ORDERING_MEAN_WEIGHT = 0.3
LEAST_MEMORY_MEAN_WEIGHT = 0.05
TIDYING_MEAN_WEIGHT = 1
"""The weight of mean memory beside the peak. More tidies the rest of a plan, at the peak's cost."""
FIRST_PRICE = 0.1
"""The share of the work that the whole peak is worth at first. Low, so that cheap savings are taken first."""
PRICE_RISE = 1.3
PRICE_FALL_OVER_BUDGET = 0.8
PRICE_FALL_UNDER_LIMIT = 0.9
"""What a round multiplies the price by. Further from 1 reaches the goal sooner, and overshoots it more."""
DEAREST_MEMORY = 5
"""One percent less memory is never bought with more than this many percent of work."""
BUDGET_AIMED_AT = 0.97
"""The share of the spare budget that the price steers for. Nearer to 1, more plans land outside it."""
OVERSPENDING_PENALTY = 2
"""Work beyond the budget counts this much again. More keeps the search inside, where fewer paths lead on."""
ANY_EXCESS_PENALTY = 0.2
"""The cost, in softness, of being over a limit at all. Without it a small excess is never worth removing."""
AIM_AT_PEAK = 0.8
"""The share of moves made where memory is high. The rest tidy the plan elsewhere."""
DROP_WEIGHT, KEEP_WEIGHT, TRADE_WEIGHT = 3, 2, 2
"""How often these moves are tried for each try of a move that only reorders."""

# Moves. Longer reaches find more, and each try takes longer.

LONGEST_CHAIN = 400
"""The most steps that one move recomputes or sinks."""
MOST_CARRIED = 24
"""The most steps that a moved step drags along, and the most that follow it."""
LONGEST_NUDGE = 20
"""Steps. Most nudges are much shorter."""
DRAWS_FOR_LIVE_VALUE = 60
DRAWS_FOR_REPEATED_VALUE = 20
"""Random draws before a move gives up looking for a value to work on."""
TRADE_NEIGHBOURS = 60
"""The nodes around a checkpoint among which its replacement is sought."""
SIZE_PREFERENCE = 0.5
"""A value is picked in proportion to this power of its size. Higher neglects the small ones."""
MUCH_SMALLER = 8
NEGLIGIBLY_SMALLER = 16
"""Ratios of size. A much smaller value is no sibling, and a negligible one is always held."""
TIDY_AFTER_CARRY = 0.7
TIDY_AFTER_KEEP = 0.8
"""The chance that neighbours follow a move. That usually helps, but sometimes hides a good move."""
RECOMPUTE_EARLY = 0.2
"""The chance of recomputing while an operand is still live, and not just before the value is read."""
DROP_SIBLINGS = 0.5
"""The chance that a recomputation also drops the values that follow cheaply from it."""
HELD_SIZES = (0.05, 0.05, 0.3, 0.9)
"""A chain of recomputation stops at an operand that is this share of the dropped value, drawn each time."""
CHAIN_BOLDNESS = (0.5, 0.9, 1.0, 1.0)
"""The chance that a chain goes on through an operand, drawn each time. Bolder chains are longer."""
CHAIN_ALLOWANCE = 2
"""A chain may cost this many times what its freed bytes are worth. More tries chains that seldom pay."""
CHEAP_MARGIN = 1.01
"""A node counts as cheap up to this multiple of a random node's work for each byte, so that ties do."""

# Packing

MOST_PACKINGS = 400
PACKING_EDITS_PER_STEP = 3
"""The most heaps that are packed, and what each costs in effort. More close more gaps."""
PACKINGS_PER_START = 10
"""One more of the annealer's plans is tried as the start for each so many packings."""
MOVES_PER_PACKING = 30
"""Most moves are refused before they are packed. This bounds the refusals."""
NEGLIGIBLE_BLOCK_DIVISOR = 100
"""Blocks under this part of the peak are left out. That is quicker, and misjudges the heap a little."""
EQUAL_HEAP_DIVISOR = 50
"""Heaps within this part of the peak count as equal, and the one with less in its way is the start."""
ACCEPTED_GAPS = 1.01
GAPS_WORTH_ALL_PACKINGS = 0.1
"""Packing stops at a heap of this multiple of the peak, and spends all its effort on so much more."""
HEAP_TOP_WEIGHT = 0.2
HEAP_WORK_WEIGHT = 0.2
"""What the heap's size and the plan's work count beside the height of each class of blocks."""
HEAP_TOP_SHARPNESS = 20
"""Higher heeds only the topmost block of a class, and so sees less progress."""
PACKING_CARRIES = 0.6
PACKING_REACH = 10
"""The share of packing moves that only bring a step from nearby, and from how many steps away."""

# Scans

MOST_NESTS = 3
SMALL_SCAN_OPS = 400
"""A scan with up to so many ops in its two bodies may get so many nests, and any other one. Each nest is
a copy of the loops, so more repeat fewer trips and compile more slowly."""
NEST_COST = 0.04
"""The share of a forward pass that a further nest must spare."""
MOST_CHECKPOINT_LEVELS = 5
"""More fit smaller budgets. Each runs the forward trips once more."""
OUTER_CHECKPOINT_SHARES = (0.06, 0.12, 0.2, 0.3, 0.42)
"""The shares of the budget that are tried for the outer checkpoints of a nest that another follows."""
INNER_COUNTS_TRIED = 8
OUTER_COUNT_DIVISOR = 16
"""The last nest tries so many numbers of inner checkpoints, and raises the number of outer ones by this
part at a time. More of either finds tighter schedules, more slowly."""
INNER_SCANS_DIVISOR = 2
"""At most this part of the budget is kept for the scans within a scan."""
LEAST_SCAN_GAIN = 0.03
"""A scan that fits is changed only if that saves this share of its time."""
LEAN_REPLAY_SLACK = 0.03
"""The leanest replay may keep this share of bytes more, if that makes it faster."""
SCAN_TIME_EXPONENT = 2
"""Where nothing fits, bytes times this power of the time is minimised: 1% more time must save 2%."""
FRONTIER_STEP = 0.9
"""Each choice for a scan has at most this share of the last one's bytes. Nearer to 1 is finer, and slower."""
MOST_SAVING_CUTS = 48
NEGLIGIBLE_SAVING = 0.04
"""At most so many sets of saved values are sought, and none between two whose bytes differ by less than
this share. More sets meet a budget more closely, and each costs a minimum cut."""
SAVING_TIE_BREAK = 1e-3
"""Equally good values get prices that differ by up to this share, so that they are saved one at a time."""

# Chunking

WORTH_OF_MEMORY = 2
"""Freeing all of a group's memory is worth this many times its time. More prefers longer dimensions."""
LEAST_SAVING = 0.25
MOST_EXTRA_TIME = 10
"""A group is left whole unless chunks free this share of its memory, and add under this times its time."""
SMALLEST_EVEN_CHUNK = 0.5
"""Chunks that divide the dimension need no mask, and are preferred down to this share of the ideal size."""
MOST_INDEXED_SHARE = 1 / 64
"""A gather or a scatter is cut along an indexed dimension if its windows are at most this of its source."""
MOST_NESTED_LOOPS = 3
NESTED_LARGE_SHARE = 1 / 8
"""A loop whose smallest chunk is still too large gets loops inside, for values of this share of its limit."""
LONGEST_DETOUR = 200
"""The small ops that a loop looks through for a way back into its group. More merges loops, more slowly."""
MOST_OPS_WIDENED = 160
"""The ops around a group among which its border is sought. More can find a narrower one, more slowly."""
RIVAL_SHARE = 1 / 2
"""A value this large beside a group's largest is left to choose its own dimension."""
ACCUMULATOR_WEIGHT = 2
"""A sum across chunks counts this many times its bytes at a border: it is wider, and read on each trip."""

# The early stage. Shares are of the budget, and each further one is another candidate to forecast.

STACK_SHARES = (0.9, 0.8, 0.6, 0.35, 0.15)
"""What a program's scans may stack. The rest is for the loops' bodies."""
LARGE_SHARES = (1 / 4, 1 / 16, 1 / 128)
"""From which size values are chunked."""
FIRST_WORKING_SHARE = 0.35
COARSER_WORKING_SHARE = 0.75
FINER_WORKING_SHARES = (0.15, 0.06, 0.02)
"""What one trip of a loop over chunks may hold. The first is tried with each of `LARGE_SHARES`."""
LOOP_WORKING_SHARES = (0.75, 0.35, 0.1)
"""The same, where the program's own loops run within a chunk."""
WORTH_WIDENING = 2
"""Wider groups are tried for a candidate that is this many times its budget."""
MOST_CANDIDATES_SEARCHED = 3
WORTH_ANOTHER_SEARCH = 1.04
"""Once one candidate fits, another is searched only if it starts out this many times as fast."""
UNFORESEEN_VALUES = 2
PRICE_OF_RISK = 0.15
"""A candidate without room for so many more of its largest value counts as up to this share slower."""
RECOMPUTATION_MARGINS = (0.05, 0.14)
"""The least and the most of the budget that recomputation leaves free. Less is faster, if XLA agrees."""
EARLY_EFFORT_DIVISOR = 3
"""The early search gets this part of the usual effort, since its graph is only a forecast."""
TIME_PER_HALVING = 0.04
TIME_OF_FORWARD_PASS = 0.3
TIME_AT_FLOOR = 4
"""The guess at recomputation's share of the time: for each halving of memory, at most, and how many
times more when the floor is at the budget. Higher prefers finer chunks to recomputation."""
LEAST_MEMORY_STACK_SHARES = (1 / 4, 1 / 12, 1 / 36, 1 / 108)
LEAST_MEMORY_AIM = 1 / 4
"""For the least memory: the shares of their own bytes that stacks try for, and the budget that chunks get."""
SAVING_OF_RECOMPUTATION = 14
"""The guess at how many times less memory recomputation gives, for each multiple of the FLOPs spent."""
CLEAR_WIN_OF_EARLY_STAGE = 1.25
"""For the least memory, the program is rewritten only if that promises this many times less."""
TRUSTED_EARLY_SAVING = 1 / 4
"""A rewritten program that needs more of XLA's own memory than this is compared with the late stage alone."""
MOST_UNROLLED_TRIPS = 8
SMALLEST_UNROLLED_BYTES = 2**16
"""A random generator's loop is unrolled from this size on. It can then be chunked, but compiles slower."""

# Fitting a limit, with XLA as the judge

MOST_COMPILATIONS = 4
"""Each aims lower than the last by what that one missed. More meet tighter limits, more slowly."""
AIM_BELOW_MISS = 0.88
"""And lower by this much again, so that the next seldom misses by a hair."""
MISS_BY_FUSION = 2
"""Where XLA needs this many times the forecast, it may store values that were forecast to be fused away."""
WORTH_ANOTHER_COMPILATION = 1.05
MOST_COMPILATIONS_FOR_SPEED, MOST_OPS_COMPILED_FOR_SPEED = 2, 8000
"""A plan that leaves room is followed by one that is forecast this many times as fast: so often, and while
no more ops are compiled in all. More use the limit more fully, and take longer."""
SLOWER_THAN_RECOMPUTATION = 1.6
"""Before a plan that is forecast this many times as slow as the program, the late stage is tried alone."""
CERTAIN_EXCESS = 4
"""A program that is forecast at this many times its limit is not first compiled as it stands."""
HEAP_MODEL_MARGIN = 0.012
"""The late stage leaves this share of its room, since XLA may pack a workspace worse than our model."""
HEAP_MODEL_ERROR = 0.02
"""A plan that our model of the heap puts further over its limit is given up before XLA generates code."""
