"""Runs groups of ops a chunk at a time, so that their large values never exist whole.

    s = f32[n,n] dot(q, k)                for each chunk of rows:
    e = f32[n,n] exponential(s)     ->        s = f32[c,n] dot(q[rows], k)
    o = f32[n,d] dot(e, v)                    e = f32[c,n] exponential(s)
                                              o[rows] = dot(e, v)

1. `groups.py` follows one dimension of a large value through the ops around it. `cuts.py` says how one
   op is cut, and `inner_loops.py` how a loop of the program is.
2. `stages.py` divides such a group into loops. One that needs a large value of an earlier loop, as
   a backward pass does, computes it again.
3. `choosing.py` picks the dimension and the number of chunks by the costs in `pricing.py`.
4. `loops.py` writes the loops, and `indexing.py` the gathers and scatters within them.
"""

from hlo_transforms.planner.chunking.choosing import Chunked, Limits, chunk_module

__all__ = ["Chunked", "Limits", "chunk_module"]
